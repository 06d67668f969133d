"""No policy, history or cause gives a forbidden move, a move back, or an attempt past a limit."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from supervision.engine.causes import Cause
from supervision.engine.decision import (
    MAX_INTERRUPTIONS,
    MAX_WAIT_SECONDS,
    Failure,
    History,
    Outage,
    Situation,
    decide,
)
from supervision.engine.harness import Harness
from supervision.engine.profiles import BUILT_IN_PROFILES
from supervision.engine.stages import StageName

NOW = datetime(2026, 3, 1, tzinfo=UTC)
PROVIDERS = {
    "claude-cli": "anthropic",
    "claude-cli-acp": "anthropic",
    "codex-cli": "openai",
    "local-llm": "local",
    "local-llm-acp": "local",
    "since-removed": None,
}

agents = st.sampled_from(list(PROVIDERS))
causes = st.sampled_from(Cause)
seldom = st.sampled_from([False, False, False, True])
moments = st.none() | st.integers(-60, 200_000).map(lambda seconds: NOW + timedelta(seconds=seconds))
supervisors = st.fixed_dictionaries(
    {
        "mode": st.sampled_from(["act", "act", "act", "advise", "off"]),
        "fallback": st.fixed_dictionaries({"apply": st.lists(agents, min_size=1, unique=True)}),
        "allowCostIncrease": st.booleans(),
        "allowProviderChange": st.booleans(),
    }
)
harnesses = st.fixed_dictionaries({"supervisor": supervisors, "maxStageAttempts": st.integers(1, 6)})
failures = st.builds(
    Failure,
    st.just(StageName.APPLY),
    agents,
    causes,
    retry_after_seconds=st.none() | st.floats(0, 200_000),
    resets_at=moments,
    of_work=seldom,
    thrashing=st.sampled_from(["", "the same tree"]),
    skipping=seldom,
)
histories = st.builds(
    History,
    st.integers(0, 5),
    st.lists(agents, max_size=3).map(tuple),
    st.integers(0, 1),
    st.lists(st.tuples(agents, causes), max_size=4).map(tuple),
    st.integers(0, 4),
    st.floats(0, 90),
)
situations = st.builds(
    Situation,
    harnesses.map(Harness.from_merged),
    st.just(BUILT_IN_PROFILES),
    st.just(NOW),
    histories,
    down=st.dictionaries(agents, st.builds(Outage, causes, moments), max_size=2),
    missing=st.sets(agents, max_size=2),
    wait_for_network=st.none() | st.just(60.0),
    spent_ceiling=seldom.map(lambda spent: "the budget is spent" * spent),
    jitter=st.floats(0, 1),
)


def assert_allowed(agent, failure, situation):
    policy = situation.harness.raw["supervisor"]
    assert agent in policy["fallback"]["apply"]
    assert agent not in situation.history.tried
    assert agent not in situation.missing
    assert PROVIDERS[agent] is not None
    assert policy["allowProviderChange"] or PROVIDERS[agent] == PROVIDERS[failure.agent]
    assert policy["allowCostIncrease"] or PROVIDERS[agent] == "local"


def assert_within_limits(decision, failure, situation):
    history = situation.history
    assert not situation.spent_ceiling
    assert 0 <= decision.wait_seconds <= MAX_WAIT_SECONDS
    if decision.spends_attempt or (
        failure.skipping and failure.cause not in (Cause.INTERRUPTED, Cause.NETWORK)
    ):
        assert history.attempts_spent < situation.harness.raw["maxStageAttempts"] + history.extra_attempts
    elif failure.cause is Cause.INTERRUPTED and not failure.of_work:
        assert history.interruptions < MAX_INTERRUPTIONS
    elif not failure.skipping:
        assert history.network_failing_seconds < situation.wait_for_network


@settings(max_examples=400)
@given(failures, situations)
@pytest.mark.slow
def test_no_decision_breaks_a_rule(first, situation):
    for cause in Cause:
        failure = replace(first, cause=cause)
        decision = decide(failure, situation)
        for agent in {decision.agent, decision.offer} - {None, failure.agent}:
            assert_allowed(agent, failure, situation)
        if decision.action == "none":
            assert decision.agent is None
            continue
        assert_within_limits(decision, failure, situation)
        assert (decision.action == "repeat") == (decision.agent == failure.agent)
        if situation.harness.policy.mode != "act":
            assert decision.action == "repeat"
            assert failure.of_work or cause in (Cause.GATE_FAILED, Cause.INTERRUPTED)


@settings(max_examples=100)
@given(situations, agents, st.lists(causes, min_size=1, max_size=5))
def test_a_stage_that_always_fails_comes_to_an_end(situation, agent, cycle):
    history, seen = History(), [agent]
    for step in range(100):
        cause = cycle[step % len(cycle)]
        decision = decide(Failure(StageName.APPLY, agent, cause), replace(situation, history=history))
        if decision.agent is None:
            break
        history = History(
            history.attempts_spent + decision.spends_attempt,
            (*history.tried, agent),
            earlier=(*history.earlier, (agent, cause)),
            interruptions=history.interruptions + (cause is Cause.INTERRUPTED),
            network_failing_seconds=history.network_failing_seconds + decision.wait_seconds,
        )
        seen += [decision.agent] * (decision.action == "move")
        agent = decision.agent
    assert decision.action == "none"
    assert history.attempts_spent <= situation.harness.max_attempts
    assert len(seen) == len(set(seen))
