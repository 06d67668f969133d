"""A question to the analysis model reserves, waits and is charged as an attempt is."""

import sys
import threading
from datetime import timedelta

import pytest
import tomlkit
from django.utils import timezone

from supervision.goals import analysis, analysis_spending
from supervision.models import AnalysisUsage
from supervision.runs.charges import charge_lost_analyses
from supervision.runs.ledgers import ledger_of
from tests.support.goals import analysis_by, answer, goal
from tests.support.rows import make_attempt, make_run
from tests.support.scripted_model import Raw, Say, ScriptedModel

DAILY = {"daily_usd": 2}


@pytest.fixture
def paid(monkeypatch):
    monkeypatch.setenv("ANALYSIS_KEY", "made-up")
    return lambda model, name="gpt-4o": analysis_by(model) | {"model": name, "api_key_env": "ANALYSIS_KEY"}


def charges():
    return list(
        AnalysisUsage.objects.order_by("pk").values_list("cost_usd", "cost_is_estimate", "cost_report")
    )


def test_an_endpoint_that_takes_a_key_is_priced_and_holds_a_reservation_while_it_answers(
    make_shop, paid, monkeypatch
):
    reserved = []
    ask = analysis._ask_endpoint

    def note_and_ask(context, *arguments):
        reserved.append(ledger_of(context.project.pk).reserved.cost_usd)
        return ask(context, *arguments)

    monkeypatch.setattr(analysis, "_ask_endpoint", note_and_ask)
    with ScriptedModel(Say(answer())) as model:
        shop = make_shop(goal("a"), goal("b"), analysis=paid(model), budget=DAILY)
        shop.check_all()

    price = pytest.approx(0.00045)  # It is 100 tokens in and 20 out, at $2.50 and $10 a million.
    assert reserved == [0.5, price]
    assert charges() == [(price, True, "reported")] * 2
    ledger = ledger_of(shop.project.pk)
    assert (ledger.analysis, ledger.holds) == (ledger.spent, ())


def test_a_question_that_was_refused_costs_nothing(make_shop, paid):
    with ScriptedModel(Raw(401, {"error": "no"})) as model:
        make_shop(analysis=paid(model), budget=DAILY).check()
    assert charges() == [(None, False, "no-reply")]


def test_a_question_that_is_given_up_on_is_charged_its_reservation(make_shop, paid, monkeypatch):
    monkeypatch.setattr(analysis, "ANSWER_SECONDS", 0.1)
    over = threading.Event()
    with ScriptedModel(lambda request: over.wait() and Say(answer())) as model:
        make_shop(analysis=paid(model), budget=DAILY).check()
        over.set()
    assert charges() == [(0.5, True, "cut-off")]


def test_a_paid_model_with_no_price_gets_no_second_question(make_shop, paid):
    with ScriptedModel(Say(answer())) as model:
        shop = make_shop(goal("a"), goal("b"), analysis=paid(model, "scripted"), budget=DAILY)
        assert [line["task"]["written_by"] for line in shop.check_all()] == ["model", "rule"]
    assert "usd_per_attempt" in shop.task.why_no_model


def test_an_agent_is_charged_the_price_in_its_entry_until_the_day_is_spent(make_shop, zqk_home):
    agent = {
        "command": [sys.executable, "-c", f"print({answer()!r})"],
        "protocol": "text",
        "usd_per_attempt": 2,
    }
    (zqk_home / "agents.toml").write_text(tomlkit.dumps({"agents": {"thinker": agent}}))
    shop = make_shop(goal("a"), goal("b"), analysis={"agent": "thinker"}, budget=DAILY)

    assert [line["task"]["written_by"] for line in shop.check_all()] == ["model", "rule"]
    assert charges() == [(2, True, "unreported")]


def test_the_rule_writes_where_attempts_keep_the_model_from_its_turn(make_shop, paid, monkeypatch):
    monkeypatch.setattr(analysis_spending, "WAIT_SECONDS", 0)
    with ScriptedModel(Say(answer())) as model:
        shop = make_shop(analysis=paid(model), budget=DAILY)
        run = make_run(project=shop.project, state="running", lease_until=timezone.now() + timedelta(hours=1))
        make_attempt(run, outcome="running", cost_report="reserved", reserved_usd=1)
        shop.check()
    assert (model.requests, charges()) == ([], [])
    assert f"Waiting for run {run.pk}" in shop.task.why_no_model


def test_the_reservation_of_a_process_that_died_is_charged_and_a_live_one_is_left(shop):
    for minutes in (-1, 1):
        held_until = timezone.now() + timedelta(minutes=minutes)
        shop.project.analysis_usage.create(cost_report="reserved", reserved_usd=0.5, held_until=held_until)
    before = ledger_of(shop.project.pk)

    charge_lost_analyses()

    assert charges() == [(0.5, True, "cut-off"), (None, False, "reserved")]
    assert (before.spent.cost_usd, before.reserved.cost_usd) == (0.5, 0.5)
    assert ledger_of(shop.project.pk) == before
