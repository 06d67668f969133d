"""Workers that die, pause and are told to stop, and files that go from under them."""

import shutil
import signal
import subprocess
import time
from contextlib import closing

import pytest

from tests.support import needs
from tests.support.fleet import FIX, LEASE_SECONDS, Fleet, held_until_released
from tests.support.hooks import SLEEPING_LAPTOP, hooked
from tests.support.processes import is_alive
from tests.support.repos import commit, git
from tests.support.zqk import acting, add_change, wait_for

pytestmark = [pytest.mark.slow]

# An agent with a child and a daemon, which all ignore SIGTERM.
FAMILY = """trap '' TERM; sleep 300 >/dev/null 2>&1 & child=$!
python -S -c 'import os, time; os.setsid(); time.sleep(300)' >/dev/null 2>&1 &
echo $$ $child $! > $NOTES/family; """
WRITES_ON = "while :; do echo more >> scribble.txt; sleep 0.05; done"
NOTES_SURVIVORS = "for pid in $(cat $NOTES/family); do ps -o stat= -p $pid | grep -v Z; done >$NOTES/alive; "
INTERRUPTED_THEN_DONE = [("apply", "interrupted"), ("apply", "completed"), ("verify", "completed")]


@pytest.fixture
def fleet(zqk):
    return Fleet(zqk)


def living(actor):
    return [pid for pid in map(int, actor.note("family").split()) if is_alive(pid)]


@pytest.mark.both_set_ups
def test_a_killed_workers_attempt_is_repeated_for_free_once_its_agent_is_dead(zqk, fleet, repo):
    actor = zqk.actor(apply=[FAMILY + WRITES_ON, NOTES_SURVIVORS + FIX])
    first = fleet.worker()
    run = fleet.start(repo, add_change(repo, maxStageAttempts=1))
    actor.note("family")
    fleet.worker()

    first.stop(signal.SIGKILL)

    assert fleet.ending(run) == "completed"
    assert fleet.attempts(run) == INTERRUPTED_THEN_DONE
    assert (actor.folder / "alive").read_text() == ""


@pytest.mark.exhaustive
def test_a_paused_worker_loses_its_run_and_leaves_it_alone_on_waking(zqk, fleet, repo):
    actor = zqk.actor(apply=[FAMILY + WRITES_ON, NOTES_SURVIVORS + held_until_released(FIX)])
    paused = fleet.worker()
    run = fleet.start(repo, add_change(repo))
    actor.note("family")
    second = fleet.worker()

    fleet.pause(paused)
    actor.note("held")
    paused.process.send_signal(signal.SIGCONT)
    assert paused.stop().code == 0
    fleet.release(actor)

    assert fleet.ending(run) == "completed"
    assert fleet.attempts(run) == INTERRUPTED_THEN_DONE
    assert (actor.folder / "alive").read_text() == ""
    assert second.stop().err == ""


def test_a_gate_keeps_its_code_while_its_paused_worker_lets_others_have_their_turn(zqk, fleet, repo):
    zqk.env["ZQK_LEASE_SECONDS"] = "120"  # The paused worker keeps its run, as after a short Ctrl-Z.
    actor = zqk.actor(apply="echo fixed $ZQK_RUN_ID > app.txt; tick")
    notes = actor.folder
    check = f"""grep -q fixed app.txt || exit 1
if [ "$(cat app.txt) ${{ZQK_RUN_ID%_*}}" = "fixed 1 clean" ]; then
  echo yes > {notes}/held; until [ -e {notes}/released ]; do sleep 0.1; done; cat app.txt > {notes}/tested
fi
"""
    commit(repo, {"check.sh": check})
    first = zqk.start("run", add_change(repo, "first"), "--repo", repo)
    actor.note("held")

    fleet.pause(first)
    second = zqk("run", add_change(repo, "second"), "--repo", repo)
    first.process.send_signal(signal.SIGCONT)
    (notes / "released").touch()

    assert (second.code, first.finish().code) == (0, 0)
    assert actor.note("tested") == "fixed 1"
    assert sorted(each.name for each in (zqk.home / "checkouts").iterdir()) == ["1", "1.zqk"]


@pytest.mark.parametrize("set_up", ["embedded"])
@pytest.mark.exhaustive
def test_a_worker_paused_while_it_changes_the_files_is_waited_for(zqk, fleet, repo):
    zqk.actor(apply=FIX)
    pausing = "import os, signal, supervision.workspace.git.worktree as w; commit = w.Worktree.commit\n"
    pausing += "def pause(*args, **_): w.Worktree.commit = commit; open('paused', 'w'); time.sleep(300)\n"
    paused = fleet.worker(env=hooked(zqk, f"import time\n{pausing}w.Worktree.commit = pause"))
    run = fleet.start(repo, add_change(repo))
    wait_for((zqk.folder / "paused").exists)
    fleet.worker()

    fleet.pause(paused)
    wait_for(lambda: "a paused worker is still using" in fleet.field(run, "reason"))
    paused.stop(signal.SIGKILL)

    assert fleet.ending(run) == "completed"


