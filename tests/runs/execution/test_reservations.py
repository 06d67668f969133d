"""Runs that share a daily ceiling. Each `working` run has a thread, as it would have a worker's."""

from datetime import timedelta

import pytest
from django.utils import timezone

from supervision.models import Attempt, Run
from supervision.runs import actions
from supervision.runs.ledgers import ledger_of, midnight_of
from supervision.runs.reservations import runs_left_waiting
from tests.support.money import HANG, WORK, claude, costing, held, release, replying, set_daily
from tests.support.rows import make_attempt, make_run
from tests.support.zqk import add_change, wait_for


def has_cost(repo, dollars=None, tokens=None, agent="actor", **fields):
    """Gives the agent a finished turn at each stage yesterday, in a run whose id is out of the way."""
    project = actions.add_project(path=repo, actor="test")
    run = make_run(project=project, state="completed", id=1000 + Run.objects.count())
    for stage in ("apply", "verify"):
        turn = {"agent": agent, "cost_usd": dollars, "input_tokens": tokens, "agent_finished": True}
        make_attempt(run, stage, prompt="", started_at=timezone.now() - timedelta(days=1), **turn | fields)


def working(loop, repo, actor, name):
    """Starts a run, and returns its id once its agent is held."""
    run = loop.start(repo, add_change(repo, name, agent=actor.folder.name))
    loop.in_background(skip_waits=False)
    wait_for(lambda: str(run.pk) in actor.note("held").split())
    return run.pk


def offered(loop, repo, name, agent="actor", **harness):
    """Starts a run, and returns it once it can go no further."""
    run = loop.start(repo, add_change(repo, name, agent=agent, **harness))
    loop.work_on(run.pk)
    return Run.objects.get(pk=run.pk)


def ending(loop, run_id):
    def has_ended():
        loop.work_on(run_id)
        return not Run.objects.get(pk=run_id).is_live

    wait_for(has_ended)
    return loop.result(run_id).json


@pytest.mark.parametrize("ceiling", [{"usd": 100}, {"tokens": 10**9}])
@pytest.mark.slow
def test_while_the_cost_is_unknown_attempts_go_one_at_a_time_and_hold_no_worker(loop, repo, ceiling):
    set_daily(repo, **ceiling)
    actor = loop.actor(provider="acme", apply=held(f"{WORK}; {costing(1, 100)}"), verify=costing(0.1, 10))
    first = working(loop, repo, actor, "first")

    second = offered(loop, repo, "second")

    assert (second.state, second.worker, actor.prompts(change="second")) == ("waiting", "", [])
    assert f"Waiting for run {first}" in second.reason and "one at a time" in second.reason
    assert runs_left_waiting([second.pk]) == {second.pk}
    release(actor, first, second.pk)
    assert [ending(loop, run)["outcome"] for run in (first, second.pk)] == ["completed"] * 2


@pytest.mark.parametrize(("ceiling", "amount"), [({"usd": 2.5}, "$1.00"), ({"tokens": 250}, "100 tokens")])
@pytest.mark.slow
def test_attempts_run_at_once_while_what_is_left_covers_them_all(loop, repo, ceiling, amount):
    set_daily(repo, **ceiling)
    has_cost(repo, 1, 100)
    actor = loop.actor(provider="acme", apply=held(f"{WORK}; {costing(1, 100)}"))
    first = working(loop, repo, actor, "first")
    working(loop, repo, actor, "second")

    third = offered(loop, repo, "third")

    assert third.state == "waiting" and f"likely to use {amount}" in third.reason
    reserved = ledger_of(third.project_id).reserved
    assert (reserved.cost_usd, reserved.tokens) == (2, 200)
    assert loop.result(first).json["attempts"][0]["reserved_usd"] == 1
    assert runs_left_waiting([third.pk]) == {third.pk}
    set_daily(repo, usd=3, tokens=300)
    assert runs_left_waiting([third.pk]) == set()


def test_what_another_model_or_an_unfinished_turn_cost_says_nothing(loop, repo):
    set_daily(repo, usd=100)
    has_cost(repo, 0.01, options={"model": "small"})
    has_cost(repo, 0.01, agent_finished=False)
    actor = loop.actor(provider="acme", apply=held(WORK))
    working(loop, repo, actor, "first")

    assert "one at a time" in offered(loop, repo, "second").reason


