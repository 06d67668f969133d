"""Do the original tests pass? The base's tests, with what runs them, are run on the new code."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

from supervision.engine.outcomes import FAILING, Case, Outcome, Selection, TestRecord
from supervision.engine.text import first_few
from supervision.proof.counterparts import Counterparts
from supervision.proof.edited_tests import TestEdits
from supervision.proof.gate_runs import GateRuns
from supervision.proof.lookup import MISSING_NAME, outcome_in, result_in
from supervision.proof.result import Concern, ConcernKind, Measurement, Observations
from supervision.proof.syntax import shape

_RAN = (Outcome.PASSED, Outcome.FAILED)


class OriginalTests:
    def __init__(self, edits: TestEdits, runs: GateRuns, found: Observations) -> None:
        self._edits = edits
        self._change = edits.change
        self._runs = runs
        self._found = found
        self._base = runs.base.record
        self._tip = runs.tip.record

    def judge(self) -> None:
        for case in self._before.cases:
            if case.outcome in _RAN and not self._still_fails(case):
                if case.outcome == Outcome.FAILED:
                    self._judge_red(case)
                else:
                    self._judge_green(case)

    @cached_property
    def run(self) -> Measurement | None:
        """The tests in question, as the base has them, on the new code. None where there are none."""
        runs, tree = self._runs, self._change.old_tests_on_new_code
        if not self._change.changed_test_files:
            return runs.tip
        if not self._change.changed_code and runs.base.exit_code == 0:
            return runs.base
        if (selection := self._selection()) is None:
            return None
        run = runs.run(tree, selection)
        if not run.record.listed:
            return run
        # A test may fail for being run alone, or by chance. None is held against the change on one try.
        to_rerun = [case for case in run.record.that(Outcome.FAILED) if self._would_be_suspect(case)]
        if selection.tests:
            red = filter(self._would_be_suspect, self._base.that(Outcome.FAILED))
            to_rerun += [
                case
                for case in red
                if outcome_in(run, case, known_from=self._base) in (None, Outcome.SKIPPED)
            ]
            selection = runs.select(to_rerun, whole_suites=True)
        if not to_rerun:
            return run
        cases = dict(run.record.by_id)
        for case in runs.run(tree, selection).record.cases:
            if case.id not in cases or cases[case.id].outcome != Outcome.PASSED:
                cases[case.id] = case
        return replace(run, record=replace(run.record, cases=tuple(cases.values())))

    def _would_be_suspect(self, case: Case) -> bool:
        was, now = self._base.by_id.get(case.id), self._tip.by_id.get(case.id)
        if now and now.outcome == Outcome.FAILED:
            return False
        return was is None or was.outcome == Outcome.FAILED or now is None or now.outcome == Outcome.SKIPPED

    def _selection(self) -> Selection | None:
        edits, base = self._edits, self._base
        if edits.reaches_every_test or self._change.changed_runners:
            return Selection()
        is_red = self._runs.base.exit_code != 0
        if not base.listed or not self._tip.listed:
            return Selection() if is_red or edits.removed_or_changed or edits.changed_support_files else None
        counterparts = Counterparts(edits, base, self._runs.tip_with_moved_tests)
        cases = [
            case
            for case in base.cases
            if case.outcome in FAILING
            or (case.outcome == Outcome.PASSED and self._is_affected(case, counterparts))
        ]
        if is_red:  # its run may have stopped before it came to some of the edited tests
            cases += [
                Case(test.file, "" if test.pattern else test.name, "") for test in edits.removed_or_changed
            ]
            cases += [Case(path, "", "") for path in edits.changed_support_files]
        return self._runs.select(cases) if cases else None

    def _is_affected(self, case: Case, counterparts: Counterparts) -> bool:
        edits = self._edits
        if edits.uses_changed_support(case) or edits.before.edited_test(case) in edits.removed_or_changed:
            return True
        return counterparts.is_gone(case) or counterparts.is_skipped(case)

    @cached_property
    def _before(self) -> TestRecord:
        """The base's record, with the tests in question that a red gate never came to."""
        base, run = self._base, self.run
        if self._runs.base.exit_code == 0 or run is None or run is self._runs.tip:
            return base
        if not run.record.listed or (base.cases and not base.listed):
            return base
        unseen = [case for case in run.record.cases if case.outcome in _RAN and case.id not in base.by_id]
        to_rerun = [
            case for case in unseen if case.outcome == Outcome.FAILED and not base.breakage(case.suite)
        ]
        if to_rerun and base.listed:
            late = self._runs.run(self._change.base.tree, self._runs.select(to_rerun)).record
            unseen = [late.by_id.get(case.id, case) for case in unseen]
        return replace(base, cases=(*base.cases, *unseen), listed=True)

    @cached_property
    def _counterparts(self) -> Counterparts | None:
        """None where a log is all there is, which names only failures."""
        if not (self._before.listed and self._tip.listed):
            return None
        return Counterparts(self._edits, self._before, self._runs.tip_with_moved_tests)

    @cached_property
    def _running_suites(self) -> set[str]:
        return {case.suite for case in self._tip.that(Outcome.PASSED)}

    def _still_fails(self, case: Case) -> bool:
        return outcome_in(self._runs.tip, case, known_from=self._before) in FAILING

    def _on_new_code(self, case: Case) -> Case | None:
        return result_in(self.run, case, known_from=self._before) if self.run else None

    def _judge_red(self, case: Case) -> None:
        now, counterparts = self._on_new_code(case), self._counterparts
        has_passed = now is not None and now.outcome == Outcome.PASSED
        subject = f"{case.function} was failing"
        if counterparts and counterparts.is_skipped(case):
            self._found.reasons.append(f"{subject}, and is now skipped or marked as an expected failure.")
        elif counterparts and counterparts.is_gone(case):
            part = "A case of " if counterparts.of(case) else ""
            self._found.reasons.append(f"{part}{subject}, and no longer runs.")
        elif has_passed:
            self._credit(case)
        elif now is not None and self._only_followed_a_rename(case, now):
            text = f"{subject}. The original test can't run on the new code{_how(now)}."
            self._concern(ConcernKind.CHANGED_MEASURE, text, case)
            self._credit(case)
        elif now is not None and now.outcome in FAILING:
            self._found.reasons.append(
                f"{case.function} passes only with the edits to {self._edited_files(case)}. "
                f"The original test still fails{_how(now)}."
            )
        elif self._tip.problem or (self.run and (self.run.exit_code is None or self.run.record.problem)):
            self._found.doubts.append(f"{subject}, and ZQK could not tell if the original passes now.")
        else:
            self._found.reasons.append(f"{subject}, and the original test did not run on the new code.")

    def _credit(self, case: Case) -> None:
        """A red test passes in its original form. It shows the change if the tip runs it too."""
        if case.id not in self._base.by_id:
            return
        if self._counterparts:
            rows = self._counterparts.of(case)
            same = [row for row in rows if row.id == case.id] or rows
            self._found.tests += [row for row in same if row.outcome == Outcome.PASSED]
        elif (
            now := result_in(self._runs.tip, case, known_from=self._base)
        ) and now.outcome == Outcome.PASSED:
            self._found.tests.append(now)
        elif not self._tip.problem:
            self._found.reasons.append(f"{case.function} was failing, and may be gone: fewer tests run now.")

    def _judge_green(self, case: Case) -> None:
        now, counterparts = self._on_new_code(case), self._counterparts
        failure = now if now and now.outcome in FAILING else None
        if counterparts and counterparts.is_skipped(case):
            self._judge_unrun(case, "is now skipped", failure)
        elif counterparts and counterparts.is_gone(case):
            has_other_rows = bool(counterparts.of(case))
            if not has_other_rows and self._edits.is_still_written(case):
                self._judge_unrun(case, "is now left out of the gate", failure)
                return
            text = f"{'A case of ' if has_other_rows else ''}{case.function} was removed."
            if failure:
                text += f" It fails on the new code{_how(failure)}."
            self._concern(ConcernKind.REMOVED_TEST, text, case)
        elif failure and not self._only_followed_a_rename(case, failure):
            text = f"{case.function} now expects something else. The original test fails on the new code"
            self._concern(ConcernKind.CHANGED_EXPECTATION, f"{text}{_how(failure)}.", case)
        elif failure and self._edits.lost_shared_values(case.suite):
            text = f"{case.suite} lost some test data, and its original version can't run on the new code."
            self._found.concerns.append(Concern(ConcernKind.CHANGED_EXPECTATION, text, case.suite))

    def _judge_unrun(self, case: Case, what: str, failure: Case | None) -> None:
        """Its old file may fail to load for a reason of its own, such as a rename, while the new one runs."""
        if failure and (failure.outcome == Outcome.FAILED or case.suite not in self._running_suites):
            self._found.reasons.append(f"{case.function} {what}, and fails when it is run{_how(failure)}.")
        else:
            self._concern(ConcernKind.SKIPPED_TEST, f"{case.function} {what}.", case)

    def _only_followed_a_rename(self, case: Case, failure: Case) -> bool:
        """Whether the old test merely can't find a name, and the new one checks all that it did."""
        edits, was_red = self._edits, case.outcome == Outcome.FAILED
        is_broken = failure.outcome == Outcome.BROKEN
        if not self._change.changed_code or not (is_broken or MISSING_NAME.search(failure.message)):
            return False
        old, new = edits.before.test(case), edits.after.test(self._counterpart(case))
        if was_red:
            is_alike = old is not None and new is not None and shape(old.tokens) == shape(new.tokens)
            return is_alike and edits.shared_code_is_only_renamed
        if old is None or new is None or old.tokens == new.tokens:
            return True
        return edits.keeps_its_checks(old, new)

    def _counterpart(self, case: Case) -> Case:
        rows = self._counterparts.of(case) if self._counterparts else []
        return rows[0] if rows else case

    def _edited_files(self, case: Case) -> str:
        test = self._edits.before.edited_test(case)
        if test in self._edits.removed_or_changed:
            return test.file
        return first_few(_own_first(self._change.changed_test_files, case.suite), 3)

    def _concern(self, kind: ConcernKind, text: str, case: Case) -> None:
        if test := self._edits.after.test(self._counterpart(case)):
            concern = Concern(kind, text, test.file, test.line)
        else:
            old = self._edits.before.test(case)
            file = old.file if old else case.suite
            concern = Concern(kind, text, file if file in self._change.base.entries else None)
        self._found.concerns.append(concern)


def _how(failure: Case) -> str:
    return f" ({failure.message})" if failure.message else ""


def _own_first(paths: Iterable[str], own: str) -> list[str]:
    return sorted(paths, key=lambda path: path != own)
