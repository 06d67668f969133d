import pytest

from supervision.engine.causes import Cause
from supervision.engine.diagnosis import Diagnosis
from supervision.runs import health
from tests.support.rows import make_attempt, make_run

pytestmark = pytest.mark.django_db


def test_only_a_success_that_began_after_an_outage_ends_it_early():
    run = make_run()
    under_way = make_attempt(run)
    health.note_failure(run.project, "claude-cli", Diagnosis(Cause.QUOTA, retry_after_seconds=3600))

    health.note_success(run.project, under_way)
    assert "claude-cli" in health.outages(run.project)

    health.note_success(run.project, make_attempt(run))
    assert health.outages(run.project) == {}
