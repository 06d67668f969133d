from collections import Counter
from datetime import timedelta

import pytest
from django.db.models import Sum
from django.utils import timezone

from dashboards.insights import charts, tallies
from supervision.models import Attempt, Run
from supervision.runs.audit import record_on_run
from tests.support.history import add_history
from tests.support.rows import make_attempt, make_project, make_run

pytestmark = pytest.mark.usefixtures("as_viewer")
FAILED_GATE = {"outcome": "failed", "cause": "gate-failed"}


def ended(*attempts, **fields):
    run = make_run(**{"state": "completed", "passed_tree": "tree"} | fields)
    for attempt in attempts:
        make_attempt(run, **{"prompt": "Do it.", "agent_finished": True, "code_id": "code"} | attempt)
    record_on_run(run, "supervisor", f"run-{run.state}", "It ended.")
    return run


def figures(client, query=""):
    return client.get(f"/insights/?{query}").context["figures"]


def values(bars):
    return {bar.label: bar.value for bar in bars if bar.value}


def test_with_no_runs_it_says_so(client):
    assert "No runs in the last 30 days" in client.get("/insights/?days=x&project=-1").text


def test_an_agents_failures_count_toward_the_cost_of_its_passes(client):
    ended(
        FAILED_GATE | {"cost_usd": 0.5},
        {"outcome": "failed", "cause": "interrupted", "cost_usd": 0.25},
        {"cost_usd": 1, "counted": False},
    )
    found = figures(client)
    [agent] = found.agents
    assert (agent.success, agent.dollars, agent.dollars_per_pass) == ("50%", 1.75, 1.75)
    assert values(found.causes) == {"gate-failed": 1, "interrupted": 1}
    assert values(found.attempts_until_green) == {"2 attempts": 1}


def test_unreported_cost_is_unknown_and_never_zero(client):
    ended({"agent": "gemini-cli"}, has_unknown_cost=True)
    page = client.get("/insights/").text
    assert "Unknown" in page
    assert "$0" not in page


def test_a_cost_reported_in_part_says_so(client):
    ended(FAILED_GATE, {"cost_usd": 2}, has_unknown_cost=True)
    response = client.get("/insights/")
    assert "and 1 unreported" in response.text
    assert '<rect class="unreported"' in response.text
    assert "$2.00, and unknown in 1 run" in response.text
    assert response.context["figures"].agents[0].dollars_per_pass is None


def test_a_local_agent_is_free(client):
    ended({"agent": "local-llm"})
    assert "Only local agents worked" in client.get("/insights/").text


@pytest.mark.parametrize("has_replied", [False, True])
def test_a_paid_agent_has_an_unknown_cost_only_if_it_replied(client, has_replied):
    ended({"agent": "gemini-cli", "outcome": "failed", "agent_finished": has_replied}, {"agent": "local-llm"})
    assert figures(client).is_free is not has_replied


def test_a_run_that_changes_is_counted_once_as_it_now_is(client):
    run = ended(FAILED_GATE, state="failed")
    assert figures(client).runs == {"failed": 1}
    make_attempt(run, prompt="Again.")
    Run.objects.update(state="completed")
    record_on_run(run, "supervisor", "run-completed", "It ended.")
    assert figures(client).runs == {"completed": 1}


def test_of_two_who_count_at_once_the_slower_stores_nothing(client, monkeypatch):
    run, count_runs = ended(FAILED_GATE, state="failed"), tallies.count_runs

    def overtaken(run_ids):
        stale = list(count_runs(run_ids))
        monkeypatch.undo()
        Run.objects.update(state="completed")
        record_on_run(run, "supervisor", "run-completed", "It ended.")
        tallies.update_tallies()
        return stale

    monkeypatch.setattr(tallies, "count_runs", overtaken)
    assert figures(client).runs == {"completed": 1}


def test_the_address_picks_project_and_period(client):
    shop, site = make_project(), make_project("site")
    ended(project=shop)
    ended(project=site, created_at=timezone.now() - timedelta(days=10))
    queries = ("", "days=7", f"project={site.pk}", f"project={site.pk}&days=7")
    assert [figures(client, query).run_count for query in queries] == [2, 1, 1, 0]
    site.delete()
    assert figures(client).run_count == 1


def test_a_backlog_is_counted_in_steps_and_agrees_with_the_rows(client, monkeypatch):
    monkeypatch.setattr(tallies, "RUNS_AT_ONCE", 25)
    add_history([make_project(), make_project("site")], runs=60, days=20)
    assert ["Still counting" in client.get("/insights/").text for _ in range(3)] == [True, True, False]
    found = figures(client)
    assert found.runs == Counter(Run.objects.values_list("state", flat=True))
    assert found.dollars == pytest.approx(Attempt.objects.aggregate(cost=Sum("cost_usd"))["cost"])
    assert values(found.causes) == Counter(Attempt.objects.exclude(cause="").values_list("cause", flat=True))


def test_an_agents_name_stays_text(client):
    ended({"agent": "<b>a:b"})
    assert "&lt;b&gt;a:b</th>" in client.get("/insights/").text


@pytest.mark.parametrize(("part", "said"), [(0, "0%"), (1, "1%"), (999, "99%"), (1000, "100%")])
def test_a_share_is_not_rounded_to_none_or_all(part, said):
    assert charts.format_share(part, 1000) == said


def test_columns_stack_to_scale_under_a_round_top():
    chart = charts.column_chart([("1 May", "", [("good", 20), ("plain", 0), ("bad", 10)])], str, min_top=2)
    assert chart.ticks == ["40", "20.0", "0"]
    assert [(b.y, b.height) for b in chart.columns[0].segments] == [
        ("50.00%", "50.00%"),
        ("25.00%", "25.00%"),
    ]
