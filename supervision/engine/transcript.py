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
class TokenCount:
    """The tokens of one reply, or of all the replies of one model, in the detail that a price needs."""

    input: int | None  # The cached tokens are part of it.
    output: int | None  # The thinking tokens are part of it.
    cache_read: int = 0
    cache_write: int = 0
    cache_write_1h: int = 0  # This part of `cache_write` is kept for an hour, which costs more.
    model: str = ""
    cost_usd: float | None = None  # It is set where the program gives its own figure.


@dataclass(frozen=True)
class Usage:
    """What an agent used. None is unreported, which is not zero."""

    input_tokens: int | None = None
    output_tokens: int | None = None
    cost_usd: float | None = None
    other_costs: dict[str, float] = field(default_factory=dict)  # by unit, never converted
    is_estimate: bool = False  # Some of the cost is not the program's own figure.
    notional_usd: float = 0.0  # A subscription covers this part of the cost, so it is not billed.

    @property
    def tokens(self) -> int | None:
        return _sum(self.input_tokens, self.output_tokens)

    @property
    def billed_usd(self) -> float | None:
        return None if self.cost_usd is None else round(self.cost_usd - self.notional_usd, 9)

    def __add__(self, other: "Usage") -> "Usage":
        units = self.other_costs | other.other_costs
        cost = _sum(self.cost_usd, other.cost_usd)
        return Usage(
            _sum(self.input_tokens, other.input_tokens),
            _sum(self.output_tokens, other.output_tokens),
            None if cost is None else round(cost, 9),
            {unit: self.other_costs.get(unit, 0) + other.other_costs.get(unit, 0) for unit in units},
            self.is_estimate or other.is_estimate,
            round(self.notional_usd + other.notional_usd, 9),
        )


Number = TypeVar("Number", int, float)


def _sum(first: Number | None, second: Number | None) -> Number | None:
    if first is None or second is None:
        return second if first is None else first
    return first + second
