from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from dashboards.runs.status import statuses_of
from supervision.models import AnalysisUsage, PermissionRequest, Run
from supervision.runs import states
from supervision.runs.locking import locked
from tests.support.pages import words_of
from tests.support.rows import make_attempt, make_decision, make_entry, make_project, make_run, make_user

pytestmark = pytest.mark.usefixtures("as_operator")


def placed(client, query=""):
    columns = client.get(f"/?{query}").context["columns"]
    return {each.column.key: [card.run.pk for card in each.cards] for each in columns if each.cards}


def assert_the_api_agrees(client):
    def listed(query):
        return {run["id"]: run["needs_person"] for run in client.get(f"/api/v1/runs?{query}").json()["items"]}

    needy = placed(client).get("needs-you", [])
    expected = {run.pk: run.pk in needy for run in Run.objects.all()}
    assert listed("") == listed("needs_person=true") | listed("needs_person=false") == expected
    assert list(listed("needs_person=true")) == needy
    assert {pk: client.get(f"/api/v1/runs/{pk}").json()["needs_person"] for pk in expected} == expected


@pytest.mark.parametrize(
    ("fields", "column"),
    [
        ({"state": "paused", "need": "checkpoint"}, "needs-you"),
        ({"state": "running", "need": "permission"}, "needs-you"),
        ({"state": "failed"}, "needs-you"),
        ({"state": "running"}, "running"),
        ({"state": "running", "waits_for_gates": True}, "waiting"),
        ({"state": "queued"}, "waiting"),
        ({"state": "waiting"}, "waiting"),
        ({"state": "completed"}, "review"),
        ({"state": "completed", "disposition": "merged"}, "done"),
        ({"state": "cancelled"}, "done"),
        ({"state": "failed", "disposition": "discarded"}, "done"),
    ],
)
def test_a_run_is_in_exactly_one_column(client, fields, column):
    run = make_run(**fields)
    assert placed(client) == {column: [run.pk]}
    assert_the_api_agrees(client)


@pytest.mark.parametrize(
    ("entry", "run", "column"),
    [
        ({"state": "queued"}, {}, None),
        ({"state": "testing"}, {}, None),
        ({"state": "waiting", "problem": "checkout"}, {}, "needs-you"),
        ({"state": "taken-out", "problem": "red-gates"}, {}, "needs-you"),
        ({"state": "taken-out", "problem": "conflict", "sent_back": True}, {"state": "running"}, "running"),
        ({"state": "taken-out", "problem": "conflict", "sent_back": True}, {"tip": "reworked"}, "needs-you"),
        ({"state": "taken-out", "problem": "withdrawn"}, {}, "review"),
        ({"state": "taken-out", "problem": "hook"}, {"disposition": "discarded"}, "done"),
        ({"state": "landed"}, {"disposition": "merged"}, "done"),
    ],
)
def test_a_runs_latest_entry_decides_where_it_is(client, entry, run, column):
    queued = make_entry(state="taken-out", problem="hook").run
    is_open = make_entry(queued, **entry).is_open
    Run.objects.update(**run)
    assert placed(client) == ({column: [queued.pk]} if column else {})
    assert len(client.get("/").context["queues"]) == is_open
    assert_the_api_agrees(client)


def test_each_queue_lists_its_entries_and_a_search_keeps_their_places(client):
    make_entry(state="landed")
    make_entry(title="Tested", state="testing", reason="Being tested on main at 0123456789.")
    make_entry(make_run(state="completed", base_branch="next"), title="Elsewhere")
    make_entry(make_run(title="Refund", state="completed"))

    page = words_of(client.get("/"))
    assert "into main 1 Tested Being tested on main at 0123456789. 2 Refund Behind 1 run" in page
    assert "into next 1 Elsewhere Next" in page
    assert "into main 2 Refund" in words_of(client.get("/?q=refund"))


def test_a_run_that_waits_for_the_gates_says_so_and_has_not_gone_quiet(client):
    run = make_run(state="running", waits_for_gates=True, last_event_at=timezone.now() - timedelta(hours=1))
    for path in ("/", f"/runs/{run.pk}/", "/projects/"):
        page = client.get(path).text
        assert "waiting for the gates" in page and "quiet for" not in page


def test_a_failure_stops_needing_anyone_once_its_change_is_run_again(client):
    failed, again = make_run("cart", state="failed"), make_run("cart", state="running")
    assert placed(client) == {"running": [again.pk], "done": [failed.pk]}
    assert_the_api_agrees(client)


