"""pytest, in each of its traceback styles."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from supervision.engine.anchors.failure import Location, ReportedFailure, Rerun
from supervision.engine.anchors.formats.python import FRAME, trace
from supervision.engine.anchors.scanning import (
    NUMBER,
    SPACED_PATH,
    Section,
    before,
    capture,
    matches,
    opening,
    places,
    search,
    sections,
)

CUE = r"E   |(?:FAILED|ERROR) \S+\.py|=+ (?:FAILURES|ERRORS|PASSES|short test)"
_PART = r"^=+ (?:FAILURES|ERRORS) =+$"
_PART_END = r"^=+ (?:PASSES|XFAILURES|warnings summary|short test summary info|slowest .*|tests coverage) =+$"
_TOTALS = r"^=* ?\d+ (?:failed|passed|errors?)\b.* in \d"
_TITLE = r"^_+ (?!_ )(?P<stage>ERROR (?:at \w+ of|collecting) )?(?P<title>.*[^_ \n].*) _+$"
_NODE = r"(?P<node>[^\s:\[][^\n:\[]*\.\w+(?:::[^\s\[]+(?:\[.*?\])?)?)"
_SUMMARY = rf"^(?:FAILED|ERROR|SUBFAIL\w*(?:\(.*?\)|\[.*?\]| )*) {_NODE}(?: - (?P<message>.*)| *)$"
_PLACE = rf"^(?P<file>{SPACED_PATH}):(?P<line>{NUMBER})(?::(?: in \S+| [\w.]*)?)?$"
_ONE_LINE = rf"^(?P<file>{SPACED_PATH}):(?P<line>{NUMBER}): (?P<message>.+)"


@dataclass(frozen=True)
class _Listed:
    """A line of the short summary, the one part of the report that has a test's whole id."""

    node: str
    message: str
    span: tuple[int, int]

    @property
    def title(self) -> str:
        path, bracket, case = self.node.partition("[")
        return (".".join(path.split("::")[1:]) or path) + bracket + case


def read(text: str) -> Iterator[ReportedFailure]:
    yield from _start_up_errors(text)
    listed = _listed(text)
    by_title: dict[str, list[_Listed]] = {}
    for entry in listed:
        by_title.setdefault(entry.title, []).append(entry)
    told: set[str] = set()
    bare: list[list[Location]] = []
    for part in sections(_PART, text, end=f"{_PART_END}|{_TOTALS}"):
        reports = list(sections(_TITLE, part.body))
        if not reports:  # --tb=line
            bare += [[place] for place in places(_ONE_LINE, part.body)]
        for report in reports:
            title = report.head["title"].removeprefix("[doctest] ")
            namesakes = by_title.get(title) or by_title.get(title.partition(" ")[0], [])  # or a subtest
            node = _node(report, [entry.node for entry in namesakes if entry.node not in told], namesakes)
            told.add(node)
            yield _failure(report, node, offset=part.head.end())
    untold = [entry for entry in listed if entry.node not in told]
    for index, entry in enumerate(untold):
        frames = bare[index] if len(bare) == len(untold) else []
        yield _test(entry.span, entry.message, frames, entry.node)


def _listed(text: str) -> list[_Listed]:
    return [
        _Listed(line["node"], line["message"] or "", (part.head.end() + line.start(), part.span[1]))
        for part in sections(r"^=+ short test summary info =+$", text, end=_TOTALS)
        for line in matches(_SUMMARY, part.body)
    ]


def _node(report: Section, free: list[str], namesakes: list[_Listed]) -> str:
    """The test's id. Two files may each have a test of this name, and the summary may be turned off."""
    if free or namesakes:
        named = [node for node in free if node.partition("::")[0] + ":" in report.body]
        return (named or free or [namesakes[0].node])[0]
    if "collecting" in (report.head["stage"] or ""):
        return str(report.head["title"])
    path, bracket, case = report.head["title"].partition("[")
    file = next((place.file for place in places(_PLACE, report.body) if "test" in place.file), "")
    return f"{file}::{path.replace('.', '::')}{bracket}{case}"


def _failure(report: Section, node: str, *, offset: int) -> ReportedFailure:
    span = (report.span[0] + offset, report.span[1] + offset)
    return _test(span, *_explanation(before(r"^-+ (?:Captured|Hypothesis) .*-$", report.body)), node)


def _test(span: tuple[int, int], message: str, frames: list[Location], node: str) -> ReportedFailure:
    file, _, name = node.partition("::")
    frames = [*frames, Location(file)] if file else frames
    if not name:
        return ReportedFailure(span, message, frames, halts=True)
    path, bracket, case = name.partition("[")
    *classes, test = path.split("::")
    rerun = Rerun("pytest", node) if file else None
    return ReportedFailure(
        span, message, frames, None, test + bracket + case, "::".join([file, *classes]), rerun
    )


def _explanation(report: str) -> tuple[str, list[Location]]:
    raised = [run[0] for run in matches(r"(?:^E(?: .*)?\n)+", report + "\n")]
    if not raised and search(FRAME, report):  # --tb=native, exception groups, and doctests that raise
        message, frames = trace(report)
        return message, [*frames, *places(_PLACE, report)]
    frames = places(_PLACE, report)[::-1]
    if not raised:
        return opening(capture(r"^(?:Expected|Differences)(?s:.*)", report) or report), frames
    said = re.sub(r"(?m)^E", "", raised[-1])
    if syntax_error := capture(r"^ *((?:Syntax|Indentation|Tab)Error.*)", said):
        return syntax_error, [*places(FRAME, said)[::-1], *frames]
    return opening(said), frames


def _start_up_errors(text: str) -> Iterator[ReportedFailure]:
    for section in sections(r"^\w+ while loading conftest .*", text, end=r"^\n"):
        yield ReportedFailure(section.span, *_explanation(section.body), halts=True)
    for section in sections(r"^~+ Stack of MainThread .*", text, end=r"^[+~]{5}"):  # pytest-timeout's thread
        yield ReportedFailure(section.span, "Timeout", trace(section.body)[1], halts=True)
