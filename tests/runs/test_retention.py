import zlib
from datetime import timedelta

import pytest
from django.utils import timezone

from dashboards.live.queries import lines_after
from supervision.models import Run
from supervision.runs import retention
from supervision.runs.retention import BATCH_EVENTS, Retention
from tests.support.rows import add_output, make_attempt, make_gate_result, make_run, make_user
from tests.support.zqk import wait_for

pytestmark = pytest.mark.django_db
MONTH = timedelta(days=30)


def run_with_output(state="completed", days_ago=31, lines=3):
    run = make_run(state=state, state_since=timezone.now() - timedelta(days=days_ago))
    attempt = make_attempt(run)
    add_output(run, "apply started", kind="progress", is_output=False, attempt=attempt)
    add_output(run, *["agent words"] * lines, attempt=attempt)
    make_gate_result(attempt, log_tail="gate words", compressed_log=zlib.compress(b"gate words"))
    return run


def texts(run):
    return list(run.events.order_by("seq").values_list("text", flat=True))


def test_only_the_output_of_runs_that_ended_long_ago_goes():
    old, recent, paused = run_with_output(), run_with_output(days_ago=29), run_with_output("paused")

    Retention(None).remove_old_output()
    assert "agent words" in texts(old)
    for _worker in range(2):
        Retention(MONTH).remove_old_output()

    story, note = texts(old)
    assert (story, "ZQK_KEEP_OUTPUT keeps it for 30d" in note) == ("apply started", True)
    assert b"was removed" in zlib.decompress(old.attempts.get().gate_results.get().compressed_log)
    assert [texts(run).count("agent words") for run in (recent, paused)] == [3, 3]


def test_a_long_log_goes_a_batch_at_a_time(monkeypatch):
    monkeypatch.setattr(retention, "_SECONDS_A_TURN", 0)
    run, job, left = run_with_output(lines=2 * BATCH_EVENTS + 1), Retention(MONTH), []

    for _turn in range(3):
        job.remove_old_output()
        left.append(texts(run).count("agent words"))

    assert left == [BATCH_EVENTS + 1, 1, 0]


def test_a_retried_run_is_cleared_again():
    run, job = run_with_output(days_ago=40), Retention(MONTH)
    job.remove_old_output()
    run.refresh_from_db()
    add_output(run, "later words")
    Run.objects.update(state_since=timezone.now() - timedelta(days=35))

    job.remove_old_output()

    assert "later words" not in texts(run)


def test_pages_and_cursors_cross_the_gap(client):
    run = run_with_output()
    Retention(MONTH).remove_old_output()
    run.refresh_from_db()
    client.force_login(make_user())
    gate = run.attempts.get().gate_results.get()

    assert {lines_after(run.pk, cursor)["last"] for cursor in range(run.last_seq)} == {run.last_seq}
    for path in (
        f"/runs/{run.pk}/",
        f"/runs/{run.pk}/?attempt={gate.attempt_id}",
        f"/runs/{run.pk}/gates/{gate.pk}/",
    ):
        page = client.get(path).text
        assert "was removed" in page and "gate words" not in page and "<pre>\nagent words" not in page, path


@pytest.mark.slow
@pytest.mark.exhaustive
def test_a_worker_applies_the_setting(zqk, pytestconfig):
    zqk.python(
        f"import sys; sys.path.append({str(pytestconfig.rootpath)!r}); from tests.support import rows\n"
        "rows.add_output(rows.make_run(state='completed'), 'agent words')"
    )
    zqk.start("worker", env={"ZQK_KEEP_OUTPUT": "1s"}).says("is ready")

    assert "agent words" not in wait_for(lambda: "removed" in (log := zqk("logs", "1").out) and log)
