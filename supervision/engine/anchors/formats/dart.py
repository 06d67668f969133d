"""`dart test` and `flutter test`."""

import re
from collections.abc import Iterator
from dataclasses import replace

from supervision.engine.anchors.failure import Location, ReportedFailure
from supervision.engine.anchors.formats.report import Explanation, Report
from supervision.engine.anchors.scanning import NUMBER, before, capture, matches, opening, sections

CUE = r"══╡ EXCEPTION|[\d:]+ \+\d.* \[E\]$"

_FRAME = rf"(?:^ +(?:\w+:(?=file:))?|^#\d+ .*\()(?P<file>\S+\.dart)[ :](?P<line>{NUMBER})(?::\d+)?\b"
_SDK_PACKAGE = r"flutter(?:_\w+)?|test(?:_api|_core)?|matcher|async|fake_async|stack_trace"


def read(text: str) -> Iterator[ReportedFailure]:
    """A widget test's verdict only points at the exceptions that Flutter printed above it."""
    start = 0
    for failure in _VERDICT.read(text):
        above = text[start : failure.span[0]]
        exception = next(sections(r"^═+╡ EXCEPTION CAUGHT BY .*", above, end=r"^═{20}"), None)
        if exception and "See exception logs above" in failure.message:
            message, frames = _explain(exception.body)
            span = (start + exception.span[0], failure.span[1])
            yield replace(failure, span=span, message=message, places=frames)
        else:
            yield failure
        start = failure.span[1]


def _explain(details: str) -> Explanation:
    thrown = capture(r"^The following (?:.*\n)?.*?:\n((?:.+\n)+)", details)
    frames = [_location(frame["file"], int(frame["line"])) for frame in matches(_FRAME, details)]
    return opening(thrown or before(_FRAME, details)), frames


def _location(uri: str, line: int) -> Location:
    """A package's files are under lib/. Nothing in the log says which package is the project's own."""
    in_package = re.fullmatch(r"package:(\w+)/(.+)", uri)
    if in_package is None:
        return Location(uri, line, library=uri.startswith("dart:"))
    package, path = in_package.groups()
    is_library = path.startswith("src/") or re.fullmatch(_SDK_PACKAGE, package) is not None
    return Location(f"lib/{path}", line, library=is_library)


_VERDICT = Report(
    " [E]\n", r"^(?:\d\d:\d\d )?\+\d+[ ~\d]* -\d+: (?:\S+\.dart: )?(?P<test>.+) \[E\]$", r"^\S", _explain
)
