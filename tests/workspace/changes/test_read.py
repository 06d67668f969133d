import os

import pytest

from supervision.engine.errors import Refused
from supervision.workspace.changes.read import (
    ChangeSummary,
    find_change,
    list_changes,
    read_change,
    set_tasks,
)
from tests.support.repos import write_files


@pytest.fixture
def root(tmp_path):
    files = {
        "fix-cart/proposal.md": "# Change: Fix the cart\n",
        "fix-cart/tasks.md": "- [x] 1 a\n- [ ] 2 b\n",
        "idea/proposal.md": "## Why\n\n```sh\n# a comment\n```\n",
        "archive/2026-01-02-old/tasks.md": "- [x] a\n",
        "archive/2026-01-03-very-old/tasks.md": "",
    }
    write_files(tmp_path / "repo/openspec/changes", files)
    return tmp_path / "repo"


def test_changes_are_listed_with_titles_and_counts(root, tmp_path):
    assert list_changes(root) == [
        ChangeSummary("fix-cart", "Fix the cart", 1, 2),
        ChangeSummary("idea", "idea"),
    ]
    assert list_changes(tmp_path) == []


def test_an_unreadable_change_does_not_hide_the_others(root):
    os.mkfifo(root / "openspec/changes/idea/tasks.md")
    assert ["regular file" in each.problem for each in list_changes(root)] == [False, True]


def test_a_run_starts_where_the_files_leave_off(root):
    assert [read_change(root, name).first_stage for name in ("idea", "fix-cart")] == ["propose", "apply"]
    set_tasks(root, "fix-cart", {2: True})
    assert find_change(root, "openspec/changes/fix-cart/").first_stage == "verify"


@pytest.mark.parametrize(
    ("typed", "words"),
    [("fix-crat", "Did you mean fix-cart?"), ("zzz", "fix-cart, idea"), ("old", "has been archived")],
)
def test_a_missing_change_is_refused_with_what_there_is(root, typed, words):
    with pytest.raises(Refused, match=words):
        find_change(root, typed)


@pytest.mark.parametrize(
    "name", ["", "..", "../x", "/etc", "a/b", "a\\b", "-x", "Archive", "a\0", "a\n", "é" * 101]
)
def test_a_name_is_one_folder(root, name):
    with pytest.raises(Refused, match="can't be the name"):
        read_change(root, name)


@pytest.mark.parametrize(("link", "target"), [("linked", "outside"), ("idea/tasks.md", "outside/tasks.md")])
def test_no_link_leads_out(root, tmp_path, link, target):
    write_files(tmp_path, {"outside/tasks.md": "- [ ] secret\n"})
    (root / "openspec/changes" / link).symlink_to(tmp_path / target)
    name = link.split("/")[0]
    with pytest.raises(Refused, match="leads outside"):
        read_change(root, name)
    with pytest.raises(Refused, match="leads outside"):
        set_tasks(root, name, {1: True})


def test_an_archived_change_is_still_read(root):
    assert read_change(root, "old").tasks_text == "- [x] a\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_ticking_keeps_the_file_as_it_was_saved(root, encoding):
    path = root / "openspec/changes/fix-cart/tasks.md"
    path.write_bytes("- [ ] 1 café\r\n- [X] 2 b\r\n".encode(encoding))
    set_tasks(root, "fix-cart", {1: True, 2: False})
    assert path.read_bytes() == "- [x] 1 café\r\n- [ ] 2 b\r\n".encode(encoding)