def test_search_and_filters_come_from_the_address(client):
    other = make_project("billing")
    cart = make_run("cart", project=make_project(), title="Round 100% of totals")
    refund = make_run("refund", project=other)
    make_attempt(refund, prompt="Do it.")
    assert placed(client, "q=TOTALS+shop") == placed(client, "q=%25") == {"waiting": [cart.pk]}
    assert (
        placed(client, f"project={other.pk}")
        == placed(client, "agent=claude-cli")
        == {"waiting": [refund.pk]}
    )
    assert placed(client, f"project={other.pk}&q=cart") == {}


def test_the_state_filter_tells_merged_runs_from_completed_ones(client):
    completed, merged = make_run(state="completed"), make_run(state="completed", disposition="merged")
    failed = make_run(state="failed")
    assert placed(client, "state=completed") == {"review": [completed.pk]}
    assert placed(client, "state=merged") == {"done": [merged.pk]}
    assert placed(client, "state=failed") == {"needs-you": [failed.pk]}
    assert placed(client, "state=nonsense") == placed(client)


def test_a_question_has_its_answer_box_on_the_card_but_not_for_a_viewer(client):
    run = make_run(state="paused", need="question", last_question="<b>Which</b> currency?")
    page = client.get("/").text
    assert "&lt;b&gt;Which&lt;/b&gt; currency?" in page and f"/runs/{run.pk}/actions/answer/" in page
    client.force_login(make_user("viewer"))
    assert "<textarea" not in client.get("/").text


@pytest.mark.parametrize(
    ("state", "card"),
    [
        ("completed", "by gemini-cli, then codex-cli checked by claude-cli 2 attempts"),
        ("running", "verify claude-cli attempt 1 after gemini-cli, codex-cli"),
    ],
)
@pytest.mark.slow
def test_a_run_is_known_by_every_agent_that_worked_on_it(client, state, card):
    run = make_run(state=state, stage="verify", agent="claude-cli", attempt_number=1)
    for stage, agent in (("apply", "gemini-cli"), ("apply", "codex-cli"), ("verify", "claude-cli")):
        make_attempt(run, stage, agent=agent, prompt="Do it.")
    make_attempt(make_run(agent="codex-cli"), agent="codex-cli", purpose="check")
    agents = ["gemini-cli", "codex-cli", "claude-cli"]

    for query in [f"{key}={agent}" for key in ("agent", "q") for agent in agents]:
        assert list(placed(client, query).values()) == [[run.pk]]
    assert client.get("/").context["agents"] == sorted(agents)
    assert card in words_of(client.get("/"))
    shown = client.get(f"/api/v1/runs/{run.pk}").json()
    assert (shown["agents"], shown["attempts_spent"]) == (agents, 2)


@pytest.mark.parametrize(
    "query", ["project=x", f"project={'9' * 40}", "q=%00", f"column=done&page={'9' * 18}"]
)
def test_a_mangled_address_still_shows_the_board(client, query):
    make_run()
    assert client.get(f"/?{query}").status_code == 200


def test_older_runs_are_reached_a_page_at_a_time(client):
    endings = [
        ("cancelled", ""),
        ("completed", "merged"),
        ("failed", "discarded"),
        ("completed", "discarded"),
    ]
    newest_first = [make_run(state=state, disposition=how).pk for state, how in endings * 9][::-1]
    assert "column=done&amp;page=2" in client.get("/").text
    assert placed(client)["done"] + placed(client, "column=done&page=2")["done"] == newest_first


@pytest.mark.parametrize(("words", "fits"), [(10, True), (200, False)])
def test_a_request_can_be_allowed_only_where_all_of_it_is_shown(client, words, fits):
    run = make_run(state="running", need="permission")
    detail = f"echo {'word ' * words}; rm -r src"
    PermissionRequest.objects.create(run=run, attempt=make_attempt(run), title="Run echo", detail=detail)
    for path, is_whole in (("/", fits), ("/report/", True), (f"/runs/{run.pk}/", True)):
        page = client.get(path).text
        assert (detail in page, "/answer_permission/" in page) == (is_whole, is_whole), path


def test_a_card_offers_the_fallback_that_act_would_have_taken(client):
    run = make_run(state="failed", reason="gemini-cli is not installed.")
    attempt = make_attempt(run, agent="gemini-cli", outcome="failed", cause="agent-not-installed")
    make_decision(attempt, explanation={"offer": "local-llm-acp"})
    assert "Retry with local-llm-acp" in client.get("/").text


