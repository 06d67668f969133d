from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from supervision.engine.errors import Refused

MAX_PROBLEMS_SHOWN = 20


class Scope(StrEnum):
    GLOBAL = "global"
    CHANGE = "change"


class Severity(StrEnum):
    ERROR = "error"  # the file is refused
    WARNING = "warning"  # it loads, but probably doesn't do what was meant
    NOTE = "note"


@dataclass(frozen=True)
class Problem:
    key: str  # dotted, such as "supervisor.fallback.apply"; empty for the file as a whole
    cause: str  # words that follow the key
    fix: str
    severity: Severity = Severity.ERROR

    @property
    def is_warning(self) -> bool:
        return self.severity is Severity.WARNING

    def __str__(self) -> str:
        return f"{self.key or 'The file'} {self.cause}. {self.fix}"


def errors_in(problems: Iterable[Problem]) -> list[Problem]:
    return [problem for problem in problems if problem.severity is Severity.ERROR]


class InvalidHarness(Refused):
    """The error carries its problems, so that a form can put each beside its field."""

    def __init__(self, problems: Sequence[Problem], scope: Scope, file: str = "") -> None:
        self.problems = tuple(problems)
        self.scope = scope
        lines = [str(problem) for problem in problems[:MAX_PROBLEMS_SHOWN]]
        if len(problems) > MAX_PROBLEMS_SHOWN:
            lines.append(f"And {len(problems) - MAX_PROBLEMS_SHOWN:,} more.")
        separator = "\n  " if len(lines) > 1 else " "
        super().__init__(separator.join([f"{file or f'The {scope} harness'} is invalid:", *lines]))
