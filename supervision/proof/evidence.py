"""Does a test show the change? New and changed tests are run on the base's code, where they should fail."""

import posixpath
import re
from collections.abc import Sequence
from functools import cached_property

from supervision.engine.outcomes import FAILING, Case, Outcome, Selection
from supervision.engine.text import first_few
from supervision.proof.edited_tests import TestEdits
from supervision.proof.gate_runs import GateRuns
from supervision.proof.lookup import MISSING_NAME, outcome_in, result_in
from supervision.proof.result import Measurement, Observations
from supervision.proof.syntax import ASSERTION, literals

_CANNOT_IMPORT = re.compile(r"ImportError|ModuleNotFound|Cannot find|provide an export|positional argument")
# An old body can lack what the new file no longer defines. That failure is the mixture's, not the test's.
_UNDEFINED = re.compile(r"NameError|ReferenceError|is not defined")
_READS_A_FILE = {"open", "read_text", "readFileSync", "readFile", "ReadFile", "include_str", "read_to_string"}


class Evidence:
    def __init__(self, edits: TestEdits, runs: GateRuns, found: Observations) -> None:
        self._edits = edits
        self._change = edits.change
        self._runs = runs
        self._found = found
        self._base = runs.base.record
        self._tip = runs.tip.record
        self._ran_alone: set[str] = set()

    def drop_flaky_tests(self) -> None:
        """A red test may have turned green by chance. Unless it uses changed code, it has to fail again."""
        cases = self._found.tests
        if not cases or any(map(self._uses_changed_code, cases)):
            return
        selection = self._runs.select(cases)
        if not selection.tests:  # Another run of the whole gate would cost too much.
            return
        again = self._runs.run(self._change.base.tree, selection)
        flaky = [case for case in cases if outcome_in(again, case, known_from=self._tip) == Outcome.PASSED]
        if flaky:
            self._found.tests = [case for case in cases if case not in flaky]
            self._note(flaky, "failed once without the change and then passed, so it may be flaky")

    def _uses_changed_code(self, case: Case) -> bool:
        test = self._edits.after.test(case)
        return test is not None and any(token.text in self._change.stubs.changed_names for token in test.body)

    def gather(self) -> None:
        if self._tip.listed:
            shown = self._from_reports()
        elif self._tip.ran:
            shown = self._from_logs()
        else:
            return
        self._found.tests += shown

    def _from_reports(self) -> list[Case]:
        credited = {case.id for case in self._found.tests}
        cases = [case for case in self._tip.that(Outcome.PASSED) if case.id not in credited]
        cases = [case for case in cases if self._is_affected(case) and not self._reads_the_source(case)]
        if not cases:
            return []
        run = self._runs.base
        if self._change.changed_test_files:
            run = self._run(self._change.new_tests_on_old_code, cases)
        shown, unclear, skipped = [], [], []
        for case in cases:
            before = result_in(run, case, known_from=self._tip)
            if before and before.outcome == Outcome.FAILED and not self._lacks_a_name(case, before):
                shown.append(case)
            elif before.outcome in FAILING if before else self._is_in_new_source(case):
                unclear.append(case)
            elif before and before.outcome == Outcome.SKIPPED:
                skipped.append(case)
        if run.exit_code is None:
            self._found.notes.append("The new tests timed out without the change, which proves nothing.")
        shown += self._failing_against_stubs([case for case in unclear if self._is_new_work(case)])
        if skipped and not shown:
            self._note(skipped, "is skipped without the change, which proves nothing")
        return self._that_pass_alone(shown)

    def _is_affected(self, case: Case) -> bool:
        edits = self._edits
        before = self._base.by_id.get(case.id)
        if before is None or before.outcome == Outcome.SKIPPED:
            return True
        if edits.reaches_every_test or edits.adds_unnamed_data or edits.uses_changed_support(case):
            return True
        return edits.after.edited_test(case) in edits.added_or_changed

    def _reads_the_source(self, case: Case) -> bool:
        """A test of the code's text would notice any edit, whatever the code does."""
        test = self._edits.after.edited_test(case)
        words = {token.text for token in test.body} if test else set()
        if words.isdisjoint(_READS_A_FILE):
            return "getsource" in words
        sources = {
            posixpath.basename(path) for path in self._change.changed_code if path in self._change.parsed
        }
        return any(posixpath.basename(word) in sources for word in words)

    def _is_in_new_source(self, case: Case) -> bool:
        """A test inside a new source file, or on a new function, has no place in the base's code."""
        test = self._edits.after.edited_test(case)
        return test is not None and test.file in self._change.with_inline_tests

    def _lacks_a_name(self, case: Case, failure: Case) -> bool:
        """Whether the failure may show no more than that something new is absent."""
        if _CANNOT_IMPORT.search(failure.message):
            return True
        if re.search("FileNotFound|ENOENT|no such file", failure.message):
            added = (path for path in self._change.changed_code if path not in self._change.base.entries)
            if any(path.split("/")[-1] in failure.message for path in added):
                return True
        if MISSING_NAME.search(failure.message):
            new = self._change.stubs.new_names if _UNDEFINED.search(failure.message) else self._new_words
            if new & set(re.findall(r"\w+", failure.message)):
                return True
        test = self._edits.after.test(case)
        return test is not None and any(token.text in self._new_definitions for token in test.body)

    @cached_property
    def _new_words(self) -> frozenset[str]:
        stubs = self._change.stubs
        new = (after.names - before.names for before, after in zip(stubs.before, stubs.after, strict=True))
        return stubs.new_names.union(*new)

    @cached_property
    def _new_definitions(self) -> frozenset[str]:
        stubs = self._change.stubs
        return stubs.new_names.difference(*(source.names for source in stubs.before))

    def _is_new_work(self, case: Case) -> bool:
        """An old test fails too when its file can't be loaded, or when what it calls was renamed."""
        edits = self._edits
        test = edits.after.edited_test(case)
        if test in edits.added_or_changed:
            return not edits.is_only_renamed(test)
        return case.id not in self._base.by_id or bool(
            test and literals(edits.added_beside_tests) and case.row
        )

    def _failing_against_stubs(self, cases: list[Case]) -> list[Case]:
        shown: list[Case] = []
        vacuous: list[Case] = []
        tried = []
        for stub_changed in (False, True):
            files = self._change.stubs.files(stub_changed=stub_changed)
            # Any test of an emptied function fails, so it must be one that asks something new.
            chosen = [case for case in cases if not stub_changed or self._has_new_values(case)]
            if not chosen or not files or files in tried:
                continue
            tried.append(files)
            run = self._run(self._change.tip_with(files), chosen)
            for case in chosen:
                now = result_in(run, case, known_from=self._tip)
                if now and now.outcome == Outcome.PASSED:
                    vacuous.append(case)
                elif now and now.outcome == Outcome.FAILED and not _UNDEFINED.search(now.message):
                    (shown if self._checks_something(case, now) else vacuous).append(case)
            settled = {*shown, *vacuous}
            cases = [case for case in cases if case not in settled]
        if vacuous and not shown:
            self._note(vacuous, "would pass even if the new code did nothing")
        if cases and not shown:
            self._note(cases, "can't run without the new code, so ZQK could not see it fail")
        return shown

    def _has_new_values(self, case: Case) -> bool:
        edits = self._edits
        old, new = edits.before.edited_test(case), edits.after.edited_test(case)
        if old is None or new is None:
            return case.id not in self._base.by_id
        return not literals(new.tokens) <= literals(old.tokens)

    def _checks_something(self, case: Case, failure: Case) -> bool:
        """A test with no assertion can still trip over an empty value, or over a Rust function's panic."""
        test = self._edits.after.test(case)
        if test is None or test.is_example or re.search(r"(?i)assert|expect", failure.message):
            return True
        helpers = {statement.declares for statement in self._edits.after.outline(test.file).rest}
        words = [token.text for token in test.tokens if token.kind in ("name", "word")]
        has_a_check = any(ASSERTION.search(word) or word in helpers or "panic" in word for word in words)
        return has_a_check or (test.file.endswith(".go") and "panic" not in failure.message)

    def _run(self, tree: str, cases: Sequence[Case]) -> Measurement:
        """A whole file that is isolated runs just as it did on the tip, so it needs no control run."""
        selection = self._runs.select(cases, whole_suites=self._tip.isolates_files)
        if selection.tests and not self._tip.isolates_files:
            self._ran_alone.update(case.id for case in cases)
        return self._runs.run(tree, selection)

    def _that_pass_alone(self, shown: list[Case]) -> list[Case]:
        """A test that needs the ones before it fails on any code when it is picked out."""
        if not any(case.id in self._ran_alone for case in shown):
            return shown
        control = self._runs.run(self._change.tip.tree, self._runs.select(shown))
        steady = [case for case in shown if outcome_in(control, case, known_from=self._tip) == Outcome.PASSED]
        if steady:
            return steady
        whole = self._runs.run(self._change.new_tests_on_old_code, Selection())
        failures = ((case, result_in(whole, case, known_from=self._tip)) for case in shown)
        return [
            case
            for case, before in failures
            if before and before.outcome == Outcome.FAILED and not self._lacks_a_name(case, before)
        ]

    def _from_logs(self) -> list[Case]:
        """A log names only failures. One counts if the tip ran as many tests, and doesn't name it."""
        if not self._change.changed_test_files:
            return []
        run = self._runs.run(self._change.new_tests_on_old_code, Selection())
        failures = self._gone_on_the_tip(run)
        shown = [case for case in failures if not self._lacks_a_name(case, case)]
        is_unclear = len(shown) < len(failures) or (run.exit_code != 0 and not failures)
        is_new_work = any(not self._edits.is_only_renamed(test) for test in self._edits.added_or_changed)
        if shown or not is_unclear:
            return shown
        if is_new_work and (files := self._change.stubs.files(stub_changed=False)):
            stubbed = self._runs.run(self._change.tip_with(files), Selection())
            names = {test.name for test in self._edits.added_or_changed}
            return [
                case
                for case in self._gone_on_the_tip(stubbed)
                if not _UNDEFINED.search(case.message) and any(name in case.name for name in names)
            ]
        self._found.notes.append(
            "The new tests can't run without the change, so ZQK could not see them fail."
        )
        return []

    def _gone_on_the_tip(self, run: Measurement) -> list[Case]:
        failures = run.record.that(Outcome.FAILED)
        return [
            case
            for case in failures
            if outcome_in(self._runs.tip, case, known_from=run.record) == Outcome.PASSED
        ]

    def _note(self, cases: list[Case], words: str) -> None:
        names = first_few(list(dict.fromkeys(case.function for case in cases)), 3)
        self._found.notes.append(f"{names}: {words}.")
