"""Output with no structure: a text agent's standard output, and every agent's standard error."""

import re
from collections import deque

from supervision.engine.streams.record import MAX_REPORT_CHARS, clip
from supervision.engine.text import printable

MAX_LINES = 400

RETRY = re.compile(
    r"\b(?:(?<!before )retrying|reconnecting|will retry|(?<!before )trying again|backing off"
    r"|waiting for (?:the )?network"
    r"|attempt \d+(?: ?(?:/|of) ?\d+)? failed|retry(?: attempt)? #?\d+ ?(?:/|of) ?\d+)\b",
    re.IGNORECASE,
)
# What Node prints under a retry line: the error's stack and its fields.
_ERROR_DUMP = re.compile(r"\s+at \S|\s+\[?(?:status|code|cause|errno|syscall|address|port)\]?: |[\s\]},]*$")


def shows_life(block: str) -> bool:
    """Whether the block has anything but an agent's retries."""
    lines = block.split("\n", MAX_LINES)
    return not all(RETRY.search(line, 0, 2_000) or _ERROR_DUMP.match(line) for line in lines)


class Tail:
    """The last lines of a channel, each with the step of the turn at which it came."""

    def __init__(self) -> None:
        self._lines: deque[tuple[int, str]] = deque(maxlen=MAX_LINES)

    def add(self, block: str, step: int) -> None:
        lines = block.rsplit("\n", MAX_LINES)[-MAX_LINES:]
        self._lines.extend((step, clip(line, MAX_REPORT_CHARS)) for line in lines)

    def since(self, step: int) -> str:
        return printable("\n".join(line for came, line in self._lines if came >= step))
