"""C and C++ at run time: assertions, sanitizers and test frameworks. Compilers are in `diagnostics`."""

from collections.abc import Iterator

from supervision.engine.anchors.failure import ReportedFailure, Rerun
from supervision.engine.anchors.formats.report import Explanation, Report
from supervision.engine.anchors.scanning import NUMBER, PATH, matches, opening, place_of, places, sections

_PLACE = rf"(?P<file>{PATH}):(?P<line>{NUMBER})"
_FRAME = rf"^(?: *#\d+ .* |==\d+== +(?:at|by) .* \(){_PLACE}"
_ASSERTIONS = (
    rf"^(?:\S+: )?{_PLACE}: .*?(?P<message>Assertion [`'‘].*)",
    rf"^(?P<message>Assertion failed: .*), file (?P<file>{PATH}), line (?P<line>{NUMBER})",
)
_MEMORY_FAULT = (
    r"^(?:==\d+== ?)?(?:ERROR|WARNING): (\w+Sanitizer: .*)|^Program received (signal .*)"
    r"|^==\d+== ((?:Invalid|Conditional jump|Use of unin|Mismatched|[\d,]+ .*definitely lost).*)"
)


def read_crashes(text: str) -> Iterator[ReportedFailure]:
    for pattern in _ASSERTIONS if "Assertion " in text else ():
        for line in matches(pattern, text):
            yield ReportedFailure(line.span(), line["message"], [place_of(line)])
    if "Sanitizer" in text or "==" in text or "Program received" in text:
        # Later reports tend to follow from the first.
        for fault in sections(_MEMORY_FAULT, text, end=r"^SUMMARY: "):
            yield ReportedFailure(
                fault.span, fault.head[fault.head.lastindex or 0], places(_FRAME, fault.body)
            )
            return


def read_gtest(text: str) -> Iterator[ReportedFailure]:
    if "[  FAILED  ]" not in text:
        return
    for run in sections(r"^(?:\d+: )?\[ RUN      \] (?P<test>\S+)", text, end=r"^(?:\d+: )?\[(?:---|===)"):
        details, failed, _ = run.body.partition("[  FAILED  ]")
        if failed:
            first = next(sections(rf"^(?:\d+: )?{_PLACE}: (?:Failure|error:)", details), None)
            frames = [place_of(first.head)] if first else []
            rerun = Rerun("gtest", run.head["test"])
            yield ReportedFailure(
                run.span, opening(first.body if first else details), frames, None, rerun.target, "", rerun
            )


def _catch(details: str) -> Explanation:
    failed = next(sections(rf"^{_PLACE}: FAILED:", details), None)
    return (opening(failed.body), [place_of(failed.head)]) if failed else (opening(details), [])


def _doctest(details: str) -> Explanation:
    return opening(details), places(rf"^{_PLACE}: (?:FATAL )?ERROR", details)


CATCH = Report(": FAILED:", r"^-{79}\n(?P<test>.+)\n(?P<suite>(?:  .*\n)*)-{79}$", r"^={79}", _catch)
DOCTEST = Report("[doctest]", rf"^{_PLACE}:\n(?:.+\n)??TEST CASE: +(?P<test>.+)", r"^={79}", _doctest)
UNITY = Report(":FAIL", rf"^{_PLACE}:(?P<test>\w+):FAIL:? ?(?P<message>.*)", r"\n")
BOOST = Report(': in "', rf'^(?P<file>{PATH})\((?P<line>{NUMBER})\): .*?error: in "(?P<test>.+?)":', r"\n")
