"""Precedence: which signal, in which message, names the cause."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product, takewhile

from supervision.engine.causes import Cause
from supervision.engine.diagnosis import table
from supervision.engine.diagnosis.messages import Message
from supervision.engine.diagnosis.names import without_names, without_possible_names
from supervision.engine.diagnosis.signal import Signal

# A last message often gives only the outline ("429", "500") of what the one before it spelled out.
_SHARPER = {
    Cause.RATE_LIMITED: Cause.QUOTA,
    Cause.SERVER_ERROR: Cause.CONTEXT_OVERFLOW,
}
# The wording of these causes holds the name of a program or a file.
_TOLD_BY_NAMES = (Cause.NOT_INSTALLED, Cause.UNKNOWN)
_LEAD_IN_CHARS = 60  # an unlabelled error comes to the point within this many
# An error ends its clause or goes on with details. Prose makes it a subject: "Connection refused is logged".
_CLAUSE_END = re.compile(
    r"\w*(?:$|[^\w ]| [^a-z]| (?:for|on|in|to|at|of|by|from|with|until|because|due|and|or|but|please|resets?"
    r"|provided|found|reached|exceeded|limit|sending|while|the|as|upstream|allowed|window)\b)"
)
# An error opens with its subject. Prose reaches it through a clause: "Uploads over the limit get a 413".
_CLAUSE_BEFORE = re.compile(
    r"\b(?:with|for|on|over|about|after|from|gets?|gave|got|when|if|here)\b[^:·]*$| (?:an?|the) $"
)
_NAME = re.compile(r"\S+")
_OPEN_PATH = re.compile(r"[/\\][\w.-]*$")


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

    @property
    def is_announced(self) -> bool:
        """Whether the message states this as an error, rather than speaks of it."""
        text = self.message.flat
        is_quoted = text[: self.start].endswith((' "', " `", " “"))
        stands_alone = _CLAUSE_END.match(text, self.end) is not None and not is_quoted
        comes_first = self.start <= _LEAD_IN_CHARS and not _CLAUSE_BEFORE.search(text, 0, self.start)
        return self.message.is_labelled or (comes_first and stands_alone and not self.message.explains)


def find_users(messages: Sequence[Message], signals: Iterable[Signal]) -> Finding | None:
    """A user's pattern may be anchored to a line, so each line is tried as well as the whole."""
    signals = tuple(signals)
    wholes_and_lines = (
        part for message in reversed(messages) for part in (*map(Message, message.lines), message)
    )
    return (
        next(filter(None, (_first(part, signals, part.flat) for part in wholes_and_lines)), None)
        if signals
        else None
    )


def find(messages: Sequence[Message]) -> Finding | None:
    """The latest message that shows anything decides."""
    findings = filter(None, map(match, reversed(messages)))
    latest = next(findings, None)
    if latest and _is_overtaken(latest, messages):
        return None
    if latest and latest.cause in _SHARPER and latest.signal is not table.BRIEF_LIMIT:
        earlier = next(findings, None)
        if earlier and earlier.cause is _SHARPER[latest.cause] and not earlier.message.is_retry:
            return earlier
    return latest


def _is_overtaken(finding: Finding, messages: Sequence[Message]) -> bool:
    """Whether it may be the model's words, and the program then died of something else."""
    if finding.is_announced or finding.message.is_retry:
        return False
    later = takewhile(lambda other: other != finding.message, reversed(messages))
    return any(other.is_death or (other.is_labelled and not other.is_wrapper) for other in later)


def find_hint(messages: Sequence[Message]) -> Finding | None:
    hint = next(filter(None, map(_hint, reversed(messages))), None)
    return None if hint and _is_overtaken(hint, messages) else hint


def find_topic(messages: Sequence[Message]) -> Finding | None:
    """A guess from the last error's subject, or from the last words where none is labelled an error."""
    last = [message for message in messages if message.is_labelled][-1:] or messages[-1:]
    for message, signal in product(last, table.TOPICS):
        if found := signal.regex.search(without_possible_names(message.flat)):
            return Finding(signal, message, *found.span())
    return None


@lru_cache(maxsize=512)
def match(message: Message) -> Finding | None:
    return _first(message, table.SIGNALS, without_names(message.flat))


@lru_cache(maxsize=512)
def _hint(message: Message) -> Finding | None:
    return _first(message, table.HINTS, without_names(message.flat))


def _first(message: Message, signals: Iterable[Signal], words: str) -> Finding | None:
    for signal in signals:
        for found in signal.regex.finditer(message.flat if signal.cause in _TOLD_BY_NAMES else words):
            if not _is_file_name(found):
                return Finding(signal, message, *found.span())
    return None


def _is_file_name(found: re.Match[str]) -> bool:
    before = found.string[max(found.start() - 80, 0) : found.start()]
    return _NAME.fullmatch(found[0]) is not None and _OPEN_PATH.search(before) is not None
