"""One gate's results on the base and the tip, and the extra runs that proof makes of it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from supervision.engine.outcomes import Case, Selection, TestRecord
from supervision.engine.settings import Gate
from supervision.processes.key_shapes import MASK
from supervision.proof.result import Measurement, RunGate

_LEAST_SECONDS = 60
_TIMES_SLOWER = 5
_MOST_NAMES = 200  # a longer pattern may not fit on a command line


@dataclass(frozen=True)
class GateRuns:
    gate: Gate
    base: Measurement
    tip: Measurement
    run_gate: RunGate
    new_elsewhere: tuple[Case, ...] = ()  # the tests that are new in the other gates

    @cached_property
    def tip_with_moved_tests(self) -> TestRecord:
        """A test that moved to another gate still runs."""
        record = self.tip.record
        moved = (case for case in self.new_elsewhere if case.function not in record.by_function)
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
