import tomllib

import pytest

from supervision.workspace.files.toml_edits import edited_toml

LAYOUTS = [
    "",
    "# Only a comment.",
    "[a]",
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
def test_entries_that_stand_apart_lose_nothing(end):
    text = f"[[g]]\nx = 1\n\n# W.\n[w]\ny = 1\n\n# Two.\n[[g]]\nx = 2{end}"
    after = edited_toml(text, lambda document: None)
    assert tomllib.loads(after) == tomllib.loads(text)
    assert sorted(after.splitlines()) == sorted(text.splitlines())


def test_a_new_key_stays_clear_of_the_next_headers_comment():
    after = edited_toml("[a]\nx = 1\n\n# B.\n[b]\n", lambda document: document["a"].add("y", 2))
    assert after == "[a]\nx = 1\ny = 2\n\n# B.\n[b]\n"


def test_a_new_table_goes_on_its_own_line():
    after = edited_toml("[a]\nx = 1", lambda document: document.update(b={"y": 2}))
    assert after.split() == ["[a]", "x", "=", "1", "[b]", "y", "=", "2"]
