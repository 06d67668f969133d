"""A worker is killed before each git command of a step in turn; the same step, called again, must finish."""

import multiprocessing
import os
import shutil
import signal
from itertools import count

import pytest

from supervision.workspace.git import command as git_module
from supervision.workspace.git.repository import open_repository
from supervision.workspace.git.run_branch import RunBranch
from supervision.workspace.git.worktree import Worktree
from tests.support.repos import commit, commit_on, git, write_files
from tests.support.worktrees import CHANGE, CHANGE_FILES, FILES, discard, names_in, work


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
    repository = open_repository(repo)
    run = Worktree(repository, tmp_path / "run", RunBranch(repository, "zqk/fix", "a1"))
    for tree in crashing(lambda: run.create("main", change_folder=CHANGE)):
        assert names_in(repo, tree) == {*FILES, *CHANGE_FILES}
        assert run.branch.kept("copied") == tree


@pytest.mark.slow
def test_committing(repo, run, crashing):
    def step():
        run.follow_branch()
        work(run, {"cart.py": "fixed\n"})

    for _ in crashing(step):
        assert git(repo, "log", "--format=%s", "main..zqk/fix") == "Work"
        assert git(run.path, "status", "--porcelain") == ""


@pytest.mark.slow
@pytest.mark.exhaustive
def test_adopting_a_persons_commits(repo, run, crashing):
    work(run, {"cart.py": "fixed\n"})
    theirs = [commit(run.path, {"one.py": "1\n"}), commit_on(repo, "zqk/fix", {"two.py": "2\n"})]
    write_files(run.path, {"three.py": "3\n"})

    def step():
        run.adopt_private_commits()
        run.follow_branch()

    for _ in crashing(step):
        assert all(run.repository.is_ancestor(each, "zqk/fix") for each in theirs)
        assert git(run.path, "status", "--porcelain") == "?? three.py"
        assert (run.path / "two.py").exists()


@pytest.mark.slow
def test_discarding(repo, run, crashing):
    for _ in crashing(lambda: discard(run)):
        assert git(repo, "for-each-ref", "--format=%(refname)") == "refs/heads/main"
        assert not run.path.exists() and run.repository.worktree_records() == {}


def test_locks_that_a_killed_git_left_do_not_stop_a_run(repo, run):
    for lock in (
        run.path / ".git/index.lock",
        run.path / ".git/HEAD.lock",
        repo / ".git/refs/heads/zqk/fix.lock",
    ):
        lock.touch()
    assert work(run, {"cart.py": "fixed\n"}) == git(repo, "rev-parse", "zqk/fix")
    assert git(run.path, "status", "--porcelain") == ""


def test_an_agents_stale_lock_does_not_stop_the_next_agent(repo, run):
    (run.path / ".git/index.lock").touch()
    run.create("main")
    assert commit(run.path, {"a": "a"}) == git(run.path, "rev-parse", "zqk/fix")
