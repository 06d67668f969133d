"""Cutting a log of any size down to what the readers need, in one pass and bounded memory."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

_BLOCK = 8 * 1024
_HEAD = 512 * 1024
_TAIL = 512 * 1024
_MIDDLE = 1024 * 1024
_CONTEXT_BLOCKS = 3


@dataclass(frozen=True)
class Excerpt:
    text: str
    lost_failures: bool


def excerpt(runs: Iterable[str], cues: Sequence[str]) -> Excerpt:
    """The log's start, its end, and the stretches between them that are near a cue."""
    head: list[str] = []
    tail: deque[str] = deque()
    middle = _Middle(cues)
    head_size = tail_size = 0
    for block in _blocks(runs):
        if head_size < _HEAD:
            head.append(block)
            head_size += len(block)
            continue
        tail.append(block)
        tail_size += len(block)
        while tail_size > _TAIL:
            tail_size -= len(tail[0])
            middle.offer(tail.popleft())
    return Excerpt("".join([*head, *middle.kept, *middle.recent, *tail]), middle.overflowed)


class _Middle:
    def __init__(self, cues: Sequence[str]) -> None:
        self.kept: list[str] = []
        self.recent: deque[str] = deque(maxlen=_CONTEXT_BLOCKS)
        self.overflowed = False
        self._cue = rf"\n[ \t]*+(?:{'|'.join(cues)})"
        self._size = 0
        self._owed = _CONTEXT_BLOCKS

    def offer(self, block: str) -> None:
        self.recent.append(block)
        if self.overflowed:
            return
        if re.search(self._cue, "\n" + block, re.MULTILINE):
            self._owed = _CONTEXT_BLOCKS + 1
        if self._owed:
            self._owed -= 1
            self._size += sum(map(len, self.recent))
            self.kept.extend(self.recent)
            self.recent.clear()
            self.overflowed = self._size > _MIDDLE


def _blocks(runs: Iterable[str]) -> Iterator[str]:
    for run in runs:
        start = 0
        while start < len(run):
            end = run.find("\n", start + _BLOCK) + 1 or len(run)
            yield run[start:end]
            start = end
