"""This is the decision table. It is rules, not a model, so every decision is free and explainable."""

from collections.abc import Callable
from dataclasses import replace

from supervision.engine.causes import Cause
from supervision.engine.decision.fallbacks import evaluate_fallbacks, seconds_until_back
from supervision.engine.decision.inputs import Failure, Situation
from supervision.engine.decision.outcome import Ruling
from supervision.engine.decision.plans import Plan, as_advice, explain_plan
from supervision.engine.decision.waits import MAX_WAIT_SECONDS, backoff, stated_wait
from supervision.engine.durations import format_duration
from supervision.engine.harness import Mode
from supervision.engine.harness.values import MIN_ATTEMPTS_TO_ACT
from supervision.engine.text import counted

MAX_INTERRUPTIONS = 3

Remedy = Callable[[Failure, Situation], Plan]


def decide(failure: Failure, situation: Situation) -> Ruling:
    """The cause picks a remedy, the limits may stop it, and the mode says whether it is carried out."""
    mode = situation.harness.policy.mode
    remedy = _remedy_for(failure)
    if mode is Mode.ACT and remedy is _send_back and _is_time_to_escalate(failure, situation):
        remedy = _escalate
    if mode is Mode.ACT or remedy in _IN_EVERY_MODE:
        return _apply_remedy(remedy, failure, situation)
    if mode is Mode.ADVISE:
        return as_advice(_apply_remedy(remedy, failure, _as_under_act(situation)), failure, situation)
    off = Plan("off", because="the supervisor is off", setting='Set supervisor.mode to "advise" or "act".')
    return explain_plan(off, failure, situation)


def _remedy_for(failure: Failure) -> Remedy:
    if failure.of_work or failure.cause is Cause.GATE_FAILED:
        return _move if failure.thrashing else _send_back
    return _REMEDIES[failure.cause]


def _apply_remedy(remedy: Remedy, failure: Failure, situation: Situation) -> Ruling:
    plan = _apply_limits(remedy(failure, situation), situation)
    if failure.skipping:
        plan = replace(plan, spends_attempt=False)
    return explain_plan(plan, failure, situation)


def _apply_limits(plan: Plan, situation: Situation) -> Plan:
    if plan.agent is None:
        return plan
    if situation.spent_ceiling:
        stop = plan.stopped("ceiling", situation.spent_ceiling, "Raise the ceiling that was reached.")
        return replace(stop, offer=None)  # one more attempt would meet the same ceiling
    if plan.spends_attempt and not situation.has_attempt_left:
        because = f"no attempt is left, of {counted(situation.attempts_allowed, 'attempt')} allowed"
        return plan.stopped("no-attempt-left", because, f"Raise maxStageAttempts to go on with {plan.agent}.")
    return plan


def _as_under_act(situation: Situation) -> Situation:
    """`act` is never valid with one attempt, so advice supposes the fewest that it is valid with."""
    attempts = max(situation.harness.max_attempts, MIN_ATTEMPTS_TO_ACT)
    return replace(situation, harness=replace(situation.harness, max_attempts=attempts))


def _send_back(failure: Failure, situation: Situation) -> Plan:
    return Plan("work-failed", failure.agent, "the work goes back with what went wrong")


def _is_time_to_escalate(failure: Failure, situation: Situation) -> bool:
    limit = situation.escalate_after
    failed_gates = situation.history.failed_gates + 1
    return failure.cause is Cause.GATE_FAILED and limit is not None and failed_gates >= limit


def _escalate(failure: Failure, situation: Situation) -> Plan:
    """The agent can still work, so the stage stays with it rather than stop or wait for a fallback."""
    candidates = evaluate_fallbacks(failure, situation)
    failed = counted(situation.history.failed_gates + 1, "time")
    why = f"{failure.agent} has failed the gates {failed}, and escalate_after is {situation.escalate_after}"
    if pick := next((each.agent for each in candidates if each.rule is None), None):
        return Plan("escalation", pick, why, candidates=candidates, pick=pick)
    lack = "no fallback is allowed" if candidates else f"{failure.stage} has no fallback"
    because = f"{why}, but {lack}, so the work goes back with what went wrong"
    return Plan("work-failed", failure.agent, because, candidates=candidates)


