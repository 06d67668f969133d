import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from supervision.runs.output import Output, _store
from tests.support.rows import add_output, make_run

pytestmark = pytest.mark.django_db


def queries_to_append(run):
    with CaptureQueriesContext(connection) as queries:
        _store({run.pk: [Output(run.pk, run.token, None, "text", "line")] * 50})
    return [query["sql"] for query in queries]


def test_a_batch_never_reads_the_log_and_takes_the_same_queries_however_long_that_is():
    fresh, long = make_run(), make_run()
    add_output(long, *["line"] * 2000)

    first, late = queries_to_append(fresh), queries_to_append(long)

    assert len(first) == len(late)
    assert not any('FROM "supervision_event"' in query for query in late)
    assert long.events.latest("seq").seq == 2050
