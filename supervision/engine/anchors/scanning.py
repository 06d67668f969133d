"""The few ways in which the readers look through a log. Patterns compile on first use, for a quick start."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice, pairwise

from supervision.engine.anchors.failure import Location

# A file name with an extension. Only where the pattern around it marks both ends may a path hold spaces.
# Web frameworks have folders such as (shop) and [id].
_PATH_CHARS = r"[^\s:()\[\]'\"`<>,=|]*"
_ROUTE = r"(?<=/)(?:\([\w.-]+\)|\[{1,2}[\w.-]+\]{1,2})"
PATH = rf"(?:[A-Za-z]:)?{_PATH_CHARS}(?:{_ROUTE}{_PATH_CHARS}){{0,8}}\.[A-Za-z][\w+]{{0,9}}"
SPACED_PATH = r"(?:[A-Za-z]:)?[^\s:'\"<>=|][^\n\t:'\"<>=|]{0,250}\.[A-Za-z][\w+]{0,9}"
NUMBER = r"\d{1,9}"
_MESSAGE_LINES = 6


@dataclass(frozen=True)
class Section:
    head: re.Match[str]
    body: str

    @property
    def span(self) -> tuple[int, int]:
        return self.head.start(), self.head.end() + len(self.body)


def matches(pattern: str, text: str) -> Iterator[re.Match[str]]:
    return re.finditer(pattern, text, re.MULTILINE)


def search(pattern: str, text: str) -> re.Match[str] | None:
    return re.search(pattern, text, re.MULTILINE)


def capture(pattern: str, text: str) -> str:
    """The text of the last group that took part in the first match; empty with no match."""
    found = search(pattern, text)
    return found[found.lastindex or 0] if found else ""


def before(pattern: str, text: str) -> str:
    found = search(pattern, text)
    return text[: found.start()] if found else text


def sections(head: str, text: str, *, end: str = "") -> Iterator[Section]:
    """Each match of `head` with what follows it, up to the next one or to `end`."""
    for this, following in pairwise(chain(matches(head, text), [None])):
        if this:
            stop = following.start() if following else len(text)
            ending = end and re.compile(end, re.MULTILINE).search(text, this.end(), stop)
            yield Section(this, text[this.end() : ending.start() if ending else stop])


def place_of(match: re.Match[str]) -> Location:
    line = match.groupdict().get("line")
    return Location(match["file"], int(line) or None if line else None)


def places(pattern: str, text: str) -> list[Location]:
    """A place for each match of a pattern that has the groups `file` and `line`."""
    return [place_of(match) for match in matches(pattern, text)]


def opening(text: str) -> str:
    """The first lines that say anything."""
    return " ".join(line[0] for line in islice(matches(r"\S.*", text), _MESSAGE_LINES))
