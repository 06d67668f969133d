"""A daily ceiling, with many runs on real workers."""

import signal

import pytest

from tests.support.fleet import Fleet
from tests.support.money import WORK, costing, set_daily
from tests.support.zqk import add_change, wait_for

pytestmark = [pytest.mark.slow]

RUNS = 50
COST = 0.3
CEILING = 4
# The provider's own books are `bills`. The fourth turn to begin hangs, until its worker is killed.
TURN = f"""echo $ZQK_RUN_ID >> $NOTES/bills
if [ $(wc -l < $NOTES/bills) -ge 4 ] && mkdir $NOTES/hangs 2> /dev/null; then
  echo $ZQK_RUN_ID > $NOTES/hanging; exec sleep 600
fi
sleep 0.2; {WORK}; {costing(COST)}"""


@pytest.mark.exhaustive  # In CI, the chaos run holds a ceiling through killed workers.
def test_fifty_runs_and_a_killed_worker_pass_a_daily_ceiling_by_one_attempt_at_most(
    zqk, repo, record_property
):
    fleet = Fleet(zqk)
    zqk.env["ZQK_LEASE_SECONDS"] = "20"  # Fifty worktrees at once can keep a small machine busy for a while.
    set_daily(repo, usd=CEILING)
    actor = zqk.actor(provider="acme", apply=TURN, verify=TURN)
    workers = [fleet.worker("--slots", RUNS // 2) for _ in range(2)]
    fleet.start(repo, *(add_change(repo, f"fix-{number}") for number in range(RUNS)))

    wait_for((actor.folder / "hanging").exists, 180)
    holder = fleet.field(actor.note("hanging"), "worker")
    [victim] = [worker for worker in workers if f"-{worker.process.pid}-" in holder]
    victim.stop(signal.SIGKILL)
    unended = "SELECT id FROM supervision_run WHERE state NOT IN ('completed', 'failed')"
    wait_for(lambda: not fleet.sql(unended), 180)

    billed = COST * len(actor.note("bills").split())
    [(recorded,)] = fleet.sql("SELECT SUM(cost_usd) FROM supervision_attempt")
    record_property("dollars", {"billed": billed, "recorded": recorded})
    assert billed <= recorded + 1e-9
    assert CEILING <= recorded < CEILING + COST
    assert fleet.sql("SELECT id FROM supervision_attempt WHERE cost_report = 'reserved'") == []
    estimates = fleet.sql("SELECT cost_usd, cause FROM supervision_attempt WHERE cost_is_estimate")
    assert estimates and {cause for _, cause in estimates} == {"interrupted"}
    reasons = [reason for (reason,) in fleet.sql("SELECT reason FROM supervision_run WHERE state = 'failed'")]
    assert all("the daily ceiling in zqk.toml is $4.00" in reason for reason in reasons)
