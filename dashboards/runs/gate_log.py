"""A gate's whole log, unpacked a piece at a time so that its size never shows in memory."""

import codecs
import zlib
from collections.abc import AsyncIterator, Iterator
from itertools import islice

from supervision.engine.text import printable, shorten

PAGE_LINES = 500
_LONGEST_LINE = 2000
_PIECE_BYTES = 1 << 18


def find_lines(compressed: bytes, sought: str, start: int) -> tuple[list[tuple[int, str]], int | None]:
    """A page of numbered lines that hold `sought`, and the number that the next page starts at."""
    sought = sought.lower()
    numbered = islice(enumerate(_lines(compressed), 1), start - 1, None)
    matching = ((number, line) for number, line in numbered if sought in line.lower())
    page = [(number, _excerpt(line, sought)) for number, line in islice(matching, PAGE_LINES + 1)]
    return page[:PAGE_LINES], page[-1][0] if len(page) > PAGE_LINES else None


async def download(compressed: bytes) -> AsyncIterator[bytes]:
    for piece in _pieces(compressed):
        yield piece


def _pieces(compressed: bytes) -> Iterator[bytes]:
    unpacker = zlib.decompressobj()
    while piece := unpacker.decompress(compressed, _PIECE_BYTES):
        compressed = unpacker.unconsumed_tail
        yield piece


def _lines(compressed: bytes) -> Iterator[str]:
    unfinished: list[str] = []
    for text in codecs.iterdecode(_pieces(compressed), "utf-8", errors="replace"):
        *lines, rest = text.split("\n")
        if lines:
            lines[0], unfinished = "".join(unfinished) + lines[0], []
        unfinished.append(rest)
        yield from map(_cleaned, lines)
    if last := "".join(unfinished):
        yield _cleaned(last)


def _cleaned(line: str) -> str:
    return line if line.isprintable() else printable(line.removesuffix("\r"))


def _excerpt(line: str, sought: str) -> str:
    start = max(line.lower().find(sought) - _LONGEST_LINE // 2, 0)
    return shorten(f"…{line[start:]}" if start else line, _LONGEST_LINE)
