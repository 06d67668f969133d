"""What a format's reader gives back, before one place is chosen for it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum


@dataclass(frozen=True)
class Location:
    file: str
    line: int | None = None
    package: str = ""  # with slashes; helps to find a file that the tool names without its folder
    library: bool = False  # the reader knows that this is not the project's code


@dataclass(frozen=True)
class Rerun:
    runner: str  # a key of `runners.RUNNERS`
    target: str = ""  # the file, package or binary
    name: str = ""  # the test, as the runner selects it


@dataclass(frozen=True)
class ReportedFailure:
    span: tuple[int, int]  # the part of the log that tells of it
    message: str
    places: Sequence[Location] = ()  # the nearest to the fault first
    code: str | None = None
    test: str | None = None
    suite: str = ""
    rerun: Rerun | None = None
    halts: bool = False  # it kept other checks from running


class Rank(IntEnum):
    """How sure it is that what a format finds is why the gate failed."""

    TEST = 1  # a test runner's own verdict
    DIAGNOSTIC = 2  # a compiler's or linter's error
    CRASH = 3  # a stack trace, which a healthy program may also log
    GUESS = 4  # a warning, or the words of a tool that no format knows


@dataclass(frozen=True)
class Format:
    rank: Rank
    read: Callable[[str], Iterable[ReportedFailure]]
    # Matches, after the indentation, the start of the lines that a huge log must not lose.
    cue: str = ""
