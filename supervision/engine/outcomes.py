"""Which tests a gate ran, and how each ended."""

import posixpath
import re
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any, Self

from supervision.engine.records import from_plain, to_plain


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"  # also a failure that was declared as expected
    BROKEN = "broken"  # a suite that could not be collected or built, which is not a red test


FAILING = (Outcome.FAILED, Outcome.BROKEN)


@dataclass(frozen=True)
class Case:
    """One test, or one row of a parametrized test. A broken suite is a case with no name."""

    suite: str  # its file from the repository's root where that is known, else its package or class
    name: str  # with its class or groups: `TestCart::test_total`, or `cart > adds up`
    outcome: str
    row: str = ""  # what the runner adds for a row or a subtest: `[1-2]`, or `/empty`
    message: str = ""

    @property
    def function(self) -> str:
        """The id that all the rows of one test function share."""
        return "::".join(filter(None, [self.suite, self.name]))

    @property
    def id(self) -> str:
        return self.function + self.row

    @property
    def short_name(self) -> str:
        return short_name(self.name)


@dataclass(frozen=True)
class TestRecord:
    """With `listed`, `cases` holds every test that ran. Without, it holds the failures that the log names."""

    __test__ = False  # pytest would collect it by its name

    cases: tuple[Case, ...] = ()
    listed: bool = False
    ran: int | None = None  # those that passed or failed; None where nothing says
    cut_short: bool = False  # a runner began its report and never ended it
    isolates_files: bool = False  # no test file can leave anything behind for another
    problem: str = ""  # why a report could not be used, as a sentence

    @cached_property
    def by_id(self) -> dict[str, Case]:
        return {case.id: case for case in self.cases}

    @cached_property
    def by_function(self) -> dict[str, list[Case]]:
        functions: dict[str, list[Case]] = {}
        for case in self.cases:
            if case.outcome != Outcome.BROKEN:
                functions.setdefault(case.function, []).append(case)
        return functions

    @cached_property
    def _by_outcome(self) -> dict[str, tuple[Case, ...]]:
        return {outcome: tuple(case for case in self.cases if case.outcome == outcome) for outcome in Outcome}

    def that(self, outcome: Outcome) -> tuple[Case, ...]:
        return self._by_outcome[outcome]

    def breakage(self, suite: str) -> Case | None:
        """What kept the suite from running: its own fault, or that of a folder which holds it."""
        folder = posixpath.dirname(suite) or "."
        for case in self.that(Outcome.BROKEN):
            if case.suite in (suite, folder, "") or suite.startswith(case.suite + "/"):
                return case
        return None

    def to_json(self) -> dict[str, Any]:
        return to_plain(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return from_plain(cls, stored)


@dataclass(frozen=True)
class Selection:
    """The tests that an extra run needs. A runner may run more, and with no `tests` it runs them all.

    Such a run goes on after a failure, and passes over the linters that the command also starts.
    """

    tests: frozenset[tuple[str, str]] = frozenset()  # a suite and a short name, or "" for all of the suite

    def to_json(self) -> dict[str, list[str]]:
        """The names by suite, with none where all of it is wanted."""
        names: dict[str, list[str]] = {}
        for suite, name in sorted(self.tests):
            names.setdefault(suite, []).append(name)
        return {suite: [] if "" in wanted else wanted for suite, wanted in names.items()}


def short_name(name: str) -> str:
    return re.split(r"::| > ", name)[-1]


def bare_name(name: str) -> str:
    """Returns a test's name without its row, groups and module, which runners spell in their own ways."""
    return re.split(r"::| [>›] |\.", re.split(r"[\[/]", name)[0])[-1]
