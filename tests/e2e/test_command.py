"""What only a real `zqk` process shows: signals, a terminal, and commands that meet each other."""

import json
import os
import pty
import signal
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from tests.support.repos import git
from tests.support.shop import FIX, failing_with
from tests.support.zqk import acting, add_change, wait_for

HANG = "echo started > half.txt; echo $$ > $NOTES/pid; exec sleep 600"
RESUME = """from supervision.engine.errors import Refused
try: actions.resume(run_id=1, actor="test")
except Refused as refusal: print(refusal)"""


@pytest.mark.slow
def test_a_person_at_a_terminal_answers_checkpoints(zqk, repo):
    zqk.actor(apply=FIX)
    add_change(repo, autonomyLevel="semi-autonomous")
    keyboard, terminal = pty.openpty()

    started = zqk.start("run", "fix", "--json", cwd=repo, stdin=terminal)
    started.says(r"Start verify\?")
    os.write(keyboard, b"y\n")
    started.says(r"Start archive\?")
    os.write(keyboard, b"n\n")
    ran = started.finish()

    assert (ran.code, ran.json["outcome"], len(ran.attempts)) == (1, "cancelled", 2)
    assert "Rejected" in ran.json["reason"]


@pytest.mark.slow
@pytest.mark.exhaustive
def test_a_wait_holds_no_worker_and_survives_a_restart(zqk, repo):
    out_of_quota = failing_with(f"Claude AI usage limit reached|{int(time.time() + 2 * 3600)}")
    actor = zqk.actor(apply=[out_of_quota, FIX])
    add_change(repo, **acting())
    first = zqk.start("run", "fix", "--json", cwd=repo)
    first.says("Retrying with actor in")

    assert first.stop().json["outcome"] == "waiting"
    worker, due = json.loads(
        zqk.python("import json; r = Run.objects.get(); print(json.dumps([r.worker, r.due_at.isoformat()]))")
    )
    assert worker == ""
    assert abs(datetime.fromisoformat(due) - datetime.now(UTC) - timedelta(hours=2)) < timedelta(minutes=5)

    zqk.python("actions.resume(run_id=1, actor='test')")
    assert zqk.run(repo).code == 0
    assert len(actor.prompts()) == 2


@pytest.mark.parametrize("set_up", ["embedded"])
@pytest.mark.slow
@pytest.mark.exhaustive
def test_of_commands_that_race_to_start_a_change_one_does(zqk, repo):
    actor = zqk.actor(apply=f"while [ ! -e $NOTES/go ]; do sleep 0.1; done; {FIX}")
    add_change(repo)

    racers = [zqk.start("run", "fix", cwd=repo) for _ in range(3)]
    wait_for(lambda: sum(racer.process.poll() is not None for racer in racers) == 2)
    (actor.folder / "go").touch()

    assert sorted(racer.finish().code for racer in racers) == [0, 2, 2]
    assert len(actor.prompts()) == 1


@pytest.mark.parametrize("set_up", ["embedded"])
@pytest.mark.slow
def test_a_run_with_no_server_needs_no_celery_and_leaves_no_message(zqk, repo):
    zqk.actor(apply=FIX)
    add_change(repo)

    ran = zqk("run", "fix", "--repo", repo, env={"PYTHONPROFILEIMPORTTIME": "1"})

    assert ran.code == 0, ran.out
    assert "supervision.tasks" in ran.err
    assert "celery" not in ran.err
    assert not list(zqk.home.glob("queues/*/*"))
    assert zqk.sql("SELECT name FROM supervision_worker") == []


@pytest.mark.parametrize("set_up", ["embedded"])
@pytest.mark.slow
def test_serve_refuses_a_port_that_is_in_use(zqk):
    with zqk.serving("--no-worker") as server:
        second = zqk("serve", "--port", server.url.rpartition(":")[2])

    assert second.code == 2
    assert "in use" in second.err and "--port" in second.err


@pytest.mark.slow
def test_ctrl_c_cancels_and_resume_goes_on_from_the_same_tree_at_no_cost(zqk, repo):
    actor = zqk.actor(apply=[HANG, FIX])
    add_change(repo)
    started = zqk.start("run", "fix", "--json", cwd=repo)
    actor.note("pid")

    ran = started.stop(signal.SIGINT)

    assert (ran.code, ran.json["outcome"], ran.attempts) == (
        1,
        "cancelled",
        [("apply", "actor", "cancelled")],
    )
    assert Path(zqk.python("print(Run.objects.get().worktree)"), "half.txt").exists()
    assert zqk.python(RESUME) == ""
    assert "Can't resume" in zqk.python(RESUME)
    assert zqk.run(repo).code == 0
    assert git(repo, "show", "zqk/fix:half.txt") == "started"
