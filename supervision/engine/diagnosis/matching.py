"""Precedence: which signal, in which message, names the cause."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

from supervision.engine.causes import Cause
from supervision.engine.diagnosis import table
from supervision.engine.diagnosis.messages import Message
from supervision.engine.diagnosis.signal import Signal

_BUILT_IN = (*table.WORDING, *table.STATUSES, *table.NO_ANSWER, *table.OTHER_FAULTS)

# A last message often gives only the outline ("429", "fetch failed") of what the one before it spelled out.
_SHARPER = {
    Cause.RATE_LIMITED: Cause.QUOTA,
    Cause.SERVER_ERROR: Cause.CONTEXT_OVERFLOW,
}


@dataclass(frozen=True)
class Finding:
    signal: Signal
    message: Message
    start: int
    end: int

    @property
    def cause(self) -> Cause:
        return self.signal.cause

    @property
    def evidence(self) -> str:
        return self.message.line_at(self.start, self.end)


def find_users(messages: Sequence[Message], signals: Iterable[Signal]) -> Finding | None:
    """A user's pattern may be anchored to a line, so each line is tried as well as the whole."""
    signals = tuple(signals)
    wholes_and_lines = (
        part for message in reversed(messages) for part in (*map(Message, message.lines), message)
    )
    return next(filter(None, (_first(part, signals) for part in wholes_and_lines)), None) if signals else None


def find(messages: Sequence[Message]) -> Finding | None:
    """The latest message that shows anything decides."""
    findings = filter(None, map(match, reversed(messages)))
    latest = next(findings, None)
    if latest and latest.cause in _SHARPER:
        earlier = next(findings, None)
        if earlier and earlier.cause is _SHARPER[latest.cause] and not earlier.message.is_retry:
            return earlier
    return latest


def find_hint(messages: Sequence[Message]) -> Finding | None:
    return next(filter(None, (_first(message, table.HINTS) for message in reversed(messages))), None)


@lru_cache(maxsize=512)
def match(message: Message) -> Finding | None:
    return _first(message, _BUILT_IN)


def _first(message: Message, signals: Iterable[Signal]) -> Finding | None:
    for signal in signals:
        if found := signal.regex.search(message.flat):
            return Finding(signal, message, *found.span())
    return None
