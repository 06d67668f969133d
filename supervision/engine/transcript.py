"""What every agent's output is turned into, whatever protocol carried it."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import TypeVar


class EntryKind(StrEnum):
    TEXT = "text"
    THOUGHT = "thought"
    TOOL_CALL = "tool-call"
    TOOL_RESULT = "tool-result"
    DENIED = "denied"
    STDERR = "stderr"
    NOTICE = "notice"
    ERROR = "error"


@dataclass(frozen=True, slots=True)
class Entry:
    """A piece of a transcript: one or more whole lines, with no newline after the last."""

    kind: EntryKind
    text: str
    title: str = ""  # a tool call or its result in one line, such as "Edit src/cart.py"
    call_id: str = ""  # ties a result to its call


@dataclass(frozen=True)
class Usage:
    """What an agent said it used. None is unreported, which is not zero."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None
    other_costs: dict[str, float] = field(default_factory=dict)  # by unit, never converted

    @property
    def tokens(self) -> int | None:
        return _sum(self.input_tokens, self.output_tokens)

    def __add__(self, other: "Usage") -> "Usage":
        units = self.other_costs | other.other_costs
        return Usage(
            _sum(self.input_tokens, other.input_tokens),
            _sum(self.output_tokens, other.output_tokens),
            _sum(self.cost_usd, other.cost_usd),
            {unit: self.other_costs.get(unit, 0) + other.other_costs.get(unit, 0) for unit in units},
        )


Number = TypeVar("Number", int, float)


def _sum(first: Number | None, second: Number | None) -> Number | None:
    if first is None or second is None:
        return second if first is None else first
    return first + second
