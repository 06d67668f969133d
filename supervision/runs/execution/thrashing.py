"""Noticing that a stage is going in circles, and choosing the attempt to go back to."""

from dataclasses import replace

from supervision.engine.anchors import Anchor
from supervision.engine.thrashing import Tried, best_attempt, thrashing_reason
from supervision.models import Attempt, GateResult
from supervision.models.gates import as_anchors
from supervision.runs.execution import red_base
from supervision.runs.execution.context import RunContext
from supervision.runs.execution.outcomes import Failed


def with_thrashing(context: RunContext, attempt: Attempt, outcome: Failed) -> Failed:
    """Adds the reason and the best attempt to the outcome, where the stage is going in circles."""
    attempts = attempt.stage.attempts.defer("prompt", "diff")
    since = attempts.filter(outcome=Attempt.Outcome.COMPLETED).values_list("pk", flat=True).last() or 0
    unbroken = _since_last_outside_edit([*attempts.filter(pk__gt=since, pk__lt=attempt.pk), attempt])
    gated = [each for each in unbroken if each.code_id]
    history = [_tried(context, each) for each in gated]
    reason = thrashing_reason(history)
    if reason is None:
        return outcome
    outcome = replace(outcome, failure=replace(outcome.failure, thrashing=reason))
    best = gated[history.index(best_attempt(history))]
    if best.code_id == attempt.code_id:
        return outcome
    pause = None
    if red_base.made_progress(best):
        pause = red_base.pause_for(list(_verdicts(best).values()))
    return replace(outcome, best=best, pause=pause)


def _since_last_outside_edit(attempts: list[Attempt]) -> list[Attempt]:
    """To go back past a person's edit, or past an update from the target, would undo it."""
    unbroken: list[Attempt] = []
    for attempt in attempts:
        if not any(attempt.tree_before in (earlier.tree, earlier.tree_before) for earlier in unbroken):
            unbroken = []
        unbroken.append(attempt)
    return unbroken


def _verdicts(attempt: Attempt) -> dict[str, GateResult]:
    """The clean checkout's verdict on a gate comes after the worktree's, and replaces it."""
    decisive = attempt.gate_results.filter(decisive=True).defer("compressed_log", "record")
    return {result.name: result for result in decisive}


def _tried(context: RunContext, attempt: Attempt) -> Tried:
    results = _verdicts(attempt).values()
    failures = {result.name: as_anchors(result.anchors) for result in results if not result.passed}
    gates_not_run = max(len(context.settings.gates) - len(results), 0)
    found = attempt.proof or {}
    if found.get("unmet"):
        failures["named tests"] = tuple(Anchor(test=sentence) for sentence in found["unmet"])
    if found.get("reasons"):
        gates_not_run = len(context.settings.gates) + 1  # Suspect work is never the best to go back to.
    return Tried(
        number=attempt.number,
        agent=attempt.agent,
        tree=attempt.code_id,
        failures=failures,
        gates_not_run=gates_not_run,
        narrowed=any(result.kind == GateResult.Kind.NARROWED for result in results),
    )
