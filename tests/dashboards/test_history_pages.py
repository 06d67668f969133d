"""The pages that look back over every run."""

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from playwright.sync_api import expect

from dashboards.insights.tallying import catch_up
from supervision.models import Decision, Worker
from tests.support.browser import assert_accessible, browsing
from tests.support.history import add_history
from tests.support.rows import make_project, make_run
from tests.support.shop import FIX, failing_with, make_shop
from tests.support.zqk import acting, add_change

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
def test_each_makes_a_fixed_number_of_queries(client):
    client.force_login(User.objects.create_superuser("owner"))
    catch_up()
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


@pytest.mark.browser
@pytest.mark.slow
def test_advice_is_taken_with_one_click_and_shows_in_audit_and_insights(zqk, tmp_path):
    repo = make_shop(tmp_path)
    zqk.actor("locked-out", apply=failing_with("Not logged in. Please run /login"))
    zqk.actor("spare", apply=FIX)
    add_change(repo, agent="locked-out", **acting("spare", mode="advise"))
    assert zqk.run(repo).actions == ["none"]
    with zqk.serving("--repo", repo) as served, browsing(served) as page:
        page.goto("/agents/")
        expect(page.locator("#agent-locked-out .badge")).to_have_text("failing")
        expect(page.locator("#probes")).to_have_count(0)
        expect(page.locator("#agent-claude-cli .badge")).to_have_text("not installed")
        assert_accessible(page)

        page.goto("/audit/")
        page.get_by_label("Kind").select_option("decision")
        expect(page.locator("#entries > li")).to_have_count(1)
        assert page.url.endswith("/audit/?kind=decision")
        page.get_by_role("button", name="Verify the whole chain").click()
        expect(page.locator("#verdict")).to_contain_text("The chain is whole")
        assert_accessible(page)

        page.get_by_role("link", name="how this was decided").click()
        assert_accessible(page)
        page.get_by_role("button", name="Retry on spare").click()
        expect(page.locator("#outcome")).to_contain_text("The run is now completed")

        page.goto("/insights/")
        expect(page.get_by_role("row", name="not-signed-in")).to_contain_text("100%")
        assert_accessible(page)
        page.goto("/workers/")
        expect(page.locator(".member .badge")).to_have_text("idle")
        assert_accessible(page)

        page.goto("/audit/")
        zqk.python("from supervision.runs.audit import record; record('owner', 'noted', 'Written just now.')")
        expect(page.locator("#entries > li").first).to_contain_text("Written just now.")
