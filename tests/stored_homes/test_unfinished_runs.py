"""Runs that release 0.1.0 left unfinished go on after an upgrade.

A dump can't hold a repository with its refs and linked worktrees, so the release's own code makes the
home each time. That code comes from this repository's history.
"""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import needs
from tests.support.fleet import Fleet
from tests.support.repos import commit, git, make_repo
from tests.support.shop import GATE, failing_with
from tests.support.zqk import acting, add_change, wait_for

RELEASE = "d94f24d4ae87c8cbbf29c1118fb574f1c419da3b"

CHECK = "for file in *.txt; do ! grep -Hn wrong $file || exit 1; done\n"
HANG = "echo $$ > $NOTES/pid; exec sleep 600"
RATE_LIMITED = failing_with("Error: 429 Too Many Requests. Please retry after 1800 seconds.")

# Each change has an agent of its own, with these steps, and writes NAME.txt. They are in order of run id.
STEPS = {
    "completed": ["echo first > completed.txt; tick"],
    "paused": ["echo first > paused.txt; tick"],
    "waiting": [f"echo first > waiting.txt; {RATE_LIMITED}", "echo second >> waiting.txt; tick"],
    "failed": ["echo wrong > failed.txt", "sed s/wrong/mended/ failed.txt > new; mv new failed.txt; tick"],
    "unwanted": ["echo wrong > unwanted.txt"],
    "taken": [f"echo first > taken.txt; tick; {HANG}"],
    "stopped": [f"echo first > stopped.txt; {HANG}", "echo second >> stopped.txt; tick"],
    "queued": ["echo first > queued.txt; tick"],
    "follower": ["cp paused.txt follower.txt; tick"],
}
RUNS = {name: number for number, name in enumerate(STEPS, 1)}
HARNESSES = {"paused": {"autonomyLevel": "semi-autonomous"}, "waiting": acting()}
STATES_BEFORE = {
    "completed": "completed",
    "paused": "paused",
    "waiting": "waiting",
    "failed": "failed",
    "unwanted": "failed",
    "taken": "paused",
    "stopped": "queued",
    "queued": "queued",
    "follower": "waiting",
}
MERGED_FILES = {
    "completed": "first\n",
    "paused": "first\n",
    "waiting": "first\nsecond\n",
    "failed": "mended\n",
    "taken": "first\nby hand\n",
    "stopped": "first\nsecond\n",
    "queued": "first\n",
    "follower": "first\n",
}

AN_HOUR_LATER = """import sys, time, time_machine
time_machine.travel(time.time() + 3600).start()
from zqk_site.cli import main
sys.exit(main())"""


@pytest.fixture
def release(tmp_path):
    """A folder with the code of release 0.1.0."""
    archive = subprocess.run(["git", "archive", RELEASE], cwd=needs.ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"this copy of the repository lacks the commit of release 0.1.0, {RELEASE}")
    folder = tmp_path / "release"
    folder.mkdir()
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)
    return folder


def states(fleet):
    return {name: fleet.field(run, "state") for name, run in RUNS.items()}


def worktree(fleet, name):
    return Path(fleet.field(RUNS[name], "worktree"))


def leave_runs_unfinished(zqk, fleet, repo, release):
    """Uses the release as a person would, up to the moment when they stop it to upgrade."""
    zqk.env["PYTHONPATH"] = str(release)
    actors = {}
    for name, steps in STEPS.items():
        actors[name] = zqk.actor(name, apply=steps)
        add_change(repo, name, agent=name, **HARNESSES.get(name, {}))
    commit(repo, {})
    *begun, queued, follower = STEPS

    fleet.start(repo, *begun)
    worker = fleet.worker()
    actors["taken"].note("pid")
    actors["stopped"].note("pid")
    take_over = f"actions.take_over(run_id={RUNS['taken']}, actor='owner'); print(actions.__file__)"
    assert Path(zqk.python(take_over)).is_relative_to(release)
    for name in begun:
        if name != "stopped":
            wait_for(lambda name=name: fleet.field(RUNS[name], "state") == STATES_BEFORE[name])
    wait_for(lambda: not fleet.field(RUNS["completed"], "needs_tidying"))
    assert worker.stop().code == 0

    fleet.start(repo, queued)
    fleet.start(repo, follower, "--after", "paused")
    with (worktree(fleet, "taken") / "taken.txt").open("a") as file:
        file.write("by hand\n")
    del zqk.env["PYTHONPATH"]

    # They go on inside the sandbox, once each agent may write its notes, as the changelog says.
    del zqk.env["ZQK_SANDBOX"]
    for name, steps in STEPS.items():
        zqk.actor(name, apply=steps)


