"""What a gate's output comes down to."""

import re
from dataclasses import dataclass

# What differs between two runs of the same failure, in the order that it is taken out.
_ADDRESS_OR_TEMPORARY_PATH = r"\b0x[0-9a-fA-F]+|(?:/private)?/(?:tmp|var/tmp|var/folders)/[^\s'\"\])]*"
_VOLATILE = (
    _ADDRESS_OR_TEMPORARY_PATH,
    r"(?<![\w.])/(?:[\w.@+-]+/)+",  # the checkout's own folder
    r"\b\d{4}-\d\d-\d\d[T ][\d:.,]+Z?",
    r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|(?<=@)[0-9a-f]{5,}\b",
    r"\b\d+(?:\.\d+)? ?(?:[nµum]?s|sec|seconds)\b",
    r"(?<=\w):\d+\b|\(\d+[:,]\d+\)|\b(?:lines?|col|column|pid|port|goroutine) \d+",
)


@dataclass(frozen=True)
class Anchor:
    file: str | None = None
    line: int | None = None
    code: str | None = None
    test: str | None = None
    message: str = ""
    suite: str = ""  # what holds the test: its file, package, class or enclosing groups
    function: str = ""
    source: str = ""  # numbered lines of the enclosing function, with `>` on the failing one
    occurrence: int = 1  # tells apart failures in one log that are otherwise alike

    @property
    def identity(self) -> str:
        """The same for the same failure in another run. A test is one failure however it fails."""
        if self.test:
            parts = [
                re.sub(r"^/(?:[^/]+/)+", "", self.suite),
                re.sub(_ADDRESS_OR_TEMPORARY_PATH, "#", self.test),
            ]
        else:
            parts = [self.file or "", self.code or "", _steady(self.message)]
        return "|".join([*parts, str(self.occurrence)])

    @property
    def place(self) -> str:
        """`file:line`, or as much of it as is known."""
        return f"{self.file}:{self.line}" if self.file and self.line else self.file or ""


@dataclass(frozen=True)
class Findings:
    anchors: tuple[Anchor, ...] = ()  # the root fault first
    complete: bool = True  # False where more may be wrong than the anchors show
    narrow: str | None = None  # a shell command that reruns only what failed
    tests_ran: int | None = None  # at least this many; None where the output doesn't say


def _steady(message: str) -> str:
    for pattern in _VOLATILE:
        message = re.sub(pattern, "#", message)
    return message
