import pytest

from supervision.engine.decision import MAX_INTERRUPTIONS
from supervision.models import Attempt
from supervision.processes.stopping import Stopped
from supervision.runs.execution import attempt
from tests.support.shop import FIX
from tests.support.zqk import add_change


@pytest.mark.slow
def test_orderly_restarts_never_fail_a_run(loop, repo, monkeypatch):
    restarts = MAX_INTERRUPTIONS + 2
    run_agent = attempt.run_agent

    def shut_down_at_first(*arguments):
        if Attempt.objects.count() <= restarts:
            raise Stopped
        return run_agent(*arguments)

    monkeypatch.setattr(attempt, "run_agent", shut_down_at_first)
    loop.actor(apply=FIX)
    add_change(repo)

    ran = loop.run(repo)

    assert ran.json["outcome"] == "completed"
    assert [cause for _, _, cause in ran.attempts].count("interrupted") == restarts
