"""What an attempt is charged, however it ends."""

import pytest

from supervision.models import Attempt, Run
from supervision.runs import actions, states
from supervision.runs.ledgers import ledger_of
from supervision.runs.locking import locked
from tests.support.money import HANG, WORK, claude, costing, held, release, replying, set_daily
from tests.support.shop import failing_with
from tests.support.zqk import add_change, wait_for


def charge(attempt):
    return attempt["cost_usd"], attempt["cost_is_estimate"], attempt["reserved_usd"]


def lose_the_worker(*, run_id, actor):
    """The reconciler does just this to the run of a worker that was killed."""
    with locked(run_id) as run:
        states.queue(run)
    actions.cancel(run_id=run_id, actor=actor)


@pytest.fixture(autouse=True)
def no_gates(repo):
    set_daily(repo)


def test_an_attempt_that_failed_before_any_reply_costs_nothing(loop, repo):
    loop.actor(provider="acme", apply=failing_with("Error: 401 Unauthorized: invalid API key"))
    add_change(repo, budget={"maxCostUsd": 1, "maxTokens": 1000})

    result = loop.run(repo).json

    assert charge(result["attempts"][0]) == (None, False, None)
    assert (result["tokens"], result["has_unknown_cost"]) == (None, False)


def test_an_agent_that_edited_in_silence_and_crashed_had_replied(loop, repo):
    loop.actor(provider="acme", apply=f"{WORK}; exit 3")
    add_change(repo, budget={"maxCostUsd": 1})

    assert charge(loop.run(repo).json["attempts"][0]) == (0.25, True, None)


def test_a_guess_is_never_more_than_what_is_left(loop, repo):
    loop.actor(provider="acme", apply=f"{WORK}; {costing(0.9)}", verify="touch notes.txt; exit 3")
    add_change(repo, budget={"maxCostUsd": 1})

    assert loop.run(repo).json["cost_usd"] == 1


@pytest.mark.parametrize("cut_off", [actions.cancel, actions.take_over, lose_the_worker])
@pytest.mark.slow
def test_an_attempt_that_is_cut_off_before_it_reports_is_charged_its_reservation(loop, repo, cut_off):
    set_daily(repo, usd=10)
    actor = loop.actor(provider="acme", apply=[f"{WORK}; {costing(0.4, 700)}", HANG], verify=costing(0))
    add_change(repo)
    loop.run(repo)
    run = loop.start(repo)
    working = loop.in_background()
    actor.note("hanging")

    cut_off(run_id=run.pk, actor="test")
    working.result()

    result = loop.result(run.pk).json
    assert charge(result["attempts"][0]) == (0.4, True, None)
    assert (result["cost_usd"], result["cost_is_estimate"], result["has_unknown_cost"]) == (0.4, True, False)
    assert (result["tokens"], result["tokens_are_estimate"]) == (700, True)
    ledger = ledger_of(run.project_id)
    assert (ledger.spent.cost_usd, ledger.holds) == (0.8, ())


@pytest.mark.parametrize("cut_off", [actions.cancel, lose_the_worker])
def test_an_attempt_that_is_cut_off_halfway_is_charged_what_it_had_reported(loop, repo, cut_off):
    claude(loop, apply=f"{replying('a', 10_000)}; {HANG}")
    run = loop.start(repo, add_change(repo, agent="claude-cli", budget={"maxCostUsd": 4, "maxTokens": 10**6}))
    working = loop.in_background()
    wait_for(lambda: Run.objects.get().tokens)

    cut_off(run_id=run.pk, actor="test")
    working.result()

    result = loop.result().json
    assert charge(result["attempts"][0]) == (0.03, True, None)
    assert (result["tokens"], result["tokens_are_estimate"]) == (10_000, False)


@pytest.mark.parametrize(
    ("budget", "words"),
    [
        ({"maxTokens": 200_000}, "the change has spent 200,000 tokens"),
        ({"maxStageCostUsd": 1}, "the stage has spent $1.00"),
    ],
)
@pytest.mark.slow
def test_attempts_that_time_out_in_silence_reach_the_ceiling(loop, repo, budget, words):
    loop.actor(provider="acme", apply=HANG)
    add_change(repo, maxStageAttempts=9, budget=budget, timeout={"maxStageSeconds": 1})

    ran = loop.run(repo)

    assert len(ran.attempts) == 4 and words in ran.json["reason"]


def test_a_streaming_agent_passes_a_changes_ceiling_by_one_reply(loop, repo):
    first, second = (replying(name, 200_000) for name in "ab")  # $0.60 each
    actor = claude(loop, apply=f"{first}; {held(f'{second}; {HANG}')}")
    run = loop.start(repo, add_change(repo, agent="claude-cli", maxStageAttempts=3, budget={"maxCostUsd": 1}))
    working = loop.in_background()
    wait_for(lambda: Run.objects.get().tokens)

    release(actor, run.pk)
    working.result()

    ran = loop.result()
    assert (len(ran.attempts), ran.json["cost_usd"]) == (1, pytest.approx(1.2))
    assert loop.audit()[-1]["kind"] == "run-over-budget"


@pytest.mark.parametrize("is_daily", [True, False])
@pytest.mark.slow
def test_a_paid_agent_that_reports_nothing_needs_a_price_for_another_turn(loop, repo, is_daily):
    actor = loop.actor(provider="acme", apply=WORK)
    if is_daily:
        set_daily(repo, usd=5)
    for name in ("fix", "next"):
        add_change(repo, name, budget={} if is_daily else {"maxCostUsd": 5})

    first = loop.run(repo)

    assert "actor reports no cost" in first.err
    assert (first.code, first.json["cost_usd"], first.json["has_unknown_cost"]) == (1, None, True)
    assert "usd_per_attempt" in first.json["reason"] and actor.prompts("verify") == []
    assert loop.run(repo, "next").attempts == []

    loop.actor(provider="acme", apply=WORK, settings={"usd_per_attempt": 0.3})
    again = loop.act("retry_run")

    assert (again.code, charge(again.json["attempts"][1])) == (0, (0.3, True, None))


def test_with_no_dollar_ceiling_an_agent_that_reports_nothing_goes_on(loop, repo):
    loop.actor(provider="acme", apply=WORK)
    add_change(repo, budget={"maxTokens": 1000})

    ran = loop.run(repo)

    assert (ran.code, ran.json["cost_usd"], ran.json["has_unknown_cost"]) == (0, None, True)


def test_a_reported_cost_beats_the_price_in_the_entry(loop, repo):
    loop.actor(provider="acme", apply=f"{WORK}; {costing(0.1)}", settings={"usd_per_attempt": 2})
    add_change(repo)

    assert list(map(charge, loop.run(repo).json["attempts"])) == [(0.1, False, None), (2, True, None)]


def test_a_subscriptions_cost_is_apart_from_what_is_billed_and_a_ceiling_counts_it(loop, repo):
    set_daily(repo, usd=1)
    claude(loop, {"env": {"CLAUDE_CODE_OAUTH_TOKEN": "made-up"}}, apply=f"{WORK}; {costing(1)}")
    add_change(repo, agent="claude-cli")

    result = loop.run(repo).json

    assert (result["cost_usd"], result["notional_usd"], result["attempts"][0]["notional_usd"]) == (1, 1, 1)
    assert "today the project has spent $1.00" in result["reason"]
    assert ledger_of(Attempt.objects.first().run.project_id).spent.billed_usd == 0
