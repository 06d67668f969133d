"""The pages that look back over every run."""

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from dashboards.insights.tallies import update_tallies
from supervision.models import Decision, Worker
from tests.support.history import add_history
from tests.support.rows import make_project, make_run

ADMIN_LISTS = [
    f"/admin/supervision/{name}/" for name in ("auditentry", "project", "run", "attempt", "decision")
]


def grow(runs):
    add_history([make_project()], runs, days=20)
    for number in range(runs // 10):
        worker = Worker.objects.create(name=f"{runs}-{number}", host="far", hostname="far", pid=1, slots=2)
        make_run(state="running", worker=worker.name, agent="claude-cli")
        make_run(state="queued", due_at=timezone.now())


def queries_of(client, path):
    with CaptureQueriesContext(connection) as queries:
        assert client.get(path).status_code == 200
    return len(queries)


@pytest.mark.django_db
@pytest.mark.slow
def test_each_makes_a_fixed_number_of_queries(client):
    client.force_login(User.objects.create_superuser("owner"))
    update_tallies()
    counts = []
    for runs in (10, 150):
        grow(runs)
        decision = f"/decisions/{Decision.objects.last().pk}/"
        paths = [
            "/insights/",
            "/insights/",
            "/audit/",
            "/audit/?kind=decision",
            "/agents/",
            "/workers/",
            decision,
        ]
        counts.append([queries_of(client, path) for path in paths + ADMIN_LISTS])
    assert counts[0] == counts[1]