def fail(run, reason):
    with locked(run.pk) as held:
        states.fail(held, reason)


def test_a_decision_is_offered_only_for_the_failure_that_it_caused(client):
    run = make_run(state="running")
    make_decision(make_attempt(run), reason="It is not installed.", explanation={"offer": "local-llm-acp"})
    fail(run, "These words are not the decision's.")
    assert "Retry with" in client.get("/").text
    Run.objects.update(state="running")
    fail(run, "It is not installed. This time that is said of gh.")
    assert "Retry with" not in client.get("/").text


def test_a_decision_to_go_on_explains_only_its_own_wait():
    due_at = timezone.now() + timedelta(hours=1)
    run = make_run(state="waiting", due_at=due_at)
    decision = make_decision(make_attempt(run), action="repeat", due_at=due_at)
    assert statuses_of([run])[0].decision == decision
    run.due_at += timedelta(seconds=2)
    assert statuses_of([run])[0].decision is None
    run.state = "failed"
    assert statuses_of([run])[0].decision is None


def test_a_wait_counts_down_and_a_quiet_run_offers_cancel(client):
    make_run(state="waiting", due_at=timezone.now() + timedelta(hours=2, minutes=10, seconds=50))
    quiet = make_run(state="running", last_event_at=timezone.now() - timedelta(hours=1))
    page = client.get("/").text
    assert "in 2h 10m" in page and "quiet for 1h" in page and f"/runs/{quiet.pk}/actions/cancel/" in page


def test_an_unreported_cost_is_not_shown_as_zero(client):
    make_attempt(make_run(state="completed", has_unknown_cost=True))
    page = client.get("/").text
    assert "cost unknown" in page and "$0" not in page


def test_the_empty_board_offers_a_project_and_the_demo_but_not_to_a_viewer(client):
    client.force_login(make_user("admin"))
    assert "Add a project" in client.get("/").text and "Run the demo" in client.get("/").text
    client.force_login(make_user("viewer"))
    assert "Run the demo" not in client.get("/").text
    assert client.post("/demo/").status_code == 403


def test_the_demos_button_starts_its_changes_and_opens_their_report(client):
    page = client.post("/demo/", follow=True)
    assert page.redirect_chain[0][0] == f"/report/?project={Run.objects.first().project_id}"
    assert "In progress 4" in words_of(page)


def test_a_demo_run_is_labelled_as_scripted(client):
    run = make_run(project=make_project(demo_agents_file="/srv/agents.toml"))
    assert (
        "scripted model" in client.get("/").text and "scripted model" in client.get(f"/runs/{run.pk}/").text
    )


@pytest.mark.parametrize("path", ["/", "/projects/", "/report/", "/api/v1/report"])
@pytest.mark.slow
def test_the_number_of_queries_does_not_grow_with_the_runs(client, path):
    def queries_with_more_runs(count):
        for _ in range(count):
            make_decision(make_attempt(make_run(project=make_project(), state="failed")))
            asking = make_run(state="running", need="permission")
            PermissionRequest.objects.create(run=asking, attempt=make_attempt(asking), title="Run ls")
            for state in ("running", "waiting", "completed"):
                make_run(state=state)
            for state in ("queued", "waiting", "taken-out"):
                make_entry(state=state)
            make_run(project=make_project(), state="completed", tree="t", passed_tree="t")
            make_run(state="paused", need="question")
        with CaptureQueriesContext(connection) as queries:
            client.get(path)
        return len(queries)

    assert queries_with_more_runs(1) == queries_with_more_runs(26)


def test_the_last_days_spend_follows_the_project_filter(client):
    ours, theirs = make_run(project=make_project(), rescued=True), make_run(project=make_project("billing"))
    for run, cost, age in ((ours, 1, 0), (ours, 2, 0), (ours, 50, 2), (theirs, 4, 0)):
        make_attempt(run, cost_usd=cost, started_at=timezone.now() - timedelta(days=age))
    assert client.get("/").context["day"] == {
        "runs": 2,
        "cost": 7,
        "estimates": 0,
        "unreported": 0,
        "rescued": 1,
    }
    assert client.get(f"/?project={ours.project_id}").context["day"]["cost"] == 3


def test_a_day_of_nothing_but_goals_analysis_shows_its_cost(client):
    AnalysisUsage.objects.create(project=make_run().project, cost_usd=4, at=timezone.now())
    assert "Last 24 hours: 0 runs, $4.00 spent" in words_of(client.get("/"))