def _restart(failure: Failure, situation: Situation) -> Plan:
    if situation.history.interruptions >= MAX_INTERRUPTIONS:
        because = f"it has already been restarted {MAX_INTERRUPTIONS} times"
        return Plan("interrupted-too-often", because=because, offer=failure.agent)
    return Plan(
        "interrupted", failure.agent, "its worker stopped, so no attempt is spent", spends_attempt=False
    )


def _wait_and_repeat(failure: Failure, situation: Situation) -> Plan:
    wait = stated_wait(failure, situation)
    if wait is None:
        return Plan("backoff", failure.agent, "this usually passes", wait_seconds=backoff(failure, situation))
    if wait > MAX_WAIT_SECONDS:
        return _move_or_await_reset(failure, situation)
    return Plan("stated-wait", failure.agent, "that is the wait its provider stated", wait_seconds=wait)


def _move(failure: Failure, situation: Situation, own_reset: float | None = None) -> Plan:
    """Moves to the first fallback that no rule stops, or else to whoever is back soonest."""
    candidates = evaluate_fallbacks(failure, situation)
    if pick := next((each.agent for each in candidates if each.rule is None), None):
        return Plan("fallback", pick, candidates=candidates, pick=pick)
    waits = {} if own_reset is None else {failure.agent: own_reset}
    waits |= seconds_until_back(candidates, situation)
    because = "no fallback is allowed" if candidates else f"{failure.stage} has no fallback"
    if not waits:
        return Plan("no-fallback", because=because, candidates=candidates)
    agent = min(waits, key=waits.__getitem__)
    if waits[agent] > MAX_WAIT_SECONDS:
        because += (
            f", and {agent} is back only in {format_duration(waits[agent])},"
            f" past the {MAX_WAIT_SECONDS // 3600}-hour ceiling on waits"
        )
        return Plan("wait-too-long", because=because, candidates=candidates)
    pick = None if agent == failure.agent else agent
    because = "that is when it is back, and no other agent can start sooner"
    return Plan("await-reset", agent, because, candidates=candidates, pick=pick, wait_seconds=waits[agent])


def _move_or_await_reset(failure: Failure, situation: Situation) -> Plan:
    return _move(failure, situation, own_reset=stated_wait(failure, situation))


def _move_or_await_network(failure: Failure, situation: Situation) -> Plan:
    move = _move(failure, situation)
    max_wait = situation.wait_for_network
    if max_wait is None or (move.rule == "fallback" and situation.has_attempt_left):
        return move
    left = max_wait - situation.history.network_failing_seconds
    if left <= 0:
        spent = f"{move.because}, and wait_for_network ({format_duration(max_wait)}) has run out"
        return move if move.agent else replace(move, because=spent, setting="Raise wait_for_network.")
    # Time bounds these repeats. Were they to spend attempts, a long outage would end the run in seconds.
    return Plan(
        "await-network",
        failure.agent,
        f"wait_for_network allows {format_duration(left)} more, and no attempt is spent",
        candidates=move.candidates,
        pick=move.pick,
        wait_seconds=min(backoff(failure, situation), left),
        spends_attempt=False,
    )


def _start_afresh_then_move(failure: Failure, situation: Situation) -> Plan:
    if (failure.agent, failure.cause) in situation.history.earlier:
        return _move(failure, situation)
    because = "once, in a fresh conversation with a smaller prompt"
    return Plan("fresh-conversation", failure.agent, because, fresh_conversation=True)


def _leave_to_a_person(failure: Failure, situation: Situation) -> Plan:
    return Plan("unknown-cause", because="a cause is never guessed, so a person should look")


_REMEDIES: dict[Cause, Remedy] = {
    Cause.RATE_LIMITED: _wait_and_repeat,
    Cause.SERVER_ERROR: _wait_and_repeat,
    Cause.NOT_INSTALLED: _move,
    Cause.NOT_SIGNED_IN: _move,
    Cause.BLOCKED: _move,
    Cause.NETWORK: _move_or_await_network,
    Cause.QUOTA: _move_or_await_reset,
    Cause.CONTEXT_OVERFLOW: _start_afresh_then_move,
    Cause.STALLED: _start_afresh_then_move,
    Cause.INTERRUPTED: _restart,
    Cause.UNKNOWN: _leave_to_a_person,
}

_IN_EVERY_MODE = (_send_back, _restart)
