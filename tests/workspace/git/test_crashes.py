"""A worker is killed before each git command of a step in turn; the same step, called again, must finish."""

import multiprocessing
import os
import shutil
import signal
from itertools import count

import pytest

from supervision.workspace.git import command as git_module
from supervision.workspace.git.merge import merge
from supervision.workspace.git.repository import open_repository
from supervision.workspace.git.update_from_base import unresolved, update_from_base
from supervision.workspace.git.worktree import Worktree
from tests.support.repos import commit, git, write_files
from tests.support.worktrees import CHANGE, CHANGE_FILES, FILES, TASKS, names_in, work


def killed_at(number, step):
    """Whether the step got as far as its git command of that number."""

    def worker():
        calls, real = count(1), git_module.run_program
        git_module.run_program = lambda *args: (
            os.kill(os.getpid(), signal.SIGKILL) if next(calls) == number else real(*args)
        )
        step()

    process = multiprocessing.get_context("fork").Process(target=worker)
    process.start()
    process.join()
    assert process.exitcode in (0, -signal.SIGKILL)
    return process.exitcode != 0


@pytest.fixture
def crashing(tmp_path, tmp_path_factory):
    def each_crash(step):
        saved = shutil.copytree(tmp_path, tmp_path_factory.mktemp("saved") / "copy", symlinks=True)
        number = 1
        while killed_at(number, step):
            yield step()
            shutil.rmtree(tmp_path)
            shutil.copytree(saved, tmp_path, symlinks=True)
            number += 1
        assert number > 3

    return each_crash


@pytest.mark.slow
def test_creating(repo, tmp_path, crashing):
    run = Worktree(open_repository(repo), tmp_path / "run", "zqk/fix")
    for tree in crashing(lambda: run.create("main", change_folder=CHANGE, copy=[".env"])):
        assert names_in(repo, tree) == {*FILES, *CHANGE_FILES}
        assert run.copied_tree() == tree and (run.path / ".env").exists()


@pytest.mark.slow
def test_committing(repo, run, crashing):
    for _ in crashing(lambda: work(run, {"cart.py": "fixed\n"})):
        assert git(repo, "log", "--format=%s", "main..zqk/fix") == "Work"
        assert git(run.path, "status", "--porcelain") == ""


@pytest.mark.slow
def test_updating(repo, run, crashing):
    work(run, {"cart.py": "ours\n"})
    commit(repo, {"cart.py": "theirs\n"})
    for update in crashing(lambda: update_from_base(run, "main")):
        assert update.conflicts == unresolved(run) == ("cart.py",)


@pytest.mark.slow
def test_merging(repo, run, crashing):
    work(run, {"cart.py": "fixed\n", TASKS: "done\n"})
    git(repo, "commit", "--allow-empty", "-m", "Later")
    write_files(repo, {"src/a.py": "mine\n"})
    for _ in crashing(lambda: merge(run, "main", "Merge")):
        assert git(repo, "status", "--porcelain") == "M src/a.py"
        assert git(repo, "show", "main:cart.py") == "fixed"


@pytest.mark.slow
def test_discarding(repo, run, crashing):
    for _ in crashing(run.delete_branch):
        assert git(repo, "for-each-ref", "--format=%(refname)") == "refs/heads/main"
        assert not run.path.exists() and run.repository.worktree_records() == {}


def test_locks_that_a_killed_git_left_do_not_stop_a_run(repo, run):
    for lock in ("worktrees/fix/index.lock", "worktrees/fix/HEAD.lock", "refs/heads/zqk/fix.lock"):
        (repo / ".git" / lock).touch()
    assert work(run, {"cart.py": "fixed\n"}) == git(repo, "rev-parse", "zqk/fix")
    assert git(run.path, "status", "--porcelain") == ""


def test_an_agents_stale_lock_does_not_stop_the_next_agent(repo, run):
    (repo / ".git/worktrees/fix/index.lock").touch()
    run.create("main")
    assert commit(run.path, {"a": "a"}) == git(repo, "rev-parse", "zqk/fix")
