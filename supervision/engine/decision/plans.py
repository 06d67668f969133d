"""A remedy returns a plan, which is put into words here as a ruling."""

from dataclasses import dataclass, replace

from supervision.engine.causes import Cause
from supervision.engine.decision.fallbacks import setting_to_allow
from supervision.engine.decision.inputs import Failure, Situation
from supervision.engine.decision.outcome import Action, Candidate, Ruling
from supervision.engine.durations import format_duration


@dataclass(frozen=True)
class Plan:
    rule: str
    agent: str | None = None  # who goes next; None to stop
    because: str = ""  # a clause for the reason
    setting: str = ""
    candidates: tuple[Candidate, ...] = ()
    pick: str | None = None  # where the walk along the fallbacks ended, even if a limit then stopped it
    wait_seconds: float = 0
    spends_attempt: bool = True
    fresh_conversation: bool = False
    offer: str | None = None

    def stopped(self, rule: str, because: str, setting: str) -> "Plan":
        return Plan(rule, None, because, setting, self.candidates, self.pick, offer=self.agent)


def explain_plan(plan: Plan, failure: Failure, situation: Situation) -> Ruling:
    action = _action(plan, failure)
    passed_over = _passed_over(plan)
    goes_on = action is not Action.NONE
    return Ruling(
        action=action,
        stage=failure.stage,
        cause=failure.cause,
        from_agent=failure.agent,
        rule=plan.rule,
        reason=" ".join(
            [
                _describe_failure(failure),
                *map(_describe_passed_over, passed_over),
                _describe_step(plan, failure),
            ]
        ),
        agent=plan.agent,
        passed_over=passed_over,
        candidates=tuple(
            replace(each, taken=each.agent == plan.agent and action is Action.MOVE)
            for each in plan.candidates
        ),
        setting=plan.setting or setting_to_allow(passed_over, situation) or _missing_fallback(plan, failure),
        wait_seconds=plan.wait_seconds,
        spends_attempt=goes_on and plan.spends_attempt,
        fresh_conversation=plan.fresh_conversation,
        resume=action is Action.REPEAT and _was_cut_off(failure),
        offer=plan.offer,
    )


def as_advice(would: Ruling, failure: Failure, situation: Situation) -> Ruling:
    """Nothing starts; the reason says what `act` would have done."""
    opening = _describe_failure(failure)
    rest = would.reason.removeprefix(opening).strip()
    acts = would.action is not Action.NONE
    return replace(
        explain_plan(Plan("advise"), failure, situation),
        reason=f"{opening} The supervisor only advises, so nothing starts. Under act: {rest}",
        candidates=tuple(replace(each, taken=False) for each in would.candidates),
        setting='Set supervisor.mode to "act" to have this done unattended.' if acts else would.setting,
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


def _describe_failure(failure: Failure) -> str:
    what = failure.what_happened or failure.cause.phrase
    skipped = ", as an earlier attempt found, so it was not started" if failure.skipping else ""
    thrashing = f", and is thrashing: {failure.thrashing.rstrip('.')}" if failure.thrashing else ""
    return f"{failure.stage}: {failure.agent} {what} ({failure.cause}){skipped}{thrashing}."


def _describe_passed_over(candidate: Candidate) -> str:
    return f"Passed over {candidate.agent} ({candidate.rule}: {candidate.why})."


def _describe_step(plan: Plan, failure: Failure) -> str:
    wait = f" in {format_duration(plan.wait_seconds)}" if plan.wait_seconds else ""
    step = {
        Action.REPEAT: f"Repeat on {plan.agent}{wait}",
        Action.MOVE: f"Move to {plan.agent}{wait}",
        Action.NONE: "No repeat or move",
    }[_action(plan, failure)]
    return f"{step}: {plan.because.rstrip('.')}." if plan.because else f"{step}."


def _missing_fallback(plan: Plan, failure: Failure) -> str:
    return f"Add an agent to supervisor.fallback.{failure.stage}." if plan.rule == "no-fallback" else ""
