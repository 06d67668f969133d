"""One day's spending, as the board, a run's page, Insights and the API each show it."""

from datetime import timedelta

import pytest
from django.utils import timezone
from django.utils.html import strip_tags

from dashboards.people.rules.tokens import make_token
from supervision.engine.settings import Budget, ProjectSettings
from supervision.runs.audit import record_on_run
from supervision.runs.charges import save_usage
from tests.support.money import set_daily
from tests.support.rows import make_attempt, make_project, make_run, make_user

pytestmark = pytest.mark.usefixtures("as_viewer")


@pytest.fixture
def run(db, tmp_path):
    """Its project has spent $4.75 of $10, and has $1.50 more reserved."""
    set_daily(tmp_path, usd=10, tokens=5000)
    project = make_project(path=str(tmp_path))
    project.analysis_usage.create(cost_usd=0.25, input_tokens=100)
    run = make_run(project=project, state="running", lease_until=timezone.now() + timedelta(hours=1))
    make_attempt(run, prompt="", cost_usd=3, on_subscription=True, input_tokens=900)
    make_attempt(
        run, prompt="", agent="copilot-cli", cost_usd=1, cost_is_estimate=True, cost_report="cut-off"
    )
    reserved = {"cost_report": "reserved", "reserved_usd": 2, "reserved_tokens": 700}
    save_usage(run, make_attempt(run, prompt="", outcome="running", cost_usd=0.5, **reserved))
    run.save()
    record_on_run(run, "supervisor", "run-started", "It began.")
    return run


def words(client, url):
    return " ".join(strip_tags(client.get(url).text).split())


def test_the_board_shows_what_is_spent_reserved_and_left(client, run):
    page = words(client, "/")
    assert "about $4.75 spent $1.50 reserved $3.75 left of $10.00" in page
    assert "1,000 tokens spent 700 reserved 3,300 left of 5,000" in page
    assert "$1.75 billed, $3.00 covered by a subscription $0.25 on goals' analysis" in page
    assert "1 run, about $4.75 spent" in page
    assert "about $4.50, $3.00 of it on a subscription" in page
    assert "reserved" not in words(client, f"/?project={make_project('other').pk}")


def test_a_web_process_that_cannot_see_the_checkout_shows_the_last_runs_ceiling(client):
    make_run(settings=ProjectSettings(budget=Budget(daily_usd=7)).to_json())
    assert "$7.00 left of $7.00" in words(client, "/")


def test_the_usage_tab_marks_estimates_and_says_by_how_much_each_agent_can_pass_a_ceiling(client, run):
    page = words(client, f"/runs/{run.pk}/usage/")
    for shown in (
        "spent, by estimate",
        "$1.50 billed, $3.00 covered by a subscription",
        "about $1.00its reservation",
        "$2.00 reserved",
        "claude-cliBy one reply",
        "copilot-cliBy what its running attempts use beyond",
    ):
        assert shown in page


def test_insights_count_the_analysis_and_show_a_subscription_apart(client, run):
    page = words(client, "/insights/")
    assert "Cost$4.75Partly an estimate $1.75 billed, $3.00 covered by a subscription $0.25 on goals'" in page
    assert client.get(f"/insights/?project={make_project('other').pk}").context["figures"].dollars is None


def test_the_api_has_the_same_figures(client, run):
    token = make_token(person=make_user("viewer"), name="tests", actor="owner")

    def get(path):
        return client.get(f"/api/v1{path}", headers={"Authorization": f"Bearer {token}"}).json()

    day = get(f"/projects/{run.project_id}/spending")
    parts = ("spent", "reserved", "left", "notional", "analysis")
    assert [day[f"{part}_usd"] for part in parts] == [4.75, 1.5, 3.75, 3, 0.25]
    assert (day["left_tokens"], day["cost_is_estimate"]) == (3300, True)
    shown = get(f"/runs/{run.pk}")
    assert (shown["cost_usd"], shown["notional_usd"], shown["cost_is_estimate"]) == (4.5, 3, True)
    attempts = get(f"/runs/{run.pk}/attempts")["items"]
    assert [(each["notional_usd"], each["reserved_usd"]) for each in attempts] == [
        (3, None),
        (0, None),
        (0, 2),
    ]