def act(zqk, *calls):
    """Calls each (action, change) with today's code."""
    zqk.python("\n".join(f"actions.{action}(run_id={RUNS[name]}, actor='owner')" for action, name in calls))


@pytest.mark.slow
@pytest.mark.timeout(600)
def test_every_kind_of_unfinished_run_goes_on_and_merges(zqk, release, tmp_path):
    (zqk.home / "zqk.sqlite3").unlink()  # today's schema
    repo = make_repo(tmp_path / "shop", {"app.txt": "fine\n", "check.sh": CHECK, "zqk.toml": GATE})
    fleet = Fleet(zqk)
    del zqk.env["ZQK_LEASE_SECONDS"]
    leave_runs_unfinished(zqk, fleet, repo, release)

    # The home is as 0.1.0 left it: linked worktrees, refs, and work that is in no commit.
    assert states(fleet) == STATES_BEFORE
    assert git(repo, "for-each-ref", "refs/zqk/")
    for name in ("waiting", "failed", "taken", "stopped"):
        assert str(worktree(fleet, name)) in git(repo, "worktree", "list")
        assert f"{name}.txt" in git(worktree(fleet, name), "status", "--porcelain")
    unwanted = worktree(fleet, "unwanted")
    ((audit_head,),) = fleet.sql("SELECT hash FROM supervision_auditentry ORDER BY seq DESC LIMIT 1")

    # Opening it moves no run and loses no edit.
    opened = zqk("status")
    assert opened.code == 0, opened.err
    assert states(fleet) == STATES_BEFORE
    assert (worktree(fleet, "taken") / "taken.txt").read_text() == "first\nby hand\n"
    assert (worktree(fleet, "failed") / "failed.txt").read_text() == "wrong\n"

    # These need only a worker, and the end of their wait.
    zqk.program = [sys.executable, "-P", "-c", AN_HOUR_LATER]
    fleet.worker()
    for name in ("queued", "waiting", "stopped"):
        assert fleet.ending(RUNS[name]) == "completed", fleet.field(RUNS[name], "reason")

    # These need a person. The paused run has two checkpoints left, and its follower waits for it.
    act(zqk, ("approve", "paused"), ("retry_run", "failed"), ("run_gates_only", "taken"))
    wait_for(lambda: fleet.field(RUNS["paused"], "state") not in ("queued", "running"))
    act(zqk, ("approve", "paused"), ("discard", "unwanted"))
    for name in ("paused", "failed", "taken", "follower"):
        assert fleet.ending(RUNS[name]) == "completed", fleet.field(RUNS[name], "reason")

    act(zqk, *[("merge_run", name) for name in MERGED_FILES])
    wait_for(lambda: not fleet.sql("SELECT id FROM supervision_run WHERE disposition = '' OR needs_tidying"))

    assert {name: (repo / f"{name}.txt").read_text() for name in MERGED_FILES} == MERGED_FILES
    assert not (repo / "unwanted.txt").exists() and not unwanted.exists()
    assert git(repo, "status", "--porcelain") == ""
    assert len(git(repo, "worktree", "list").splitlines()) == 1
    assert git(repo, "for-each-ref", "--format=%(refname)") == "refs/heads/main"
    git(repo, "fsck", "--no-dangling")
    verified = zqk("audit", "verify", "--expect", audit_head)
    assert verified.code == 0, verified.err
