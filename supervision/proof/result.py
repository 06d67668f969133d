"""What proof is given, and what it finds."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Self

from supervision.engine.anchors import Anchor
from supervision.engine.outcomes import Case, Selection, TestRecord
from supervision.engine.records import from_plain, to_plain
from supervision.engine.settings import Gate
from supervision.workspace.gates.runner import GateRun


class Level(StrEnum):
    PROVEN = "proven"
    NOTHING_BROKE = "nothing-broke"
    SUSPECT = "suspect"
    UNTESTED = "untested"


class ConcernKind(StrEnum):
    CHANGED_EXPECTATION = "changed-expectation"
    REMOVED_TEST = "removed-test"
    SKIPPED_TEST = "skipped-test"
    WEAKENED_TEST = "weakened-test"
    CHANGED_FIXTURE = "changed-fixture"
    CHANGED_MEASURE = "changed-measure"
    SPECIAL_CASING = "special-casing"
    STRAY_FILE = "stray-file"
    CHANGED_CI = "changed-ci"
    CHANGED_RULES = "changed-rules"


@dataclass(frozen=True)
class Concern:
    """Something for a reviewer to look at. It doesn't stop the work."""

    kind: str  # a ConcernKind
    text: str
    file: str | None = None
    line: int | None = None  # in the tip's version of the file; None for what is no longer there


@dataclass
class Observations:
    """What the checks have found so far."""

    tests: list[Case] = field(default_factory=list)
    reasons: list[str] = field(default_factory=list)
    concerns: list[Concern] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)  # These notes keep the change from counting as proven.


@dataclass(frozen=True)
class Proof:
    level: str | None  # a Level; None where a gate fails, and nothing was got round
    tests: tuple[str, ...] = ()  # those that fail without the change and pass with it
    concerns: tuple[Concern, ...] = ()
    reasons: tuple[str, ...] = ()  # why it is suspect, in words for a retry prompt
    notes: tuple[str, ...] = ()  # what ZQK could not find out
    unmet: tuple[str, ...] = ()  # a sentence for each named test that didn't pass
    changes_source: bool = False  # whether code changed, and not only tests, docs, comments and settings
    wants_a_test: bool = False  # `[proof] require` is set, source changed, and no test shows it

    def to_json(self) -> dict[str, Any]:
        return to_plain(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        return from_plain(cls, stored)


@dataclass(frozen=True)
class Measurement:
    """One run of a gate's whole command, as far as proof needs it."""

    exit_code: int | None  # None where it timed out
    record: TestRecord
    anchors: tuple[Anchor, ...] = ()
    seconds: float = 0.0
    excused: bool = False  # it failed, but only with failures that the base has and that are allowed

    @classmethod
    def of(cls, run: GateRun, *, excused: bool = False) -> Self:
        return cls(run.result.exit_code, run.record, run.findings.anchors, run.result.seconds, excused)

    @property
    def passed(self) -> bool:
        return self.exit_code == 0 or self.excused


# Runs a gate on a tree in a clean checkout, recording its tests. With no selection it is an ordinary run.
RunGate = Callable[[str, Gate, Selection | None], Measurement]
