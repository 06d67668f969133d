"""Several workers and web processes, the limits that they share, and servers that fail."""

import shutil
import signal

import httpx
import pytest

from tests.support.fleet import FIX, Fleet, held_until_released
from tests.support.hooks import hooked
from tests.support.live import LiveLog, sign_in
from tests.support.repos import commit
from tests.support.zqk import add_change, wait_for

pytestmark = [pytest.mark.slow]

DONE = [("apply", "completed"), ("verify", "completed")]
# Notes how many agents are at work, for long enough that another would be seen.
COUNTS = f"""mkdir -p $NOTES/busy/$$; sleep 1; ls $NOTES/busy | wc -l >> $NOTES/counts; rmdir $NOTES/busy/$$
{FIX}"""


@pytest.fixture
def fleet(zqk):
    return Fleet(zqk)


def changes(repo, count):
    return [add_change(repo, f"fix-{number}") for number in range(count)]


@pytest.mark.both_set_ups
def test_a_browser_on_one_web_process_follows_a_run_that_is_worked_elsewhere(zqk, fleet, repo):
    odd = r"printf 'nul\000 bad\377 \360\237'; sleep 0.3; printf '\216\211 whole\n'; "
    actor = zqk.actor(apply=odd + held_until_released(f"echo afterwards; {FIX}"))
    log = LiveLog()
    with zqk.serving("--no-worker") as first, zqk.serving("--no-worker") as second:
        cookie = sign_in(second.sign_in_link)  # A new link ends the one before it.
        fleet.worker()
        run = fleet.start(repo, add_change(repo))

        log.follow(first.url, cookie, run, until="whole")
        first.stop(signal.SIGKILL)
        fleet.release(actor)
        log.follow(second.url, cookie, run, until="Completed")
        page = httpx.get(f"{second.url}/runs/{run}/", headers={"Cookie": cookie}, timeout=60)

    assert (log.html.count("🎉 whole"), log.html.count("afterwards")) == (1, 1)
    assert page.status_code == 200
    assert "🎉 whole" in page.text


@pytest.mark.both_set_ups
@pytest.mark.exhaustive
def test_runs_spread_over_the_workers(zqk, fleet, repo):
    actor = zqk.actor(apply=held_until_released(FIX))
    for _ in range(2):
        fleet.worker("--slots", 1)
    fleet.start(repo, *changes(repo, 3))

    wait_for(lambda: len(actor.note("held").split()) == 2)
    assert len(set(fleet.sql("SELECT worker FROM supervision_run"))) == 3  # one has none yet
    fleet.release(actor)

    assert [fleet.ending(run) for run in (1, 2, 3)] == ["completed"] * 3


@pytest.mark.parametrize("limited", ["project", "agent"])
@pytest.mark.both_set_ups
@pytest.mark.exhaustive
def test_a_limit_holds_across_workers(zqk, fleet, repo, limited):
    if limited == "project":
        commit(repo, {"zqk.toml": "max_concurrent_runs = 1\n"})
    actor = zqk.actor(apply=COUNTS, settings={"max_concurrent": 1} if limited == "agent" else {})
    for _ in range(2):
        fleet.worker()

    fleet.start(repo, *changes(repo, 3))

    assert [fleet.ending(run) for run in (1, 2, 3)] == ["completed"] * 3
    assert actor.note("counts").split() == ["1"] * 3


@pytest.mark.parametrize("set_up", ["embedded"])
def test_a_run_that_no_worker_has_does_not_use_up_the_projects_limit(zqk, fleet, repo):
    commit(repo, {"zqk.toml": "max_concurrent_runs = 1\n"})
    zqk.actor(apply=FIX)
    fleet.start(repo, add_change(repo, "unattended"))

    assert zqk.run(repo, add_change(repo)).code == 0


@pytest.mark.scale_out
@pytest.mark.exhaustive
def test_a_run_goes_only_to_a_worker_that_can_see_its_repository(zqk, fleet, repo):
    zqk.actor(apply=FIX)
    run = fleet.start(repo, add_change(repo))
    hidden = repo.rename(repo.with_name("hidden"))
    other_home = shutil.copytree(zqk.home, zqk.folder / "other", ignore=shutil.ignore_patterns("host-id"))

    blind = fleet.worker(env={"ZQK_HOME": str(other_home)})
    wait_for(lambda: "Waiting for a worker that can see" in fleet.field(run, "reason"))
    blind.stop()
    assert (fleet.field(run, "state"), fleet.field(run, "host")) == ("queued", "")
    hidden.rename(repo)
    fleet.worker()

    assert fleet.ending(run) == "completed"


