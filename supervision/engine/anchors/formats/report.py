"""A test runner that prints a heading for each failure and the details under it, described as data."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from supervision.engine.anchors.failure import Format, Location, Rank, ReportedFailure, Rerun
from supervision.engine.anchors.formats.general import places_in
from supervision.engine.anchors.scanning import Section, before, capture, opening, place_of, sections

Explanation = tuple[str, list[Location]]
_STACK_START = r"^[ \t]*+(?:at |# \S+:\d|from \S+:\d|stacktrace:|Stack ?[tT]race:|Stack:)"


def plainly(details: str) -> Explanation:
    return opening(before(_STACK_START, details) or details), places_in(details)


@dataclass(frozen=True)
class Report:
    sign: str  # plain text that each such log holds, which spares the others a search
    head: str  # may have the groups test, suite, file, line and message
    end: str  # where a failure's details stop, if the next heading doesn't come first
    explain: Callable[[str], Explanation] = plainly
    rerun: Rerun | None = None  # its target and name are templates over the heading's groups

    def format(self, cue: str = "") -> Format:
        return Format(Rank.TEST, self.read, cue)

    def read(self, text: str) -> Iterator[ReportedFailure]:
        if self.sign in text:
            yield from map(self._failure, sections(self.head, text, end=self.end))

    def _failure(self, section: Section) -> ReportedFailure:
        said = defaultdict(str, section.head.groupdict(""))
        message, frames = self.explain(said["message"] + section.body)
        if said["file"]:
            frames = [*frames, place_of(section.head)]
        rerun = self.rerun and Rerun(
            self.rerun.runner, self.rerun.target.format_map(said), self.rerun.name.format_map(said)
        )
        code = capture(r"^[ \t]*+code: '(\w+)'", section.body) or None
        suite = " ".join(filter(None, [said["file"], *said["suite"].split()]))
        test = said["test"].strip() or None
        return ReportedFailure(
            section.span, message, frames, code, test, suite, rerun if test else None, not test
        )
