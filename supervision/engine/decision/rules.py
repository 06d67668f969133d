"""This is the decision table. It is rules, not a model, so every decision is free and explainable."""

from collections.abc import Callable
from dataclasses import replace

from supervision.engine.causes import Cause
from supervision.engine.decision.fallbacks import evaluate_fallbacks, seconds_until_back
from supervision.engine.decision.inputs import Failure, Situation
from supervision.engine.decision.plans import Plan, explain_as_advice, explain_plan
from supervision.engine.decision.ruling import Candidate, Ruling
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
        return explain_plan(_plan(remedy, failure, situation), failure, situation)
    if mode is Mode.ADVISE:
        return explain_as_advice(_plan(remedy, failure, _as_under_act(situation)), failure, situation)
    off = Plan(
        "off",
        because='supervisor.mode is "off", so ZQK does not recover by itself',
        advice="Fix the cause, then retry.",
        setting='Set supervisor.mode to "advise" or "act".',
    )
    return explain_plan(off, failure, situation)


def _remedy_for(failure: Failure) -> Remedy:
    if failure.of_work or failure.cause is Cause.GATE_FAILED:
        return _move if failure.thrashing else _send_back
    return _REMEDIES[failure.cause]


def _plan(remedy: Remedy, failure: Failure, situation: Situation) -> Plan:
    plan = _apply_limits(remedy(failure, situation), situation)
    return replace(plan, spends_attempt=False) if failure.skipping else plan


def _apply_limits(plan: Plan, situation: Situation) -> Plan:
    if plan.agent is None:
        return plan
    if situation.spent_ceiling:
        stop = plan.stopped(
            "ceiling",
            because=situation.spent_ceiling,
            advice="Raise that limit, then retry.",
            setting="Raise the limit that was reached.",
        )
        return replace(stop, offer=None)  # one more attempt would meet the same ceiling
    if plan.spends_attempt and not situation.has_attempt_left:
        allowed = situation.attempts_allowed
        return plan.stopped(
            "no-attempt-left",
            because="only 1 attempt is allowed" if allowed == 1 else f"all {allowed:,} attempts are used up",
            advice=f"Retry with {plan.agent}, or raise maxStageAttempts.",
            setting=f"Raise maxStageAttempts to go on with {plan.agent}.",
        )
    return plan


def _as_under_act(situation: Situation) -> Situation:
    """`act` is never valid with one attempt, so advice supposes the fewest that it is valid with."""
    attempts = max(situation.harness.max_attempts, MIN_ATTEMPTS_TO_ACT)
    return replace(situation, harness=replace(situation.harness, max_attempts=attempts))


def _send_back(failure: Failure, situation: Situation) -> Plan:
    return Plan("work-failed", failure.agent, "it will be told what went wrong")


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
    because = f"{why}, but {_no_fallback(failure, candidates)}"
    return Plan("work-failed", failure.agent, because, candidates=candidates)


def _no_fallback(failure: Failure, candidates: tuple[Candidate, ...]) -> str:
    return "no fallback agent can take over" if candidates else f"{failure.stage} has no fallback agent"


def _restart(failure: Failure, situation: Situation) -> Plan:
    if situation.history.interruptions >= MAX_INTERRUPTIONS:
        return Plan(
            "interrupted-too-often",
            because=f"it was restarted {MAX_INTERRUPTIONS} times, and each time the worker died",
            advice="Check the worker's log and the machine's memory, then retry.",
            offer=failure.agent,
        )
    return Plan(
        "interrupted", failure.agent, "the worker stopped, so this uses no attempt", spends_attempt=False
    )


def _wait_and_repeat(failure: Failure, situation: Situation) -> Plan:
    wait = stated_wait(failure, situation)
    if wait is None:
        wait = backoff(failure, situation)
        return Plan("backoff", failure.agent, "such errors are usually brief", wait_seconds=wait)
    if wait > MAX_WAIT_SECONDS:
        return _move_or_await_reset(failure, situation)
    return Plan("stated-wait", failure.agent, "its provider asked for that wait", wait_seconds=wait)


def _move(failure: Failure, situation: Situation, own_reset: float | None = None) -> Plan:
    """Moves to the first fallback that no rule stops, or else to whoever is back soonest."""
    candidates = evaluate_fallbacks(failure, situation)
    if pick := next((each.agent for each in candidates if each.rule is None), None):
        return Plan("fallback", pick, candidates=candidates, pick=pick)
    waits = {} if own_reset is None else {failure.agent: own_reset}
    waits |= seconds_until_back(candidates, situation)
    because = _no_fallback(failure, candidates)
    fallback = f"{'allow' if candidates else 'add'} a fallback"
    if not waits:
        retry = "Retry with a note on what to try" if failure.thrashing else "Fix the cause and retry"
        return Plan("no-fallback", because=because, advice=f"{retry}, or {fallback}.", candidates=candidates)
    agent = min(waits, key=waits.__getitem__)
    if waits[agent] > MAX_WAIT_SECONDS:
        because += (
            f", {agent} is unavailable for {format_duration(waits[agent])},"
            f" and ZQK waits {MAX_WAIT_SECONDS // 3600} hours at most"
        )
        advice = f"Retry when it is back, or {fallback}."
        return Plan("wait-too-long", because=because, advice=advice, candidates=candidates)
    pick = None if agent == failure.agent else agent
    because = "it is available again then, and no other agent can start sooner"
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
        f"ZQK waits up to {format_duration(left)} more for the network, and this uses no attempt",
        candidates=move.candidates,
        pick=move.pick,
        wait_seconds=min(backoff(failure, situation), left),
        spends_attempt=False,
    )


def _start_afresh_then_move(failure: Failure, situation: Situation) -> Plan:
    if (failure.agent, failure.cause) in situation.history.earlier:
        return _move(failure, situation)
    because = "it gets one fresh conversation, with a shorter prompt"
    return Plan("fresh-conversation", failure.agent, because, fresh_conversation=True)


def _leave_to_a_person(failure: Failure, situation: Situation) -> Plan:
    because = "ZQK does not retry an error that it can't identify"
    return Plan("unknown-cause", because=because, advice="Read the agent's output, then retry.")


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
