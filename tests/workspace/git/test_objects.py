from supervision.workspace.git import command
from supervision.workspace.git.repository import open_repository
from supervision.workspace.git.trees import text_in
from tests.support.repos import commit, make_repo


def test_an_object_is_read_once_and_a_branch_each_time(tmp_path, monkeypatch):
    repo = make_repo(tmp_path, {})
    first = commit(repo, {"a[1].txt": "one\n", "a1.txt": "other\n", "folder/b.txt": "b\n"})
    git = open_repository(repo).git
    assert [text_in(git, name, "a[1].txt") for name in (first, "main")] == ["one\n", "one\n"]
    assert [text_in(git, first, path) for path in ("folder", "missing", "../outside")] == ["", "", ""]

    commit(repo, {"a[1].txt": "two\n"})
    assert text_in(git, "main", "a[1].txt") == "two\n"

    monkeypatch.delattr(command, "run_program")
    assert text_in(git, first, "a[1].txt") == "one\n"