@pytest.mark.scale_out
@pytest.mark.exhaustive
def test_a_run_stays_on_the_host_that_has_its_worktree(zqk, fleet, repo):
    actor = zqk.actor(apply=[held_until_released(""), FIX])
    first = fleet.worker()
    run = fleet.start(repo, add_change(repo))
    actor.note("held")
    fleet.worker(env={"ZQK_HOME": str(zqk.folder / "other")})

    first.stop(signal.SIGKILL)
    wait_for(lambda: "Start a worker on its machine" in fleet.field(run, "reason"))
    fleet.worker()

    assert fleet.ending(run) == "completed"
    wait_for(lambda: len(fleet.private_queues()) == 2)  # the dead worker's has gone


@pytest.mark.both_set_ups
@pytest.mark.exhaustive
def test_an_attempt_longer_than_the_visibility_timeout_starts_one_agent(zqk, fleet, repo):
    actor = zqk.actor(apply=held_until_released(FIX))
    for _ in range(2):
        fleet.worker()
    run = fleet.start(repo, add_change(repo))
    actor.note("held")

    zqk.python(
        f"from supervision.runs.wakeups import wake\nfor _ in range(6): wake(Run.objects.get(pk={run}))"
    )
    fleet.await_renewals(run, 6)  # the timeout is one lease
    fleet.release(actor)

    assert fleet.ending(run) == "completed"
    assert (fleet.attempts(run), len(actor.prompts())) == (DONE, 1)


@pytest.mark.both_set_ups
def test_agents_setup_and_gates_get_none_of_zqks_own_settings(zqk, repo, tmp_path):
    show = f"env >> {tmp_path}/seen"
    commit(repo, {"zqk.toml": f'setup = "{show}"\n[[gates]]\nname = "tests"\ncommand = "{show}"\n'})
    zqk.actor(apply=f"{show}; {FIX}")
    zqk.env["ZQK_SECRET_KEY"] = "a-key-that-is-only-for-this-test"

    assert zqk.run(repo, add_change(repo)).code == 0

    seen = (tmp_path / "seen").read_text()
    names = {line.partition("=")[0] for line in seen.splitlines()}
    own = {name for name in names if name.lstrip("_").startswith(("ZQK_", "DJANGO_", "CELERY_", "PG"))}
    assert seen.count("ZQK_RUN_ID=") >= 4
    assert {name for name in own if not name.startswith("ZQK_HEARTBEAT")} == {
        "ZQK_RUN_ID",
        "ZQK_REPO",
        "ZQK_PORT",
    }
    secrets = [zqk.env.get(name) for name in ("ZQK_SECRET_KEY", "ZQK_DATABASE_URL", "ZQK_REDIS_URL")]
    assert not [secret for secret in secrets if secret and secret in seen]


@pytest.mark.scale_out
@pytest.mark.exhaustive
def test_an_agent_that_finishes_while_postgresql_is_down_is_not_paid_twice(zqk, fleet, repo, postgresql):
    actor = zqk.actor(apply=held_until_released("echo fixed > app.txt; tick; echo yes > $NOTES/finished"))
    worker = fleet.worker()
    run = fleet.start(repo, add_change(repo))
    actor.note("held")

    postgresql.stop()
    try:
        fleet.release(actor)
        actor.note("finished")
        worker.says("Waiting for the database")
    finally:
        postgresql.start()

    assert (fleet.ending(run), fleet.attempts(run)) == ("completed", DONE)


@pytest.mark.scale_out
def test_runs_go_on_without_redis(zqk, fleet, repo, redis_server):
    zqk.actor(apply=FIX)
    redis_server.stop()
    worker = fleet.worker()

    assert fleet.ending(fleet.start(repo, add_change(repo))) == "completed"

    stopped = worker.stop()
    assert (stopped.code, "Traceback" in stopped.err) == (0, False)


@pytest.mark.scale_out
@pytest.mark.exhaustive
def test_a_process_paused_with_a_row_lock_does_not_hold_up_the_rest(zqk, fleet, repo):
    zqk.actor(apply=FIX)
    run = fleet.start(repo, add_change(repo))
    freezing = (
        "import os, signal, zqk_site.bootstrap as b; b.start_django()\n"
        "from django.db import transaction; from supervision.runs.audit import lock_audit_head\n"
        "with transaction.atomic():\n"
        "    lock_audit_head(); print('frozen', flush=True); os.kill(os.getpid(), signal.SIGSTOP)"
    )
    zqk.start("--help", env=hooked(zqk, freezing)).says("frozen")

    fleet.worker()

    assert fleet.ending(run) == "completed"


@pytest.mark.scale_out
@pytest.mark.exhaustive
def test_a_run_holds_no_connection_while_its_agent_works(zqk, fleet, repo):
    commit(repo, {"zqk.toml": "max_concurrent_runs = 6\n"})
    actor = zqk.actor(apply=held_until_released(FIX))
    fleet.worker()
    fleet.start(repo, *changes(repo, 6))
    wait_for(lambda: len(actor.note("held").split()) == 6)

    connections = "SELECT pid FROM pg_stat_activity WHERE datname = current_database()"
    assert wait_for(lambda: len(fleet.sql(connections)) <= 4, 10)  # leases, schedule, output and this one
