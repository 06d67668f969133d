import pytest

from supervision.engine.errors import Refused
from supervision.engine.work_list import MAX_LIST_CHARS, Item, read_list

BOTH = {
    "boxes": "- [ ] Fix it\n- [x] Old\n* [] Add it",
    "bare boxes": "[ ] Fix it\n[X] Old\n-[ ] Add it",
    "numbers": "9. Fix it\n10) Add it",
    "aligned numbers": " 9. Fix it\n10. Add it",
    "a stray space before a number": "1. Fix it\n 2. Add it",
    "no space after the mark": "-Fix it\n2.Add it",
    "a word processor's bullets": "•\tFix it\n–\xa0Add it",
    "a notes program's boxes": "☐ Fix it\n✅ Old\n☐ Add it",
    "plain lines": "Fix it\n\n\nAdd it  \n",
    "plain lines with a title": "TODO\nFix it\nAdd it\n---",
    "windows": "\ufeff- Fix it\r\n- Add it\r\n",
    "all indented": "    - Fix it\n    - Add it",
    "indented below an introduction": "These are for tonight.\n\n  - Fix it\n  - Add it",
    "headings": "Shop\n====\n## Cart\n- Fix it\n\nExport:\n- Add it\n## Done\n### May\n- Old",
    "remarks": "My list\n\n- Fix it\n- Add it\n\nAsk before you start.",
    "front matter and comments": "---\ntags:\n  - a\n---\n- Fix it\n<!--\n- Old\n-->\n- Add it",
    "struck out": "- ~~Old~~\n- Fix it\n- Older (done)\n- Add it\n- [ ]",
    "all of its boxes ticked": "- Fix it\n- Old\n  - [x] Part\n- Add it",
    "a repeat": "- Fix it\n- Add it\n- fix  it.",
    "a wrapped item": "- Fix\nit\n- Add it",
}


@pytest.mark.parametrize("name", BOTH)
def test_a_list_is_read_however_it_is_written(name):
    assert [item.title for item in read_list(BOTH[name], "TODO.md").items] == ["Fix it", "Add it"]


@pytest.mark.parametrize("mark", ["- ", "1. ", ""])
@pytest.mark.parametrize("margin", [" ", "  ", "    ", "\t"])
def test_what_is_nested_goes_with_its_item(mark, margin):
    text = f"# Cart\n{mark}Fix it\n{margin}- Round once\n\n{margin}See cart.py\n{mark}Add it\n"
    assert read_list(text, "TODO.md").items == [
        Item(2, "Fix it", "- Round once\n\nSee cart.py", "Cart"),
        Item(6, "Add it", "", "Cart"),
    ]


def test_code_is_a_note_whatever_it_holds():
    [item] = read_list("- Fix it\n```\n# no heading\n- no item\n```\n", "TODO.md").items
    assert item.notes == "```\n# no heading\n- no item\n```"


def test_a_wrapped_title_is_joined():
    start = "Round the total of the cart once, after the discount and the"
    [item] = read_list(f"- [ ] {start}\n      tax\n      See\xa0cart.py", "TODO.md").items
    assert (item.title, item.notes) == (f"{start} tax", "See cart.py")


def test_an_item_may_end_in_a_colon():
    found = read_list("Fix these:\n  the total\n  the tax\nAdd it", "TODO.md")
    assert [(item.title, item.notes) for item in found.items] == [
        ("Fix these:", "the total\nthe tax"),
        ("Add it", ""),
    ]


UNCLEAR = {
    "- Fix it\nAdd it\n- Test it": "line 2.*an item, a note or a heading",
    "Fix it\nAdd it\n- Test it": "line 1.*an item, a note or a heading",
    "- Fix it\n\nAdd it.\n\n- Test it": "line 3.*an item, a note or a heading",
    "- [ ] Fix it\n- [~] Add it": r"line 2.*\[~\]",
    "- [x] Fix it\n  - [ ] Test it": "line 1.*a box under it",
    "# Done\n- [ ] Fix it": "line 2.*heading for done",
    "- Fix it\n  one way\n- Fix it\n  another": "line 3.*on line 1 too",
    "| Task |\n| --- |\n| Fix it |": "line 1.*table",
    "- Fix it\n```\n- Add it": "line 2.*never closed",
    "- Fix it\n<!-- later\n- Add it": "line 2.*never closed",
    "The total is wrong whenever a discount is given and the customer\nis abroad": "line 2.*line above",
    "## Fix it\nIt is wrong.\n## Add it\nWe need it.": "line 2.*note on its heading",
    "- Fix it\n## Notes\n- Prices are in cents": "line 3.*an item or a remark",
    "# Nothing\n": "has no items",
    "PK\0\3": "not plain text",
}


@pytest.mark.parametrize("text", UNCLEAR)
def test_what_could_mean_two_things_is_refused_by_its_line(text):
    with pytest.raises(Refused, match=f"TODO.md.*{UNCLEAR[text]}"):
        read_list(text, "TODO.md")


def test_the_limits_are_stated():
    items = [f"- Fix {number}" for number in range(101)]
    assert len(read_list("\n".join(items[:100]), "TODO.md").items) == 100
    with pytest.raises(Refused, match="101 open items, and the limit is 100"):
        read_list("\n".join(items), "TODO.md")
    with pytest.raises(Refused, match="over 200,000 characters"):
        read_list("x" * (MAX_LIST_CHARS + 1), "TODO.md")
    with pytest.raises(Refused, match="over 10,000 lines"):
        read_list("- Fix it\n" + "  a\n" * 10_000, "TODO.md")
    with pytest.raises(Refused, match=r"line 2.*over 20,000 characters, the limit for a line"):
        read_list("- Fix it\n- " + "x" * 20_000, "TODO.md")


def test_an_accent_is_the_same_however_it_is_stored():
    found = read_list("- Fix the caf\u00e9\n- Fix the cafe\u0301", "TODO.md")
    assert [each.why for each in found.left_out] == ["the same as line 1"]