@pytest.mark.parametrize("set_up", ["embedded"])
@pytest.mark.exhaustive
def test_no_lease_is_lost_while_a_paused_process_holds_sqlites_write_lock(zqk, fleet, repo):
    actor = zqk.actor(apply=held_until_released(FIX))
    for _ in range(3):
        fleet.worker()
    run = fleet.start(repo, add_change(repo))
    actor.note("held")

    with closing(fleet.connect()) as holder:
        holder.execute("BEGIN IMMEDIATE")
        time.sleep(3 * LEASE_SECONDS)
    fleet.await_renewals(run, 2)
    fleet.release(actor)

    assert fleet.ending(run) == "completed"
    assert fleet.attempts(run) == [("apply", "completed"), ("verify", "completed")]


@pytest.mark.exhaustive
def test_a_run_that_kills_every_worker_ends_after_three_repeats(zqk, fleet, repo):
    actor = zqk.actor(apply="kill -9 $PPID; sleep 300")
    add_change(repo, **acting(attempts=3))

    codes = [zqk.run(repo).code for _ in range(5)]

    assert codes == [-signal.SIGKILL] * 4 + [1]
    assert len(actor.prompts()) == 4
    assert "restarted 3 times" in fleet.field(1, "reason")


@pytest.mark.exhaustive
def test_a_restart_after_each_failure_does_not_reset_the_count(zqk, fleet, repo):
    actor = zqk.actor(apply="echo 'Error: 429 Too Many Requests. Retry after 3600 seconds.' >&2; exit 1")
    run = fleet.start(repo, add_change(repo, **acting(attempts=3)))

    for number in (1, 2):
        worker = fleet.worker()
        wait_for(lambda number=number: len(fleet.sql("SELECT id FROM supervision_decision")) == number)
        worker.stop(signal.SIGKILL)
        fleet.sql("UPDATE supervision_agenthealth SET back_at = NULL")  # the hour is over
        fleet.sql("UPDATE supervision_run SET due_at = created_at")
    fleet.worker()

    assert fleet.ending(run) == "failed"
    assert len(actor.prompts()) == 3


def test_descendants_are_gone_after_success_timeout_and_cancel(zqk, fleet, repo):
    endings = {"passes": FIX, "times-out": "sleep 300", "is-cancelled": "sleep 300"}
    actors = {name: zqk.actor(name, apply=FAMILY + script) for name, script in endings.items()}
    for name in endings:
        add_change(
            repo, name, agent=name, **({"timeout": {"maxStageSeconds": 3}} if name == "times-out" else {})
        )
    fleet.worker()
    fleet.start(repo, *endings)

    assert len(living(actors["is-cancelled"])) == 3
    assert zqk("cancel", 3).code == 0

    assert [fleet.ending(run) for run in (1, 2, 3)] == ["completed", "failed", "cancelled"]
    assert [living(actor) for actor in actors.values()] == [[], [], []]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["ctrl-c", "sigterm"])
@pytest.mark.parametrize("command", ["run", "serve", pytest.param("worker", marks=pytest.mark.exhaustive)])
@pytest.mark.parametrize("set_up", ["embedded"])  # the chaos run stops workers in both
def test_a_signal_mid_run_ends_the_agent_and_loses_nothing(zqk, fleet, repo, command, number):
    actor = zqk.actor(apply=["echo half > half.txt; " + FAMILY + "sleep 300", FIX])
    add_change(repo)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job's children would ignore it
    if command == "run":
        started = zqk.start("run", "fix", "--repo", repo)
    else:
        started = zqk.start(command, *(["--port", 0] if command == "serve" else []))
        fleet.start(repo, "fix")
    actor.note("family")

    stopped = started.stop(number)

    is_cancelled = (command, number) == ("run", signal.SIGINT)
    assert stopped.code == (1 if command == "run" else 0)
    assert "Traceback" not in stopped.err
    assert living(actor) == []
    assert fleet.field(1, "state") == ("cancelled" if is_cancelled else "queued")
    assert fleet.sql("SELECT name FROM supervision_worker") == fleet.private_queues() == []
    assert (zqk.home / "worktrees/1/half.txt").exists()


