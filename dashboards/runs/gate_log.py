"""A gate's log is decompressed a chunk at a time, so that it is never whole in memory."""

import codecs
import zlib
from collections.abc import AsyncIterator, Iterator
from itertools import islice

from supervision.engine.text import printable, shorten

PAGE_LINES = 500
_MAX_LINE_LENGTH = 2000
_CHUNK_BYTES = 1 << 18


def find_lines(compressed: bytes, search: str, start: int) -> tuple[list[tuple[int, str]], int | None]:
    """Returns a page of numbered lines that hold `search`, and the line that the next page starts at."""
    search = search.lower()
    numbered = islice(enumerate(_lines(compressed), 1), start - 1, None)
    matching = ((number, line) for number, line in numbered if search in line.lower())
    page = [(number, _excerpt(line, search)) for number, line in islice(matching, PAGE_LINES + 1)]
    next_start = page[-1][0] if len(page) > PAGE_LINES else None
    return page[:PAGE_LINES], next_start


async def download(compressed: bytes) -> AsyncIterator[bytes]:
    for chunk in _decompress(compressed):
        yield chunk


def _decompress(compressed: bytes) -> Iterator[bytes]:
    decompressor = zlib.decompressobj()
    while chunk := decompressor.decompress(compressed, _CHUNK_BYTES):
        compressed = decompressor.unconsumed_tail
        yield chunk


def _lines(compressed: bytes) -> Iterator[str]:
    unfinished: list[str] = []
    for text in codecs.iterdecode(_decompress(compressed), "utf-8", errors="replace"):
        *lines, rest = text.split("\n")
        if lines:
            lines[0] = "".join(unfinished) + lines[0]
            unfinished = []
        unfinished.append(rest)
        yield from map(_printable_line, lines)
    if last := "".join(unfinished):
        yield _printable_line(last)


def _printable_line(line: str) -> str:
    return line if line.isprintable() else printable(line.removesuffix("\r"))


def _excerpt(line: str, search: str) -> str:
    start = max(line.lower().find(search) - _MAX_LINE_LENGTH // 2, 0)
    return shorten(f"…{line[start:]}" if start else line, _MAX_LINE_LENGTH)
