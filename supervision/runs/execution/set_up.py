"""Measuring a run's base, and stopping before an agent is paid where its tests can't even be collected."""

from django.db.models import Max

from supervision.models import Attempt, GateResult, Run
from supervision.runs import states
from supervision.runs.execution import gates
from supervision.runs.execution.context import RunContext
from supervision.workspace.config.detect import detect
from supervision.workspace.gates.missing import FailedGate, what_is_missing


def measure_base(context: RunContext) -> None:
    """Learns how the gates fare before the change. It may pause the run."""
    if context.run.attempts.exclude(outcome=Attempt.Outcome.PENDING).exists():
        gates.baselines(context)
        return
    newest_before = GateResult.objects.aggregate(newest=Max("pk"))["newest"] or 0
    uncollected = _uncollected(gates.baselines(context))
    if any(result.pk <= newest_before for result in uncollected):
        # Such a failure may be the machine's, and someone may have installed what it lacked since.
        uncollected = _uncollected(gates.baselines(context, fresh=True))
    if Run.Need.SET_UP in context.run.waived:
        return
    for result in uncollected:
        if reason := _reason(context, result):
            with context.fenced() as run:
                states.pause(run, Run.Need.SET_UP, reason)
            return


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
