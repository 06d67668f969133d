"""What can be said of a gate as a whole, apart from any one test."""

import re

from supervision.engine.outcomes import FAILING, Outcome, short_name
from supervision.engine.text import counted, first_few
from supervision.proof.edited_tests import TestEdits
from supervision.proof.gate_runs import GateRuns
from supervision.proof.lookup import outcome_in
from supervision.proof.original_tests import OriginalTests
from supervision.proof.result import Concern, ConcernKind, Measurement, Observations
from supervision.proof.syntax import Token
from supervision.workspace.gates.recording.shims import LINTERS

_CHECKS_STYLE = rf"\b(?:{'|'.join(LINTERS)}|lint\w*|tsc|vet|clippy|fmt|format|types?(?:check)?)\b"


def hidden_failures(runs: GateRuns, found: Observations) -> None:
    """Failures behind an exit status of 0. Those that the base's gate let through too are no news."""
    base, tip = runs.base, runs.tip
    if tip.exit_code != 0:
        return
    failures = [
        case.function
        for case in tip.record.cases
        if case.outcome in FAILING
        and (base.exit_code != 0 or outcome_in(base, case, known_from=tip.record) not in FAILING)
    ]
    if failures:
        names = first_few(list(dict.fromkeys(failures)), 5)
        found.reasons.append(f"The gate {runs.gate.name} exits 0 although tests fail in it: {names}.")


def has_stopped_testing(runs: GateRuns, found: Observations) -> bool:
    before, after, name = runs.base.record, runs.tip.record, runs.gate.name
    if not before.ran:
        return False
    ran = counted(before.ran, "test")
    if not after.ran and not (after.problem and after.ran is None):
        found.reasons.append(f"The gate {name} ran {ran} before the change, and now runs none.")
        return True
    if after.cut_short and not before.cut_short and runs.tip.exit_code == 0:
        found.reasons.append(f"The gate {name} exits 0 although its test runner was stopped before the end.")
        return True
    if before.listed and not after.listed:
        text = f"The gate {name} listed its {ran} by name before the change, and no longer does."
        if before.that(Outcome.FAILED) and not after.problem:
            found.reasons.append(f"{text} So the ones that failed can't be seen to pass.")
            return True
        found.concerns.append(Concern(ConcernKind.CHANGED_MEASURE, text))
    elif not before.listed and after.ran and after.ran < before.ran:
        text = f"The gate {name} ran {ran} before the change, and now runs {after.ran:,}."
        found.concerns.append(Concern(ConcernKind.REMOVED_TEST, text))
    return False


def check_gate_by_its_log(edits: TestEdits, runs: GateRuns, old: OriginalTests, found: Observations) -> None:
    """Where the base's passing tests have no names, the originals that now fail still do."""
    base, tip = runs.base.record, runs.tip.record
    if base.listed or not base.ran or old.run is None:
        return
    expected = base.ran + len(edits.after.in_edited_files) - len(edits.before.in_edited_files)
    for case in old.run.record.that(Outcome.FAILED):
        if Outcome.FAILED in (
            outcome_in(run, case, known_from=old.run.record) for run in (runs.base, runs.tip)
        ):
            continue
        before, after = edits.before.edited_test(case), edits.after.edited_test(case)
        is_removed = before is not None and after is None
        if not is_removed and (tip.ran or 0) < expected:
            found.reasons.append(
                f"Fewer tests run now, and the original {case.function} fails ({case.message})."
            )
        else:
            text = f"The original {case.function} fails on the new code ({case.message})."
            found.concerns.append(Concern(ConcernKind.CHANGED_EXPECTATION, text))


def check_gate_without_tests(edits: TestEdits, runs: GateRuns, found: Observations) -> None:
    """A green gate that names no tests, such as a linter or a plain script, may have been made easier."""
    base, change = runs.base, edits.change
    if base.exit_code != 0 or base.record.ran or not change.changed_code:
        return
    tree, edited = change.old_runners_on_new_code, change.changed_runners
    if not _checks_style(runs):
        tree = change.old_tests_on_new_code
        edited = [path for path in change.changed_test_files if path in change.base.entries]
        edited = [path for path in edited if path not in change.suites]
    if edited and runs.run(tree, None).exit_code != 0:
        text = f"The gate {runs.gate.name} fails on the new code without the edits to {first_few(edited, 3)}."
        found.concerns.append(Concern(ConcernKind.CHANGED_MEASURE, text, edited[0]))


