"""A remedy returns a plan, which is put into words here as a ruling."""

from dataclasses import dataclass, replace

from supervision.engine.causes import Cause
from supervision.engine.decision.fallbacks import setting_to_allow
from supervision.engine.decision.inputs import Failure, Situation
from supervision.engine.decision.ruling import Action, Candidate, Ruling
from supervision.engine.durations import format_duration


@dataclass(frozen=True)
class Plan:
    rule: str
    agent: str | None = None  # who goes next; None to stop
    because: str = ""  # a clause for the reason
    advice: str = ""  # After a stop, this sentence tells a person what to do.
    setting: str = ""
    candidates: tuple[Candidate, ...] = ()
    pick: str | None = None  # where the walk along the fallbacks ended, even if a limit then stopped it
    wait_seconds: float = 0
    spends_attempt: bool = True
    fresh_conversation: bool = False
    offer: str | None = None

    def stopped(self, rule: str, *, because: str, advice: str, setting: str) -> "Plan":
        return Plan(rule, None, because, advice, setting, self.candidates, self.pick, offer=self.agent)


def explain_plan(plan: Plan, failure: Failure, situation: Situation) -> Ruling:
    action = _action(plan, failure)
    passed_over = _passed_over(plan)
    verbs = {Action.REPEAT: "Retrying with", Action.MOVE: "Switching to", Action.NONE: "Stopped"}
    return Ruling(
        action=action,
        stage=failure.stage,
        cause=failure.cause,
        from_agent=failure.agent,
        rule=plan.rule,
        reason=_reason(plan, failure, _describe_step(verbs[action], plan), plan.advice),
        agent=plan.agent,
        passed_over=passed_over,
        candidates=tuple(
            replace(each, taken=each.agent == plan.agent and action is Action.MOVE)
            for each in plan.candidates
        ),
        setting=plan.setting or setting_to_allow(passed_over, situation) or _missing_fallback(plan, failure),
        wait_seconds=plan.wait_seconds,
        spends_attempt=action is not Action.NONE and plan.spends_attempt,
        fresh_conversation=plan.fresh_conversation,
        resume=action is Action.REPEAT and _was_cut_off(failure),
        offer=plan.offer,
    )


def explain_as_advice(plan: Plan, failure: Failure, situation: Situation) -> Ruling:
    """Nothing starts, and the reason suggests the plan. One that stops anyway keeps its own reason."""
    would = explain_plan(plan, failure, situation)
    reason, setting = would.reason, would.setting
    if would.action is not Action.NONE:
        verb = "retry with" if would.action is Action.REPEAT else "switch to"
        stop = 'Stopped for you to decide, since supervisor.mode is "advise" and not "act".'
        reason = _reason(plan, failure, stop, _describe_step(f"You could {verb}", plan))
        setting = 'Set supervisor.mode to "act" to have ZQK do this without asking.'
    return replace(
        explain_plan(Plan("advise"), failure, situation),
        reason=reason,
        candidates=tuple(replace(each, taken=False) for each in would.candidates),
        setting=setting,
        would=would,
        offer=would.agent or would.offer,
    )


def _action(plan: Plan, failure: Failure) -> Action:
    if plan.agent is None:
        return Action.NONE
    return Action.REPEAT if plan.agent == failure.agent else Action.MOVE


def _was_cut_off(failure: Failure) -> bool:
    """Says whether the provider ended a conversation that was otherwise sound."""
    causes = (Cause.RATE_LIMITED, Cause.SERVER_ERROR, Cause.QUOTA, Cause.NETWORK)
    return failure.cause in causes and not failure.of_work and not failure.skipping


def _passed_over(plan: Plan) -> tuple[Candidate, ...]:
    agents = [each.agent for each in plan.candidates]
    return plan.candidates[: agents.index(plan.pick)] if plan.pick in agents else plan.candidates


def _reason(plan: Plan, failure: Failure, *outcome: str) -> str:
    """Says what happened, which fallbacks can't help, and then what follows."""
    skipped = [f"Skipped the fallback {each.agent}: {each.why}." for each in _passed_over(plan)]
    return " ".join(filter(None, [_describe_failure(failure), *skipped, *outcome]))


def _describe_failure(failure: Failure) -> str:
    what = failure.what_happened or failure.cause.phrase
    if failure.cause not in what:  # The manual and the audit trail's search know a cause by this name.
        what += f" ({failure.cause})"
    if failure.skipping:
        what += ", as an earlier attempt found, so it was not started"
    if failure.thrashing:
        what += f", and is making no progress: {failure.thrashing.rstrip('.')}"
    return f"{failure.stage}: {failure.agent} {what}."


def _describe_step(verb: str, plan: Plan) -> str:
    wait = f"in {format_duration(plan.wait_seconds)}" if plan.wait_seconds else ""
    step = " ".join(filter(None, [verb, plan.agent, wait]))
    return f"{step}: {plan.because.rstrip('.')}." if plan.because else f"{step}."


def _missing_fallback(plan: Plan, failure: Failure) -> str:
    return f"Add an agent to supervisor.fallback.{failure.stage}." if plan.rule == "no-fallback" else ""
