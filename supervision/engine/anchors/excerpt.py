"""Cutting a log of any size down to what the readers need, in one pass and bounded memory."""

import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

_BLOCK = 8 * 1024
_HEAD = 384 * 1024
_TAIL = 640 * 1024
_MIDDLE = 1536 * 1024
_HITS_PER_CUE = 24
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
    """Each cue has a budget of its own, so that noise which looks like one can't crowd out the others."""

    def __init__(self, cues: Sequence[str]) -> None:
        self.kept: list[str] = []
        self.recent: deque[str] = deque(maxlen=_CONTEXT_BLOCKS)
        self.overflowed = False
        self._hits_left = dict.fromkeys(cues, _HITS_PER_CUE)
        self._size = 0
        self._owed = _CONTEXT_BLOCKS

    def offer(self, block: str) -> None:
        self.recent.append(block)
        if self._size > _MIDDLE:
            self.overflowed = True
            return
        if self._has_cue(self._hits_left, block):
            self._owed = _CONTEXT_BLOCKS + 1
            self._charge(block)
        if self._owed:
            self._owed -= 1
            self._size += sum(map(len, self.recent))
            self.kept.extend(self.recent)
            self.recent.clear()

    def _charge(self, block: str) -> None:
        for cue in [cue for cue in self._hits_left if self._has_cue([cue], block)]:
            self._hits_left[cue] -= 1
            if not self._hits_left[cue]:
                del self._hits_left[cue]
                self.overflowed = True

    @staticmethod
    def _has_cue(cues: Collection[str], block: str) -> bool:
        return bool(cues and re.search(rf"\n[ \t]*+(?:{'|'.join(cues)})", "\n" + block, re.MULTILINE))


def _blocks(runs: Iterable[str]) -> Iterator[str]:
    for run in runs:
        start = 0
        while start < len(run):
            end = run.find("\n", start + _BLOCK) + 1 or len(run)
            yield run[start:end]
            start = end
