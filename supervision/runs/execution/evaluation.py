"""Judging an attempt's code by the gates, and what that leaves for the next attempt and for a reviewer."""

from dataclasses import replace

from supervision.engine import prompts
from supervision.engine.causes import Cause
from supervision.engine.hypotheses import Hypothesis, form_hypothesis
from supervision.engine.tampering import weakened_tests
from supervision.engine.text import one_line
from supervision.engine.thrashing import Tried, best_attempt, thrashing_reason
from supervision.models import Attempt, GateResult, RunDiff
from supervision.models.gates import as_anchors
from supervision.runs.events import add_warning
from supervision.runs.execution import gates, worktree
from supervision.runs.execution.context import RunContext
from supervision.runs.execution.outcomes import Failed, Passed, failure_of
from supervision.workspace.changes.harness_files import GLOBAL_FILE
from supervision.workspace.changes.read import HARNESS
from supervision.workspace.config.project_settings import SETTINGS_FILE
from supervision.workspace.files.paths import listed

_MOST_WARNINGS = 10
_MOST_HYPOTHESES = 20


def evaluate_code(context: RunContext, attempt: Attempt) -> Passed | Failed:
    attempt.code_id = worktree.code_id(context, attempt.tree)
    results = gates.run_gates(context, attempt)
    failed = [result for result in results if not result.passed]
    if attempt.restored_files:
        what_happened = "edited protected files"
        evidence = f"These were put back: {listed(attempt.restored_files)}."
    elif failed:
        what_happened = f"did not pass the gate {listed(result.name for result in failed)}"
        evidence = gates.summary(failed[0])
    else:
        _warn_reviewer(context, attempt)
        return Passed(verified=bool(results))

    outcome = Failed(failure_of(attempt, Cause.GATE_FAILED, what_happened=what_happened), evidence)
    if attempt.uses_agent:
        deltas = {result.name: result.changes for result in failed}
        hypothesis = form_hypothesis(
            attempt.diff, attempt.last_words, deltas, restored=attempt.restored_files
        )
        outcome = replace(outcome, hypothesis=hypothesis)
    if attempt.purpose == Attempt.Purpose.WORK:
        outcome = _with_thrashing(context, attempt, outcome)
    return outcome


def failed_gates(context: RunContext, attempt: Attempt) -> list[prompts.FailedGate]:
    """Returns the gates that fail on the tree that a repeated attempt will find."""
    if attempt.number == 1 or not context.settings.gates:
        return []
    return [
        prompts.FailedGate(
            name=result.name,
            delta=result.changes,
            timed_out=result.timed_out,
            log_tail=result.log_tail,
            narrowed_command=result.narrow,
        )
        for result in gates.results_before(context, attempt).values()
        if not result.passed
    ]


def hypotheses(context: RunContext) -> list[Hypothesis]:
    newest = context.run.change.hypotheses.filter(struck=False).order_by("-pk")[:_MOST_HYPOTHESES]
    return [Hypothesis(row.invalidated_approach, row.failure_reason, row.fingerprint) for row in newest][::-1]


def _with_thrashing(context: RunContext, attempt: Attempt, outcome: Failed) -> Failed:
    """Adds the reason and the best attempt to the outcome, where the stage is going in circles."""
    attempts = attempt.stage.attempts.defer("prompt", "diff")
    since = attempts.filter(outcome=Attempt.Outcome.COMPLETED).values_list("pk", flat=True).last() or 0
    gated = [*attempts.filter(pk__gt=since, pk__lt=attempt.pk).exclude(code_id=""), attempt]
    history = [_tried(context, each) for each in gated]
    reason = thrashing_reason(history)
    if reason is None:
        return outcome
    best = gated[history.index(best_attempt(history))]
    is_another_tree = best.code_id != attempt.code_id
    return replace(
        outcome, failure=replace(outcome.failure, thrashing=reason), best=best if is_another_tree else None
    )


def _tried(context: RunContext, attempt: Attempt) -> Tried:
    decisive = attempt.gate_results.filter(decisive=True)
    results = list(decisive.only("attempt_id", "name", "kind", "passed", "anchors"))
    return Tried(
        number=attempt.number,
        agent=attempt.agent,
        tree=attempt.code_id,
        failures={result.name: as_anchors(result.anchors) for result in results if not result.passed},
        gates_not_run=max(len(context.settings.gates) - len(results), 0),
        narrowed=any(result.kind == GateResult.Kind.NARROWED for result in results),
    )


def _warn_reviewer(context: RunContext, attempt: Attempt) -> None:
    """Notes what a person should know about work that passed its gates."""
    warnings = weakened_tests(RunDiff.objects.get(run=context.run).patch)[:_MOST_WARNINGS]
    warnings += _edited_rules(context)
    if attempt.comments.exists() and not worktree.changed_code(context, attempt.tree_before, attempt.tree):
        said = one_line(attempt.last_words, 600)
        warnings.append(f'{attempt.agent} changed no code in answer to the comments. It said: "{said}"')
    if warnings:
        with context.fenced() as run:
            for warning in warnings:
                add_warning(run, warning)


def _edited_rules(context: RunContext) -> list[str]:
    """Edited rules have no hold on this run, but would on later ones once merged."""
    changes = context.worktree.changed_files
    since_base = {change.path for change in changes(context.run.base_commit, context.run.tree)}
    edited = since_base & {change.path for change in changes(context.run.start_tree, context.run.tree)}
    rules = (SETTINGS_FILE, GLOBAL_FILE, f"openspec/changes/{context.run.change.name}/{HARNESS}")
    return [
        f"The run edits {path}, which sets what agents may do. Read that before merging."
        for path in rules
        if path in edited
    ]
