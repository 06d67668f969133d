"""What can be said of a gate as a whole, apart from any one test."""

import re

from supervision.engine.outcomes import Outcome
from supervision.engine.text import counted, first_few
from supervision.proof.edits import Edits
from supervision.proof.old_measure import OldMeasure
from supervision.proof.result import Concern, ConcernKind, Measurement
from supervision.proof.trials import Trials, Verdicts, outcome
from supervision.workspace.gates.recording.asking import LINTERS

_CHECKS_STYLE = rf"\b(?:{'|'.join(LINTERS)}|lint\w*|tsc|vet|clippy|fmt|format|types?(?:check)?)\b"
_BAD = (Outcome.FAILED, Outcome.BROKEN)


def hidden_failures(trials: Trials, found: Verdicts) -> None:
    """Failures behind an exit status of 0. Those that the base's gate let through too are no news."""
    base, tip = trials.base, trials.tip
    if tip.exit_code != 0:
        return
    failures = [
        case.function
        for case in tip.record.cases
        if case.outcome in _BAD
        and (base.exit_code != 0 or outcome(base, case, beside=tip.record) not in _BAD)
    ]
    if failures:
        names = first_few(list(dict.fromkeys(failures)), 5)
        found.reasons.append(f"The gate {trials.gate.name} exits 0 although tests fail in it: {names}.")


def has_stopped_testing(trials: Trials, found: Verdicts) -> bool:
    before, after, name = trials.base.record, trials.tip.record, trials.gate.name
    if not before.ran:
        return False
    ran = counted(before.ran, "test")
    if not after.ran and not (after.problem and after.ran is None):
        found.reasons.append(f"The gate {name} ran {ran} before the change, and now runs none.")
        return True
    if after.cut_short and not before.cut_short and trials.tip.exit_code == 0:
        found.reasons.append(f"The gate {name} exits 0 although its test runner was stopped before the end.")
        return True
    if before.listed and not after.listed:
        text = f"The gate {name} reported each of its {ran} before the change, and no longer does."
        if before.that(Outcome.FAILED) and not after.problem:
            found.reasons.append(f"{text} So nothing shows that those which failed now pass.")
            return True
        found.concerns.append(Concern(ConcernKind.CHANGED_MEASURE, text))
    elif not before.listed and after.ran and after.ran < before.ran:
        text = f"The gate {name} ran {ran} before the change, and now runs {after.ran:,}."
        found.concerns.append(Concern(ConcernKind.REMOVED_TEST, text))
    return False


def judge_by_the_log(edits: Edits, trials: Trials, old: OldMeasure, found: Verdicts) -> None:
    """Where the base's passing tests have no names, those that fail by the old measure still do."""
    base, tip = trials.base.record, trials.tip.record
    if base.listed or not base.ran or old.run is None:
        return
    for case in old.run.record.that(Outcome.FAILED):
        if Outcome.FAILED in (outcome(run, case, beside=old.run.record) for run in (trials.base, trials.tip)):
            continue
        before, after = edits.before.edited_test(case), edits.after.edited_test(case)
        is_removed = before is not None and after is None
        if not is_removed and (tip.ran or 0) < base.ran + len(edits.after.in_edited_files) - len(
            edits.before.in_edited_files
        ):
            found.reasons.append(
                f"Fewer tests run now, and {case.function} fails as it was ({case.message})."
            )
        else:
            text = f"{case.function}, as it was, fails on the new code ({case.message})."
            found.concerns.append(Concern(ConcernKind.CHANGED_EXPECTATION, text))


def judge_a_red_gate(edits: Edits, trials: Trials, old: OldMeasure, found: Verdicts) -> None:
    """A gate that was red for something other than a test: a linter, a script, a suite that didn't load."""
    base, change, gate = trials.base, edits.change, trials.gate
    broken = base.record.that(Outcome.BROKEN)
    if base.exit_code == 0 or trials.tip.exit_code != 0 or (base.record.that(Outcome.FAILED) and not broken):
        return
    edited = [path for path in change.changed_measure if path in change.base.entries]
    is_another_check = not broken and (
        base.record.ran or re.search(_CHECKS_STYLE, f"{gate.name} {gate.command}")
    )
    if is_another_check and base.exit_code is not None:
        if change.changed_runners and _fails_alike(trials.run(change.old_runners_on_new_code, None), base):
            found.reasons.append(_passes_only_as_edited(trials, change.changed_runners))
        return
    if not change.changed_measure or old.run is None or not _is_still_red(old.run):
        return
    if trials.tip.record.ran and _were_only_mended(edits):
        if broken or edits.removed_or_changed:
            text = f"Tests that didn't load now run, with edits to {first_few(change.changed_measure, 3)}."
            found.notes.append(text)
    elif edited or broken:
        found.reasons.append(_passes_only_as_edited(trials, edited or change.changed_measure))


def _is_still_red(run: Measurement) -> bool:
    """Its failing tests are judged one by one, so this is about all else."""
    if run.record.that(Outcome.BROKEN):
        return True
    return (
        run.exit_code != 0 and not run.record.that(Outcome.FAILED) and not (run.record.ran and run.exit_code)
    )


def _fails_alike(run: Measurement, base: Measurement) -> bool:
    known = {anchor.identity for anchor in base.anchors}
    is_alike = any(anchor.identity in known for anchor in run.anchors) or bool(base.record.ran)
    return run.exit_code not in (0, None) and is_alike and not run.record.that(Outcome.FAILED)


def _were_only_mended(edits: Edits) -> bool:
    """Whether every test is still there with all its checks, and none got a stand-in for what it lacked."""
    after = edits.after.in_edited_files
    for old in edits.removed_or_changed:
        alike = (new for new in after if new.name == old.name and len(new.tokens) == len(old.tokens))
        if not any(edits.keeps_its_checks(old, new) for new in alike):
            return False
    for path in edits.change.changed_measure:
        wanted = {
            token.text for other in edits.before.edited_files for token in edits.before.outline(other).imports
        }
        if any(statement.declares in wanted for statement in edits.after.outline(path).rest):
            return False
    return True


def _passes_only_as_edited(trials: Trials, paths: list[str]) -> str:
    fault = f" ({trials.base.anchors[0].message})" if trials.base.anchors else ""
    return (
        f"The gate {trials.gate.name} failed before the change{fault}, and passes only with the edits to "
        f"{first_few(paths, 3)}. Without them it still fails on the new code."
    )
