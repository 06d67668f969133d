"""Work that fixes some of its base's failures and breaks nothing. Its gates fail, yet it is worth keeping."""

from collections.abc import Sequence

from supervision.engine.anchors import Anchor
from supervision.engine.text import counted, first_few
from supervision.models import Attempt, GateResult, Run
from supervision.models.gates import as_anchors
from supervision.runs.execution import gates, proof
from supervision.runs.execution.context import RunContext
from supervision.runs.execution.outcomes import NeedsPerson


def check_progress(context: RunContext, attempt: Attempt, results: Sequence[GateResult]) -> bool:
    """A test that was rewritten is not fixed, so the work is proved as if the other failures were excused."""
    failed = [result for result in results if not result.passed]
    if not _against_base(results, "fixed") or not all(map(_has_only_old_failures, failed)):
        return False
    excused = gates.run_in_clean_checkout(context, None, excusing_base=True)
    if not all(result.passed for result in excused):
        return False
    attempt.proof = proof.prove_with(context, {result.name: result for result in excused}).to_json()
    return made_progress(attempt)


def made_progress(failed: Attempt) -> bool:
    """An attempt whose gates failed has a proof only where `check_progress` made one."""
    return failed.proof is not None and not failed.proof["reasons"] and not failed.proof["unmet"]


def pause_for(results: Sequence[GateResult]) -> NeedsPerson:
    fixed = _against_base(results, "fixed")
    left = _against_base([result for result in results if not result.passed], "still_failing")
    return NeedsPerson(
        Run.Need.RED_BASE,
        f"The work fixed {counted(len(fixed), 'failure')} ({_names(fixed)}) and broke nothing. The gates "
        f"still have {counted(len(left), 'failure')} that the base has too ({_names(left)}). "
        "Approve to go on with those excused, or retry to have them fixed.",
    )


def _has_only_old_failures(result: GateResult) -> bool:
    is_whole = result.kind == GateResult.Kind.FULL and result.complete and not result.timed_out
    return is_whole and bool(result.anchors) and not result.base_delta["new"]


def _against_base(results: Sequence[GateResult], key: str) -> list[Anchor]:
    return [anchor for result in results for anchor in as_anchors(result.base_delta.get(key, []))]


def _names(anchors: Sequence[Anchor]) -> str:
    return first_few([anchor.test or anchor.place or anchor.message for anchor in anchors], 3)
