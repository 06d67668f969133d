"""One gate's results on the base and the tip, and the extra runs that proof makes of it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

from supervision.engine.outcomes import Case, Outcome, Selection, TestRecord
from supervision.engine.settings import Gate
from supervision.processes.key_shapes import MASK
from supervision.proof.result import Concern, Measurement, RunGate

_LEAST_SECONDS = 60
_TIMES_SLOWER = 5
_MOST_NAMES = 200  # a longer pattern may not fit on a command line

MISSING_NAME = re.compile(
    r"ImportError|ModuleNotFoundError|NameError|ReferenceError|NoMethodError"
    r"|has no attribute|not have the attribute"
    r"|unexpected keyword argument|positional arguments?|is not a (?:function|constructor)|is not defined"
    r"|Cannot find (?:module|package)|does not provide an export|uninitialized constant|undefined method"
    r"|Call to undefined|Cannot read properties of undefined"
)


@dataclass
class Verdicts:
    """What the questions have found so far."""

    tests: list[Case] = field(default_factory=list)
    reasons: list[str] = field(default_factory=list)
    concerns: list[Concern] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Trials:
    gate: Gate
    base: Measurement
    tip: Measurement
    run_gate: RunGate
    arrivals: tuple[Case, ...] = ()  # the tests that are new in the other gates

    @cached_property
    def tip_with_arrivals(self) -> TestRecord:
        """A test that moved to another gate still runs."""
        record = self.tip.record
        moved = (case for case in self.arrivals if case.function not in record.by_function)
        return replace(record, cases=(*record.cases, *moved))

    def run(self, tree: str, selection: Selection | None) -> Measurement:
        """Old or emptied code may never end, so it gets a few times what the gate takes, and no more."""
        usual = max(self.tip.seconds, self.base.seconds if self.base.exit_code is not None else 0)
        timeout = min(self.gate.timeout, _LEAST_SECONDS + _TIMES_SLOWER * usual)
        return self.run_gate(tree, replace(self.gate, timeout=timeout), selection)

    def select(self, cases: Iterable[Case], *, whole_suites: bool = False) -> Selection:
        """Everything, where the record's names are not ones that the runner can be given."""
        cases = list(cases)
        is_from_junit = self.gate.report and not all(case.suite.endswith(".py") for case in cases)
        if is_from_junit or not (self.tip.record.listed and all(case.suite for case in cases)):
            return Selection()
        tests = frozenset((case.suite, _selectable_name(case)) for case in cases)
        if whole_suites or len(tests) > _MOST_NAMES:
            tests = frozenset((suite, "") for suite, _ in tests)
        return Selection(tests if len(tests) <= _MOST_NAMES else frozenset())


def _selectable_name(case: Case) -> str:
    """A name that was tidied or masked for the record is not the one that the runner knows."""
    is_plain = re.fullmatch(r"[ -~]*", case.short_name) and MASK not in case.short_name
    return case.short_name if is_plain and not case.row.startswith(" (example)") else ""


def ending(run: Measurement, case: Case, *, beside: TestRecord) -> Case | None:
    """How a test of the record `beside` ended in another run. None where that run doesn't say."""
    record = run.record
    if found := record.by_id.get(case.id):
        return found
    if record.listed and beside.listed:
        # The rows of some tests get other ids in every run.
        rows = record.by_function.get(case.function, [])
        strangers = [row for row in rows if row.id not in beside.by_id]
        if strangers and len(rows) >= len(beside.by_function.get(case.function, [])):
            return next((row for row in strangers if row.outcome != Outcome.PASSED), strangers[0])
        return record.breakage(case.suite)
    alike = [other for other in record.cases if other.name and _last_word(other) == _last_word(case)]
    if alike:
        return next((other for other in alike if other.outcome != Outcome.PASSED), alike[0])
    if not record.listed and record.ran and record.ran >= (beside.ran or 0):
        # The log names only failures. It must account for the exit status, and for as many tests.
        return replace(case, outcome=Outcome.PASSED) if run.exit_code == 0 or record.cases else None
    if not record.ran and run.exit_code not in (0, None):
        return Case("", "", Outcome.BROKEN, message=run.anchors[0].message if run.anchors else "")
    return None


def outcome(run: Measurement, case: Case, *, beside: TestRecord) -> str | None:
    found = ending(run, case, beside=beside)
    return found.outcome if found else None


def _last_word(case: Case) -> str:
    return re.split(r"::| [>›] |\.", re.split(r"[\[/]", case.name)[0])[-1]
