"""Python's tracebacks, and the runners that print them: unittest, Django and doctest."""

from collections.abc import Iterator

from supervision.engine.anchors.failure import Location, ReportedFailure, Rerun
from supervision.engine.anchors.scanning import (
    NUMBER,
    capture,
    matches,
    opening,
    place_of,
    places,
    search,
    sections,
)

FRAME = rf'^[E |]*File "(?P<file>[^"\n]+)", line (?P<line>{NUMBER})'
UNITTEST_CUE = r"(?:FAIL|ERROR): \S+ \("
_UNITTEST = r"^={20,}\n(?:FAIL|ERROR|UNEXPECTED SUCCESS): (?P<test>\S+)(?: \((?P<id>[\w.]+)\))?(?P<case>.*)"
_TRACEBACK = r"^[ |+]*(?:Exception Group )?Traceback \(most recent call last\):"
_EXCEPTION = r"^(?: +\| )?([A-Za-z_][\w.<>]*(?::.*|$)(?:\n(?!\n|Traceback|[ +]*-{10}).*){0,4})"


def trace(text: str) -> tuple[str, list[Location]]:
    """The exception that ended a chain of tracebacks, and the frames from its innermost outward."""
    frames = list(matches(FRAME, text))
    message = capture(_EXCEPTION, text[frames[-1].end() :]) if frames else ""
    return message or opening(text), [place_of(frame) for frame in reversed(frames)]


def read_unittest(text: str) -> Iterator[ReportedFailure]:
    for section in sections(_UNITTEST, text, end=r"^-{20,}\nRan \d+ test"):
        test, suite = section.head["test"], section.head["id"] or ""
        report = section.body.partition("\nStdout:\n")[0].partition("\nStderr:\n")[0]
        message, frames = trace(report.partition("-" * 70)[2] or report)
        if example := next(read_doctest(report), None):
            message, frames = example.message, list(example.places)
        if "_FailedTest" in suite:
            yield ReportedFailure(section.span, message, frames, halts=True)
            continue
        suite = suite.removesuffix(f".{test}")
        is_fixture = test.startswith(("setUp", "tearDown"))
        rerun = Rerun("unittest", suite if is_fixture else f"{suite}.{test}") if suite else None
        case = section.head["case"]
        yield ReportedFailure(
            section.span, message, frames, None, test, suite + case, rerun, halts=is_fixture
        )


def read_doctest(text: str) -> Iterator[ReportedFailure]:
    head = rf'^File "(?P<file>[^"\n]+)", line (?P<line>{NUMBER}), in (?P<test>.+)\n(?=Failed example:)'
    for section in sections(head, text, end=r"^\*{20}|^-{20}") if "Failed example:" in text else ():
        if text[max(0, section.head.start() - 5) : section.head.start()] == "----\n":
            continue  # unittest ran it, and its reader reports it
        raised, frames = trace("\n".join(line[4:] for line in section.body.split("\n")))
        message = raised if frames else opening(section.body)
        yield ReportedFailure(
            section.span, message, [*frames, place_of(section.head)], test=section.head["test"]
        )


def read_crashes(text: str) -> Iterator[ReportedFailure]:
    if 'File "' not in text:
        return
    for section in sections(_TRACEBACK, text, end=r"^(?:\S.*\n){6}"):
        # The section ends before the exception's own line where plain output follows it.
        start, end = section.span
        ending = text[end : end + 2000] if not search(_EXCEPTION, section.body) else ""
        yield ReportedFailure((start, end), *trace(section.body + ending.partition("\n")[0]))
    for match in matches(
        rf"{FRAME}\n(?:    .*\n){{0,3}}(?P<message>(?:Syntax|Indentation|Tab)Error.*)", text
    ):
        yield ReportedFailure(match.span(), match["message"], [place_of(match)])
    for section in sections(r"^(?:Fatal Python error: .*|Timeout \(.*\)!)", text):
        yield ReportedFailure(section.span, section.head[0], places(FRAME, section.body))
