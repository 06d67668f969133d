"""The reader that is kept running gives the answers that a new git process would."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from supervision.workspace.git import trees
from supervision.workspace.git.objects import tree_of
from supervision.workspace.git.repository import open_repository
from supervision.workspace.git.trees import text_in
from tests.support.repos import commit, git, make_repo, write_files


def test_a_file_is_found_by_its_very_name_and_a_branch_is_read_each_time(tmp_path):
    repo = make_repo(tmp_path, {})
    first = commit(repo, {"a[1].txt": "one\n", "a1.txt": "other\n", "folder/b.txt": "b\n"})
    reader = open_repository(repo).git
    assert [text_in(reader, name, "a[1].txt") for name in (first, "main")] == ["one\n", "one\n"]
    assert [text_in(reader, first, path) for path in ("folder", "missing", "../outside")] == ["", "", ""]

    commit(repo, {"a[1].txt": "two\n"})
    assert [text_in(reader, name, "a[1].txt") for name in (first, "main")] == ["one\n", "two\n"]


def test_refs_are_followed_through_packing_deletion_and_a_new_repository(tmp_path):
    repo = make_repo(tmp_path / "repo", {"a": "1"})
    repository = open_repository(repo)
    git(repo, "switch", "-qc", "side")
    side = commit(repo, {"a": "2"})
    git(repo, "switch", "-q", "main")
    git(repo, "gc", "-q")
    assert repository.tip("side") == side

    git(repo, "branch", "-D", "side")
    assert repository.tip("side") is None
    git(repo, "-c", "gc.reflogExpire=now", "-c", "gc.reflogExpireUnreachable=now", "gc", "-q", "--prune=now")
    assert repository.find(side) is None

    old = repository.resolve()
    shutil.rmtree(repo)
    make_repo(repo, {"b": "1"})
    assert (repository.find(old), repository.resolve()) == (None, git(repo, "rev-parse", "HEAD"))


def test_a_reader_that_has_died_is_replaced(tmp_path):
    repository = open_repository(make_repo(tmp_path, {"a": "1"}))
    tip = repository.resolve()
    assert repository.find("main@{upstream}") is None  # Git exits on this.
    assert repository.tip("main") == tip

    [reader] = [each for each in psutil.Process().children() if _folder_of(each) == str(tmp_path)]
    reader.kill()
    assert repository.tip("main") == tip


def test_no_question_is_lost_while_other_threads_end_the_reader(tmp_path):
    repository = open_repository(make_repo(tmp_path, {"a": "1"}))
    tip = repository.resolve()

    def ask(number):
        if number % 2:
            repository.find("main@{upstream}")
        os.utime(tmp_path / ".git/config", ns=(number, number))
        return repository.tip("main")

    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(ask, range(40))) == {tip}


def _folder_of(process):
    return process.as_dict(["cwd"])["cwd"]


@pytest.mark.parametrize("hashing", ["sha1", "sha256"])
def test_trees_are_compared_and_combined_as_git_does_it(tmp_path, hashing):
    git(tmp_path, "init", "-q", "-b", "main", f"--object-format={hashing}")
    old = commit(tmp_path, {"a/b/c": "1", "a.b": "1", "file": "1", "dir/x": "1", "run": "1", "same/x": "1"})
    git(tmp_path, "rm", "-rq", "a", "file", "dir")
    write_files(tmp_path, {"a.b": "2", "file/now": "2", "dir": "2", "new\nline/é \t": "2"})
    (tmp_path / "run").chmod(0o755)
    (tmp_path / "link").symlink_to("run")
    new = commit(tmp_path, {})
    reader = open_repository(tmp_path).git

    changes = trees.changed_files(reader, old, new)

    words = git(tmp_path, "diff-tree", "-r", "-z", "--name-status", old, new).split("\0")[:-1]
    assert [word for each in changes for word in (each.status[0].upper(), each.path)] == words
    paths = [each.path for each in changes]
    for start, end in ((old, new), (new, old)):
        assert trees.graft(reader, start, trees.entries_of(reader, end, paths), paths) == tree_of(reader, end)
    assert trees.files_under(reader, new, "file").keys() == {"now"}
    assert trees.tree_of_entries(reader, trees.tree_entries(reader, new)) == tree_of(reader, new)
    assert git(tmp_path, "ls-tree", trees.tree_of_entries(reader, {})) == ""


def test_a_linked_worktree_of_a_shallow_clone_has_its_own_head(tmp_path):
    origin = make_repo(tmp_path / "origin", {"a": "1"})
    cut_off = git(origin, "rev-parse", "HEAD")
    tip = commit(origin, {"a": "2"})
    git(tmp_path, "clone", "-q", "--depth=1", f"file://{origin}", "clone")
    git(tmp_path / "clone", "worktree", "add", "-q", "-b", "side", "../linked")
    side = commit(tmp_path / "linked", {"a": "3"})
    clone, linked = (open_repository(tmp_path / name) for name in ("clone", "linked"))
    assert (clone.resolve(), linked.resolve(), linked.find("HEAD~2")) == (tip, side, None)

    git(tmp_path / "clone", "fetch", "-q", "--unshallow")
    assert linked.find("HEAD~2") == cut_off
