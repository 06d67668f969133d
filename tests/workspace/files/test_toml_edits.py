import pytest

from supervision.workspace.files.toml_edits import edited_toml
from supervision.workspace.files.toml_lists import list_like

LAYOUTS = [
    "",
    "# Only a comment.",
    "[a]",
    "\nx = 1\n\n\n",
    "[a]\nx = 1\n# The end.",
    "a.b.c = 1\n\n# B.\n  [b]\n  x.y = 1\n\n\n# C.\n[c.d]\n[c]\n",
    '[a]\nx = """\n\n# Text.\n[b]\n\n# More text."""\n# B.\n[b]\n',
    "[[g]]\nx = 1\n\n# Sub.\n[[g.s]]\ny = 1\n\n# Two.\n[[g]]\nx = [\n  # None.\n]\n",
    "[r.a]\nx = 1\n\n# W.\n[w]\n\n# B.\n[r.b]\nx = 2\n",
]


@pytest.mark.parametrize("text", LAYOUTS)
def test_an_edit_that_changes_nothing_keeps_the_text(text):
    assert edited_toml(text, lambda document: None) == text


@pytest.mark.parametrize("end", ["", "\n", "\n# The end."])
def test_entries_that_stand_apart_keep_their_places(end):
    text = f"[[g]]\nx = 1\n\n# W.\n[w]\ny = 1\n\n# Two.\n[[g]]\nx = 2{end}"
    after = edited_toml(text, lambda document: document["w"].update(y=3))
    assert after.strip() == text.replace("y = 1", "y = 3").strip()


def test_a_new_key_stays_clear_of_the_next_headers_comment():
    after = edited_toml("[a]\nx = 1\n\n# B.\n[b]\n", lambda document: document["a"].add("y", 2))
    assert after == "[a]\nx = 1\ny = 2\n\n# B.\n[b]\n"


def test_a_new_table_goes_on_its_own_line():
    after = edited_toml("[a]\nx = 1", lambda document: document.update(b={"y": 2}))
    assert after.split() == ["[a]", "x", "=", "1", "[b]", "y", "=", "2"]


def remove_first(document):
    del document["g"][0]


def remove_second(document):
    del document["g"][1]


def add_key(document):
    document["k"] = 1


EDITS = {
    "a first key goes above a table's comment": ("# G.\n[g]\n", add_key, "k = 1\n\n# G.\n[g]\n"),
    "and below the file's": ("# File.\n\n# G.\n[g]\n", add_key, "# File.\n\nk = 1\n\n# G.\n[g]\n"),
    "a later key stays clear too": ("j = 1\n# G.\n[g]\n", add_key, "j = 1\nk = 1\n# G.\n[g]\n"),
    "an entry takes its own comment": ("# 1\n[[g]]\n\n# 2\n[[g]]\n", remove_first, "# 2\n[[g]]\n"),
    "but not that of the list": ("# All.\n[[g]]\n\n[[g]]\n", remove_first, "# All.\n\n[[g]]\n"),
    "nor one set apart": ("[[g]]\n\n# [[off]]\n\n# 2\n[[g]]\n", remove_second, "[[g]]\n\n# [[off]]\n"),
    "a table under a dotted key takes in no later key": (
        "r.a.x = 1\nk = 2\n",
        lambda document: document["r"].update(b={"x": 3}),
        "r.a.x = 1\nr.b = {x = 3}\nk = 2\n",
    ),
    "a last comment stays with its table": (
        "[a]\n# x = 1\n",
        lambda document: document.update(b={"y": 2}),
        "[a]\n# x = 1\n\n[b]\ny = 2\n",
    ),
}


@pytest.mark.parametrize("name", EDITS)
def test_comments_stay_with_what_they_describe(name):
    text, mutate, expected = EDITS[name]
    assert edited_toml(text, mutate) == expected


LIST = """x = [  # Why.
    # Above a.
    "a",  # Beside a.
    # "off",
    'b#', "c",  # Beside c.
]  # After.
"""


@pytest.mark.parametrize(
    ("items", "body"),
    [
        (
            ["c", "a", "b#", "d"],
            ['"c",  # Beside c.', "# Above a.", '"a",  # Beside a.', '# "off",', "'b#',", '"d",'],
        ),
        (["A", "c"], ["# Above a.", '"A",  # Beside a.', '"c",  # Beside c.', '# "off",']),
    ],
)
def test_a_list_keeps_the_comments_of_the_items_that_remain(items, body):
    after = edited_toml(LIST, lambda document: document.update(x=list_like(document["x"], items)))
    assert after == "x = [  # Why.\n" + "".join(f"    {line}\n" for line in body) + "]  # After.\n"