@pytest.mark.exhaustive
def test_zqk_run_picks_up_the_run_that_it_left_on_sigterm(zqk, repo):
    actor = zqk.actor(apply=["echo half > half.txt; " + held_until_released(""), FIX])
    started = zqk.start("run", add_change(repo), "--repo", repo)
    actor.note("held")
    started.stop()

    ran = zqk.run(repo)

    assert (ran.code, ran.json["run"], ran.attempts[0][2]) == (0, 1, "interrupted")
    assert git(repo, "show", "zqk/fix:half.txt") == "half"


def test_a_deleted_worktree_ends_the_run_and_the_change_can_run_again(zqk, repo):
    actor = zqk.actor(apply=[FAMILY + "sleep 300", FIX])
    started = zqk.start("run", add_change(repo), "--repo", repo, "--json")
    actor.note("family")

    shutil.rmtree(zqk.home / "worktrees/1")

    ran = started.finish()
    assert (ran.code, living(actor)) == (1, [])
    assert "was deleted" in ran.json["reason"]
    assert zqk.run(repo).code == 0


@pytest.mark.exhaustive
def test_a_moved_repository_ends_its_runs_and_they_go_on_at_its_new_place(zqk, fleet, repo):
    actor = zqk.actor(apply=["echo half > half.txt; " + held_until_released(""), FIX])
    add_change(repo, "queued")
    fleet.worker("--slots", 1)
    fleet.start(repo, add_change(repo))
    actor.note("held")
    fleet.start(repo, "queued")

    moved = repo.rename(repo.with_name("moved"))

    for run in (1, 2):
        assert fleet.ending(run) == "failed"
        assert "moved or deleted" in fleet.field(run, "reason")
    zqk.python(
        f"actions.move_project(project=Project.objects.get(), path={str(moved)!r}, actor='test')\n"
        "actions.retry_run(run_id=1, actor='test')"
    )
    assert fleet.ending(1) == "completed"
    assert git(moved, "show", "zqk/fix:half.txt") == "half"


@pytest.mark.exhaustive
def test_a_laptops_sleep_is_neither_a_stall_nor_a_lost_lease(zqk, fleet, repo):
    commit(repo, {"zqk.toml": '[watchdog]\nidle = "30m"\n'})
    actor = zqk.actor(apply=held_until_released(FIX))
    workers = [fleet.worker(env=hooked(zqk, SLEEPING_LAPTOP))]
    run = fleet.start(repo, add_change(repo, timeout={"maxStageSeconds": 3600}))
    actor.note("held")
    workers.insert(0, fleet.worker(env=hooked(zqk, SLEEPING_LAPTOP)))

    for worker in workers:
        worker.process.send_signal(signal.SIGUSR1)
    fleet.await_renewals(run, 8)
    fleet.release(actor)

    assert fleet.ending(run) == "completed"
    assert fleet.attempts(run) == [("apply", "completed"), ("verify", "completed")]


@pytest.fixture
def small_disk(zqk):
    """Runs a shell script in a mount namespace, with the home on a small tmpfs at $DISK."""
    unshare = [needs.program("unshare"), "--map-root-user", "--mount"]
    if subprocess.run([*unshare, "true"], capture_output=True).returncode:
        needs.missing("mount namespaces are not allowed here")
    return lambda script: subprocess.run(
        [
            *unshare,
            "sh",
            "-ec",
            f'mkdir disk; mount -t tmpfs -o size=12m tmpfs disk; cp -r "$ZQK_HOME" disk\n'
            f'export ZQK_HOME="$PWD/disk/{zqk.home.name}" DISK="$PWD/disk"\n{script}',
        ],
        cwd=zqk.folder,
        env=zqk.env,
        capture_output=True,
        text=True,
        timeout=150,
    )


def test_a_full_disk_is_named_and_the_run_goes_on_once_there_is_room(zqk, fleet, repo, small_disk):
    commit(repo, {"zqk.toml": '[[gates]]\nname = "tests"\ncommand = "sh check.sh && seq 50000"\n'})
    zqk.actor(apply=[f"{FIX}; cat /dev/zero > $DISK/filler; seq 50000", FIX])
    add_change(repo)

    ran = small_disk(f"""
        zqk() {{ python -P -m zqk_site "$@"; }}
        zqk run fix --repo '{repo}' > said 2>&1 &
        until grep -qi 'disk is full\\|space' said || ! kill -0 $!; do sleep 0.2; done
        rm $DISK/filler
        wait $! || zqk retry 1 --follow >&2
        zqk audit verify >&2
    """)

    said = (zqk.folder / "said").read_text()
    assert ran.returncode == 0, said + ran.stderr
    assert ("disk is full" in said or "space" in said) and "Traceback" not in said, said
    assert git(repo, "show", "zqk/fix:app.txt") == "fixed"
