"""A run touches only its own git, and has refs that no other run can have."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from supervision.models import Project, Run
from tests.support import needs
from tests.support.repos import commit, git, write_files
from tests.support.shop import FIX, GATE
from tests.support.zqk import add_change

MEDDLING = """git stash; git stash pop; git tag mine; git branch -f topic; git branch extra
git config core.hooksPath "$PWD/.husky"; touch "$(git rev-parse --git-common-dir)/hooks/pre-push"; true"""
ALSO_TESTED_IN_PROCESS = ("git-crypt", "subfolder-project", "ignored-plan-folder")
PROGRAMS = {"shared-cargo-target": "cargo", "sibling-dependency": "cargo", "git-crypt": "git-crypt"}


def users_git(repo):
    refs = git(repo, "for-each-ref", "refs/heads/main", "refs/heads/topic", "refs/heads/extra", "refs/tags")
    hooks = sorted(path.name for path in (repo / ".git/hooks").glob("*"))
    return refs, hooks, (repo / ".git/config").read_bytes(), git(repo, "stash", "list", "--format=%H")


@pytest.mark.slow
def test_an_agent_setup_and_a_gate_leave_the_users_git_as_it_was(loop, repo):
    git(repo, "branch", "topic")
    gate = GATE.replace("sh check.sh", "sh meddle.sh; sh check.sh")
    commit(
        repo, {"meddle.sh": MEDDLING, "notes.txt": "first\n", "zqk.toml": f'setup = "sh meddle.sh"\n{gate}'}
    )
    write_files(repo, {"notes.txt": "unfinished\n"})
    git(repo, "stash")
    loop.actor(apply=f"sh meddle.sh; {FIX}")
    add_change(repo)
    before = users_git(repo)

    assert loop.run(repo).json["verified"]

    assert users_git(repo) == before
    assert git(repo, "show", "zqk/fix:notes.txt") == "first"
    assert len(git(repo, "worktree", "list").splitlines()) == 1


@pytest.mark.slow
def test_a_new_run_1_inherits_nothing_from_a_lost_one(loop, repo):
    loop.actor(apply=[f"echo rejected > old.txt; {FIX}", FIX])
    add_change(repo, autonomyLevel="assisted")
    lost = loop.run(repo).json
    Project.objects.all().delete()
    git(repo, "branch", "-D", lost["branch"])
    add_change(repo)
    run = loop.start(repo)
    shutil.move(loop.home / "worktrees/1", loop.home / f"worktrees/{run.pk}")
    shutil.move(loop.home / "worktrees/1.zqk", loop.home / f"worktrees/{run.pk}.zqk")

    ran = loop.finish(run.pk)

    assert ran.json["verified"]
    assert git(repo, "log", "--oneline", ran.json["branch"], "--", "old.txt") == ""


@pytest.mark.parametrize("stored_by_0_1_0", [False, True])
@pytest.mark.slow
def test_a_home_under_another_path_goes_on_and_discards_its_refs(loop, repo, monkeypatch, stored_by_0_1_0):
    loop.actor(apply=["echo half > half.txt; exit 3", FIX])
    add_change(repo)
    assert loop.run(repo).json["outcome"] == "failed"
    if stored_by_0_1_0:
        Run.objects.update(uid="")
    moved = loop.home.with_name("restored")
    shutil.copytree(loop.home, moved, ignore=shutil.ignore_patterns("worktrees", "checkouts"))
    monkeypatch.setenv("ZQK_HOME", str(moved))

    assert loop.act("retry_run").json["verified"]
    assert git(repo, "show", "zqk/fix:half.txt") == "half"

    loop.act("discard")
    assert git(repo, "for-each-ref", "--format=%(refname)") == "refs/heads/main"


@pytest.mark.slow
@pytest.mark.parametrize(
    "case",
    [
        "stash-pop",
        "ignored-new-source",
        "submodule-commit",
        *(pytest.param(case, marks=pytest.mark.exhaustive) for case in ALSO_TESTED_IN_PROCESS),
        pytest.param("sibling-dependency", marks=pytest.mark.toolchain),
        pytest.param("shared-cargo-target", marks=pytest.mark.toolchain),
    ],
)
def test_the_reference_repositories(case):
    script = needs.shared(f"cases/repos/{case}.sh")
    if case in PROGRAMS:
        needs.program(PROGRAMS[case])
    env = os.environ | {"ZQK": str(Path(sys.executable).with_name("zqk"))}

    done = subprocess.run(["bash", script], env=env, capture_output=True, text=True)

    assert done.returncode == 0, done.stdout + done.stderr