@pytest.mark.slow
def test_a_free_agent_does_not_wait_for_dollars(loop, repo):
    set_daily(repo, usd=1)
    working(loop, repo, loop.actor(provider="acme", apply=held(WORK)), "first")
    loop.actor("free", apply=WORK)

    assert offered(loop, repo, "second", agent="free").state == "completed"


@pytest.mark.slow
def test_later_runs_stand_back_for_one_that_must_go_alone(loop, repo):
    set_daily(repo, usd=100)
    has_cost(repo, 1)
    working(loop, repo, loop.actor(provider="acme", apply=held(WORK)), "first")
    loop.actor("new", provider="acme", apply=WORK)
    second = offered(loop, repo, "second", agent="new")

    third = offered(loop, repo, "third")

    assert f"Waiting behind run {second.pk}" in third.reason
    assert runs_left_waiting([second.pk, third.pk]) == {second.pk, third.pk}


def test_a_program_that_takes_a_limit_is_told_what_others_have_not_reserved(loop, repo):
    set_daily(repo, usd=10)
    has_cost(repo, 3, agent="claude-cli")
    actor = claude(loop, apply='echo "$@" > $NOTES/flags.$ZQK_RUN_ID; ' + held(WORK))

    runs = [working(loop, repo, actor, name) for name in ("first", "second")]

    caps = [actor.note(f"flags.{run}").partition("--max-budget-usd ")[2].split()[0] for run in runs]
    assert list(map(float, caps)) == [10, 7]


@pytest.mark.slow
def test_a_streaming_agent_is_stopped_before_it_spends_what_a_later_attempt_reserved(loop, repo):
    set_daily(repo, usd=2)
    has_cost(repo, 1, agent="claude-cli")
    replies = "; ".join(replying(name, 200_000) for name in "ab")  # $0.60 each
    actor = claude(loop, apply=held(f"{replies}; {HANG}"))
    first = working(loop, repo, actor, "first")
    working(loop, repo, actor, "second")

    release(actor, first)

    [attempt] = ending(loop, first)["attempts"]
    assert attempt["cost_usd"] == pytest.approx(1.2)  # It was told $2, before the second had started.
    assert "the rest of the daily ceiling of $2.00 was spent or reserved" in attempt["evidence"]


@pytest.mark.slow
def test_an_agent_that_reports_late_keeps_its_finished_work_though_it_overran(loop, repo):
    set_daily(repo, usd=1)
    claude(loop, apply=f"{WORK}; {costing(1.5)}; sleep 0.6")
    add_change(repo, agent="claude-cli")

    ran = loop.run(repo)

    assert ran.attempts == [("apply", "claude-cli", "completed")]
    assert ran.json["reason"].startswith("Stopped before verify: the daily ceiling")


@pytest.mark.slow
def test_a_reservation_whose_worker_is_gone_keeps_no_one_waiting_and_counts_as_spent(loop, repo):
    set_daily(repo, usd=4)
    project = actions.add_project(path=repo, actor="test")
    lost = make_run(project=project, state="running", host="gone", lease_until=timezone.now(), id=1000)
    make_attempt(lost, outcome="running", cost_report="reserved", reserved_usd=1, reserved_a_guess=True)
    loop.actor(provider="acme", apply=f"{WORK}; {costing(3)}")

    assert "today the project has spent $4.00" in offered(loop, repo, "fix").reason


@pytest.mark.slow
def test_an_attempt_that_runs_past_midnight_stays_with_the_day_on_which_it_began(loop, repo):
    set_daily(repo, usd=1)
    actor = loop.actor(provider="acme", apply=held(f"{WORK}; {costing(5)}"), verify=costing(0.25))
    run = working(loop, repo, actor, "first")
    project_id = Run.objects.get(pk=run).project_id
    yesterday = timezone.localdate()

    loop.advance(midnight_of(yesterday + timedelta(days=1)) - timezone.now() + timedelta(seconds=1))
    assert ledger_of(project_id).holds == ()
    release(actor, run)

    assert ending(loop, run)["outcome"] == "completed"
    assert (ledger_of(project_id, yesterday).spent.cost_usd, ledger_of(project_id).spent.cost_usd) == (
        5,
        0.25,
    )
    assert not Attempt.objects.filter(cost_report="reserved").exists()
