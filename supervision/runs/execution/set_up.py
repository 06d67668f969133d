"""Measuring a run's base, and stopping before an agent is paid where its gates lack something."""

from itertools import chain

from django.db.models import Max

from supervision.engine.causes import Cause
from supervision.models import Attempt, GateResult, Run
from supervision.runs import states
from supervision.runs.execution import gates
from supervision.runs.execution.context import RunContext
from supervision.runs.execution.outcomes import Failed, NeedsPerson, failure_of
from supervision.workspace.config.detect import detect
from supervision.workspace.gates.missing import FailedGate, what_is_missing

_WAYS_ON = "Then retry. Or approve, to have the agent do without it."


def measure_base(context: RunContext) -> None:
    """Learns how the gates fare before the change. It may pause the run."""
    if context.run.attempts.exclude(outcome=Attempt.Outcome.PENDING).exists():
        gates.baselines(context)
        return
    newest_before = GateResult.objects.aggregate(newest=Max("pk"))["newest"] or 0
    on_base = gates.baselines(context)
    if any(result.pk <= newest_before for result in [*_uncollected(on_base), *_refused(context, on_base)]):
        # Such a failure may be the machine's, and someone may have installed what it lacked since.
        on_base = gates.baselines(context, fresh=True)
    if Run.Need.SET_UP in context.run.waived:
        return
    refusals = (
        f"The gate {result.name} fails on the base, so no agent was started. {result.refusal} {_WAYS_ON}"
        for result in _refused(context, on_base)
    )
    reasons = chain(refusals, (_reason(context, result) for result in _uncollected(on_base)))
    if reason := next(filter(None, reasons), None):
        with context.fenced() as run:
            states.pause(run, Run.Need.SET_UP, reason)


def refused_attempt(context: RunContext, attempt: Attempt, results: list[GateResult]) -> Failed | None:
    """Where a gate failed for what the sandbox refused, a person says whether to allow that."""
    refused = next((result for result in results if result.refusal and not result.passed), None)
    if refused is None or Run.Need.SET_UP in context.run.waived:
        return None
    failure = failure_of(attempt, Cause.BLOCKED, what_happened=f"was blocked at the gate {refused.name}")
    reason = f"The gate {refused.name} failed, and no attempt was spent. {refused.refusal} {_WAYS_ON}"
    pause = NeedsPerson(Run.Need.SET_UP, reason)
    return Failed(failure, refused.refusal, pause=pause, pauses_at_once=True, was_refused=True)


def _refused(context: RunContext, on_base: dict[str, GateResult]) -> list[GateResult]:
    """A gate that excuses its known failures can still judge the work by its other tests."""
    excusing = {gate.name for gate in context.settings.gates if gate.known_failures == "allow"}
    return [
        result
        for name, result in on_base.items()
        if result.refusal and not (name in excusing and any(each.test for each in result.failures))
    ]


def _uncollected(on_base: dict[str, GateResult]) -> list[GateResult]:
    failed = [result for result in on_base.values() if not result.passed and not result.timed_out]
    return [
        result for result in failed if _failure(result).is_uncollected and _failure(result).lacks_something
    ]


def _failure(result: GateResult) -> FailedGate:
    return FailedGate(gates.record_of(result), result.failures, result.log_tail)


def _reason(context: RunContext, result: GateResult) -> str:
    run = context.run
    plan = context.change_files()
    missing = what_is_missing(
        context.worktree.repository,
        run.base_commit,
        context.settings,
        _failure(result),
        plan=f"{plan.proposal}\n{plan.design}\n{plan.tasks_text}",
    )
    if not missing:
        return ""
    then = "Then commit, and start the change again." if missing.siblings else "Then retry."
    return (
        f"The gate {result.name} can't collect its tests on a clean checkout of the base, so no agent was "
        f"started. {missing.advice(context.settings, detect(run.project.root).setup)} {then} "
        "If this change is to supply what is missing, approve."
    )
