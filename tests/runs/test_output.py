import time

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from supervision.models import Event, Run
from supervision.runs.output_rows import Output, store_patiently
from tests.support.rows import add_output, make_run

pytestmark = pytest.mark.django_db


def queries_to_append(run):
    with CaptureQueriesContext(connection) as queries:
        store_patiently({run.pk: [Output(run.pk, run.token, None, "text", "line")] * 50})
    return [query["sql"] for query in queries]


def test_a_batch_never_reads_the_log_and_takes_the_same_queries_however_long_that_is():
    fresh, long = make_run(), make_run()
    add_output(long, *["line"] * 2000)

    first, late = queries_to_append(fresh), queries_to_append(long)

    assert len(first) == len(late)
    assert not any('FROM "supervision_event"' in query for query in late)
    assert long.events.latest("seq").seq == 2050


def test_each_run_gets_its_own_rows_and_a_lost_lease_gets_none():
    first, second, taken = make_run(), make_run(last_seq=7), make_run(token=2)
    call = {"title": "Run 100% of `ls`", "call_id": "é"}
    store_patiently(
        {
            first.pk: [
                Output(first.pk, 0, None, "text", "%s\nit's"),
                Output(first.pk, 0, None, "tool-call", "", call),
            ],
            second.pk: [Output(second.pk, 0, None, "stderr", "one\ntwo")],
            taken.pk: [Output(taken.pk, 1, None, "text", "late")],
        }
    )

    stored = Event.objects.filter(is_output=True).order_by("run", "seq")
    assert list(stored.values_list("run", "seq", "kind", "text", "data")) == [
        (first.pk, 1, "text", "%s\nit's", None),
        (first.pk, 2, "tool-call", "", call),
        (second.pk, 8, "stderr", "one\ntwo", None),
    ]
    latest = list(Run.objects.order_by("pk").values_list("last_seq", "last_line"))
    assert latest == [(2, call["title"]), (8, "two"), (0, "")]
    assert Run.objects.filter(last_event_at=stored[0].at).count() == 2


@pytest.mark.skipif(connection.vendor != "postgresql", reason="needs ZQK_TEST_DATABASE=postgresql")
@pytest.mark.django_db(transaction=True)
def test_a_batch_is_stored_though_the_server_ended_the_transaction_of_a_paused_worker():
    run = make_run()
    pauses = [0.3]

    def paused_once(execute, query, *rest):
        if query.startswith("INSERT") and pauses:
            connection.connection.execute("SET LOCAL idle_in_transaction_session_timeout = '10ms'")
            time.sleep(pauses.pop())
        return execute(query, *rest)

    with connection.execute_wrapper(paused_once):
        store_patiently({run.pk: [Output(run.pk, run.token, None, "text", "line")]})

    assert not pauses
    assert list(run.events.filter(is_output=True).values_list("text", flat=True)) == ["line"]
