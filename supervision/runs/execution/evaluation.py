"""Judging an attempt's code by the gates, and what that leaves for the next attempt and for a reviewer."""

from dataclasses import replace

from supervision.engine import prompts
from supervision.engine.causes import Cause
from supervision.engine.hypotheses import Hypothesis, form_hypothesis
from supervision.engine.stages import StageName
from supervision.engine.tampering import weakened_tests
from supervision.engine.text import counted, first_few, one_line, printable
from supervision.engine.thrashing import Tried, best_attempt, thrashing_reason
from supervision.models import Attempt, GateResult, Run, RunDiff
from supervision.models.gates import as_anchors
from supervision.runs.events import add_warning
from supervision.runs.execution import gates, worktree
from supervision.runs.execution.context import RunContext
from supervision.runs.execution.outcomes import Failed, NeedsPerson, Passed, failure_of, fell_short
from supervision.runs.gate_trials import summary
from supervision.workspace.changes.harness_files import GLOBAL_FILE
from supervision.workspace.changes.read import HARNESS
from supervision.workspace.config.project_settings import SETTINGS_FILE
from supervision.workspace.files.paths import listed
from supervision.workspace.git import left_out

_MOST_WARNINGS = 10
_MOST_HYPOTHESES = 20
_MOST_LEFT_OUT = 20


def unfit_to_commit(context: RunContext, attempt: Attempt) -> Failed | NeedsPerson | None:
    """Finds what no gate would: a submodule's commit that would be lost, or a large file."""
    head = context.worktree.head
    if submodules := left_out.submodules_moved_to_unknown_commits(context.worktree, head, attempt.tree):
        return fell_short(
            attempt,
            f"made a commit inside the submodule {listed(submodules)}, which is another repository, so it "
            "can't land from here",
        )
    sizes = left_out.large_files(context.worktree, head, attempt.tree)
    if sizes and context.run.base_commit != head:
        own = {
            change.path for change in context.worktree.changed_files(context.run.base_commit, attempt.tree)
        }
        sizes = {path: size for path, size in sizes.items() if path in own}
    large = {printable(path): size for path, size in sizes.items()}
    large = {path: size for path, size in large.items() if not context.run.large_files.get(path)}
    if not large:
        return None
    named = listed(f"{path} ({size / 1_000_000:,.0f} MB)" for path, size in large.items())
    reason = (
        f"The work holds {counted(len(large), 'file')} over {left_out.LARGE_FILE_BYTES // 1_000_000} MB, "
        f"which git would keep for good: {named}. Approve to commit that, or retry with a note."
    )
    return NeedsPerson(Run.Need.LARGE_FILES, reason, tuple(large))


def evaluate_code(
    context: RunContext,
    attempt: Attempt,
    *,
    in_worktree: bool,
    in_clean_checkout: bool,
    fixed_in: StageName | None = None,
) -> Passed | Failed:
    """Runs the gates. A failure is for the stage `fixed_in` to fix, or else for the attempt's own."""
    attempt.code_id = worktree.code_id(context, attempt.tree)
    results = gates.run_in_worktree(context, attempt) if in_worktree else []
    if in_clean_checkout and not attempt.restored_files and all(result.passed for result in results):
        results = gates.run_in_clean_checkout(context, attempt)
        _note_what_is_left_out(context, attempt, has_passed=all(result.passed for result in results))
    failed = [result for result in results if not result.passed]
    if attempt.restored_files:
        what_happened = "edited protected files"
        evidence = f"These were put back: {listed(attempt.restored_files)}."
        fixed_in = None
    elif failed:
        what_happened = f"did not pass the gate {listed(result.name for result in failed)}"
        evidence = summary(failed[0])
        if attempt.left_out:
            evidence = f"{evidence.rstrip('.')}. The commit lacks {first_few(attempt.left_out, 5)}."
    else:
        _warn_reviewer(context, attempt)
        return Passed()

    failure = failure_of(attempt, Cause.GATE_FAILED, what_happened=what_happened)
    if fixed_in and fixed_in != failure.stage:
        return Failed(replace(failure, stage=fixed_in), evidence)
    outcome = Failed(failure, evidence)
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
    unbroken = _since_last_outside_edit([*attempts.filter(pk__gt=since, pk__lt=attempt.pk), attempt])
    gated = [each for each in unbroken if each.code_id]
    history = [_tried(context, each) for each in gated]
    reason = thrashing_reason(history)
    if reason is None:
        return outcome
    best = gated[history.index(best_attempt(history))]
    is_another_tree = best.code_id != attempt.code_id
    return replace(
        outcome, failure=replace(outcome.failure, thrashing=reason), best=best if is_another_tree else None
    )


def _since_last_outside_edit(attempts: list[Attempt]) -> list[Attempt]:
    """To go back past a person's edit, or past an update from the target, would undo it."""
    unbroken: list[Attempt] = []
    for attempt in attempts:
        if not any(attempt.tree_before in (earlier.tree, earlier.tree_before) for earlier in unbroken):
            unbroken = []
        unbroken.append(attempt)
    return unbroken


def _note_what_is_left_out(context: RunContext, attempt: Attempt, *, has_passed: bool) -> None:
    """After a failure it is for the agent's prompt. After a pass, source code among it is worth a warning."""
    paths = [printable(path) for path in left_out.left_out(context.worktree, attempt.tree)]
    if not has_passed:
        attempt.left_out = paths[:_MOST_LEFT_OUT]
    elif source := [path for path in paths if left_out.looks_like_source(path)]:
        with context.fenced() as run:
            add_warning(run, f"Left out of the commit, as ignored or inside a submodule: {listed(source)}.")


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
