import pytest

from supervision.workspace.git.merge import merge
from supervision.workspace.git.update_from_base import unresolved, update_from_base
from tests.support.repos import commit, git, write_files
from tests.support.worktrees import TASKS, work


@pytest.fixture
def diverged(repo, run):
    work(run, {"cart.py": "ours\n", TASKS: "- [x] 1 Fix\n"})
    commit(repo, {"cart.py": "theirs\n", "later.py": "later\n"})
    return run


def test_nothing_new_on_the_base_changes_nothing(run):
    update = update_from_base(run, "main")
    assert (update.up_to_date, update.tree) == (True, run.copied_tree())


def test_a_clean_update_keeps_uncommitted_work(repo, run):
    write_files(run.path, {"cart.py": "half done\n"})
    base = commit(repo, {"later.py": "later\n"})
    assert update_from_base(run, "main").conflicts == ()
    tip = work(run, {})
    assert git(repo, "rev-parse", f"{tip}^2") == base
    assert git(repo, "show", f"{tip}:cart.py", f"{tip}:later.py") == "half done\nlater"


def test_conflicts_are_resolved_in_the_files_and_then_the_branch_merges(repo, diverged):
    update = update_from_base(diverged, "main")
    assert update.conflicts == unresolved(diverged) == ("cart.py",)
    write_files(diverged.path, {"cart.py": "ours\n=======\ntheirs\n"})
    assert update_from_base(diverged, "main").conflicts == unresolved(diverged) == ("cart.py",)
    write_files(diverged.path, {"cart.py": "both\n"})
    assert unresolved(diverged) == ()
    assert work(diverged, {}) == merge(diverged, "main", "Merge")
    assert (repo / "cart.py").read_text() == "both\n"


def test_a_files_own_underline_is_no_marker(repo, run):
    work(run, {"cart.py": "Heading\n=======\nours\n"})
    commit(repo, {"cart.py": "Heading\n=======\ntheirs\n"})
    update_from_base(run, "main")
    write_files(run.path, {"cart.py": "Heading\n=======\nboth\n"})
    assert unresolved(run) == ()


def test_going_back_abandons_the_update_and_undoes_none_of_the_bases_work(repo, diverged):
    before = diverged.snapshot()
    update_from_base(diverged, "main")
    diverged.restore(before)
    tip = work(diverged, {"more.py": "more\n"})
    assert not diverged.repository.is_ancestor("main", tip)


def test_going_back_is_not_taken_for_choosing_our_side(repo, run):
    work(run, {"cart.py": "ours\n"})
    commit(repo, {"cart.py": "theirs\n"})
    before = run.snapshot()
    update_from_base(run, "main")
    run.restore(before)
    assert work(run, {}) is None
    update_from_base(run, "main")
    write_files(run.path, {"cart.py": "ours\n"})
    assert run.repository.is_ancestor("main", work(run, {}))


def test_a_file_deleted_on_one_side_is_a_conflict(repo, run):
    work(run, {"cart.py": "ours\n"})
    (repo / "cart.py").unlink()
    commit(repo, {})
    assert update_from_base(run, "main").conflicts == ("cart.py",)
    (run.path / "cart.py").unlink()
    assert run.repository.is_ancestor("main", work(run, {}))
