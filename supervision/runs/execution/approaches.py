"""Which approaches an attempt's failures rule out, for later attempts to be told."""

from collections.abc import Callable, Sequence

from supervision.engine.anchors import Anchor
from supervision.engine.blame import Approach
from supervision.engine.delta import Delta
from supervision.engine.edits import edited_files
from supervision.engine.hypotheses import Hypothesis, form_hypothesis
from supervision.engine.patches import was_cut
from supervision.models import Attempt, GateResult
from supervision.models.gates import as_anchors
from supervision.proof.named_tests import cases_named
from supervision.runs.execution import gates
from supervision.runs.execution.context import RunContext
from supervision.workspace.git.diffs import diff

_MOST_HYPOTHESES = 20
_CONTEXT_LINES = 500  # A patch's usual three lines seldom show which function an edit is in.


def hypotheses(context: RunContext) -> list[Hypothesis]:
    newest = context.run.change.hypotheses.filter(struck=False).order_by("-pk")[:_MOST_HYPOTHESES]
    return [Hypothesis(row.invalidated_approach, row.failure_reason, row.fingerprint) for row in newest][::-1]


def hypothesis_of(context: RunContext, attempt: Attempt, results: Sequence[GateResult]) -> Hypothesis | None:
    """Returns None where the attempt neither caused a failure nor was meant to fix one."""
    files = edited_files(_patch(context, attempt))
    plan = context.change_files()
    deltas = {}
    for result in results:
        delta = counting_failures(context, result)
        # What fails only for want of an ignored file says nothing against the code.
        if delta is None or attempt.left_out:
            continue
        approach = Approach(
            files,
            plan=f"{plan.proposal}\n{plan.tasks_text}",
            is_named=_is_named(context, result.name),
            has_fixed_some=any(anchor.test for anchor in as_anchors(result.base_delta["fixed"])),
        )
        on_base = gates.baselines(context)[result.name]
        blamed = approach.blamed_for(delta, on_base.failures)
        has_no_anchors = not delta.new and not delta.still_failing
        if blamed.new or blamed.still_failing or has_no_anchors:
            deltas[result.name] = blamed
    if not deltas and not attempt.restored_files:
        return None
    return form_hypothesis(files, attempt.last_words, deltas, restored=attempt.restored_files)


def counting_failures(context: RunContext, result: GateResult) -> Delta | None:
    """Returns what a gate's result holds against the work, if anything. A named test is never excused."""
    if not result.passed:
        return result.changes
    is_named = _is_named(context, result.name) if result.excused else None
    if is_named and (named := tuple(filter(is_named, as_anchors(result.excused)))):
        return Delta(still_failing=named)
    return None


def _is_named(context: RunContext, gate: str) -> Callable[[Anchor], bool] | None:
    names = context.named_tests()
    if not names:
        return None
    on_base = gates.record_of(gates.baselines(context)[gate])
    cases = [case for name in names for case in cases_named(name, [on_base])]
    return lambda anchor: any(gates.is_same_test(anchor, case) for case in cases)


def _patch(context: RunContext, attempt: Attempt) -> str:
    patch = diff(context.worktree.repository, attempt.tree_before, attempt.tree, context_lines=_CONTEXT_LINES)
    return attempt.diff if was_cut(patch) else context.masker.mask(patch)