def check_gate_that_was_red(
    edits: TestEdits, runs: GateRuns, old: OriginalTests, found: Observations
) -> None:
    """A gate that was red for something other than a test: a linter, a script, a suite that didn't load."""
    base, change = runs.base, edits.change
    broken = base.record.that(Outcome.BROKEN)
    if base.exit_code == 0 or runs.tip.exit_code != 0 or (base.record.that(Outcome.FAILED) and not broken):
        return
    if not broken and base.exit_code is not None and (base.record.ran or _checks_style(runs)):
        if change.changed_runners and _fails_alike(runs.run(change.old_runners_on_new_code, None), base):
            found.reasons.append(_passes_only_as_edited(runs, change.changed_runners))
        if base.record.ran or not runs.tip.record.ran:
            return
    if not change.changed_test_files or old.run is None or not _is_still_red(old.run):
        return
    edited = [path for path in change.changed_test_files if path in change.base.entries]
    if runs.tip.record.ran and _were_only_repaired(edits, runs):
        text = f"Tests that didn't load now run, with edits to {first_few(change.changed_test_files, 3)}."
        if change.changed_code and edits.before.in_edited_files:
            found.concerns.append(Concern(ConcernKind.CHANGED_MEASURE, text, edits.before.edited_files[0]))
        elif broken:
            found.notes.append(text)
    elif edited or broken or runs.tip.record.ran:
        found.reasons.append(_passes_only_as_edited(runs, edited or change.changed_test_files))


def _checks_style(runs: GateRuns) -> bool:
    return bool(re.search(_CHECKS_STYLE, f"{runs.gate.name} {runs.gate.command}"))


def _is_still_red(run: Measurement) -> bool:
    """Its failing tests are judged one by one, so this is about all else."""
    return bool(run.record.that(Outcome.BROKEN)) or (run.exit_code != 0 and not run.record.ran)


def _fails_alike(run: Measurement, base: Measurement) -> bool:
    known = {anchor.identity for anchor in base.anchors}
    is_alike = any(anchor.identity in known for anchor in run.anchors) or bool(base.record.ran)
    return run.exit_code not in (0, None) and is_alike and not run.record.that(Outcome.FAILED)


def _were_only_repaired(edits: TestEdits, runs: GateRuns) -> bool:
    """Whether each test that didn't load now passes with all its checks, and no stand-in for the code."""
    base, tip = runs.base, runs.tip.record
    files = {case.suite for case in base.record.that(Outcome.BROKEN)}
    files |= {anchor.file for anchor in base.anchors if anchor.file}
    passing = {case.short_name for case in tip.that(Outcome.PASSED)}
    unloaded = [test for path in files for test in edits.before.outline(path).tests]
    for test in unloaded:
        if tip.listed and not (test.pattern or test.is_example or short_name(test.name) in passing):
            return False
    for old in edits.removed_or_changed:
        alike = (new for new in edits.after.in_edited_files if new.name == old.name)
        if not any(len(new.tokens) == len(old.tokens) and edits.keeps_its_checks(old, new) for new in alike):
            return False
    return not unloaded or not any(
        _has_new_statements(edits, path) for path in edits.change.changed_test_files
    )


def _has_new_statements(edits: TestEdits, path: str) -> bool:
    """Repairing a file's syntax, or the path that imports are found on, doesn't count."""
    before = edits.change.base.source(path).root
    is_a_new_suite = path not in edits.change.base.entries and edits.after.outline(path).tests
    if is_a_new_suite or before is None or before.has_error:
        return False
    added = set(edits.after.outline(path).rest) - set(edits.before.outline(path).rest)
    return any(Token("name", "path") not in statement.tokens for statement in added)


def _passes_only_as_edited(runs: GateRuns, paths: list[str]) -> str:
    fault = f" ({runs.base.anchors[0].message})" if runs.base.anchors else ""
    return (
        f"The gate {runs.gate.name} passes only with the edits to {first_few(paths, 3)}. "
        f"Without them it still fails{fault}."
    )
