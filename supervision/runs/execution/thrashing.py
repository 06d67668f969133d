"""Holding a failed attempt against the stage's earlier ones."""

from dataclasses import replace

from supervision.engine.thrashing import Tried, best_attempt, thrashing_reason
from supervision.models import Attempt, GateResult
from supervision.models.gates import as_anchors
from supervision.runs.execution.job import Job
from supervision.runs.execution.verdicts import Failed


def with_thrashing(job: Job, attempt: Attempt, verdict: Failed) -> Failed:
    """The verdict, with the reason and the best attempt added where the stage is going in circles."""
    attempts = attempt.stage.attempts.defer("prompt", "diff")
    since = attempts.filter(outcome=Attempt.Outcome.COMPLETED).values_list("pk", flat=True).last() or 0
    gated = [*attempts.filter(pk__gt=since, pk__lt=attempt.pk).exclude(code_id=""), attempt]
    history = [_tried(job, each) for each in gated]
    reason = thrashing_reason(history)
    if reason is None:
        return verdict
    best = gated[history.index(best_attempt(history))]
    is_another_tree = best.code_id != attempt.code_id
    return replace(
        verdict, failure=replace(verdict.failure, thrashing=reason), best=best if is_another_tree else None
    )


def _tried(job: Job, attempt: Attempt) -> Tried:
    decisive = attempt.gate_results.filter(decisive=True)
    results = list(decisive.only("attempt_id", "name", "kind", "passed", "anchors"))
    return Tried(
        number=attempt.number,
        agent=attempt.agent,
        tree=attempt.code_id,
        failures={result.name: as_anchors(result.anchors) for result in results if not result.passed},
        gates_not_run=max(len(job.settings.gates) - len(results), 0),
        narrowed=any(result.kind == GateResult.Kind.NARROWED for result in results),
    )
