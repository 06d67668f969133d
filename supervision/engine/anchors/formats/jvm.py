"""Java's stack traces, and the runners that print them: Maven, Gradle and JUnit's own."""

import re
from collections.abc import Iterator
from dataclasses import replace

from supervision.engine.anchors.failure import Location, ReportedFailure, Rerun
from supervision.engine.anchors.formats.report import Explanation, Report
from supervision.engine.anchors.scanning import NUMBER, before, matches, opening, places, sections

_SOURCE = rf"(?P<file>[\w$-]+\.(?:java|kt|scala|groovy|clj)):(?P<line>{NUMBER})"
_FRAME = rf"^[ \t]*+(?:at )?(?:[\w.@-]*/+)?(?P<method>[\w$.]+)[^(\n]*\({_SOURCE}\)"
_LIBRARY = (
    r"(?:javax?|jdk|sun|com\.sun|jakarta|kotlinx?|scala|groovy|clojure|junit|worker|reactor|okhttp3"
    r"|org\.(?:junit|opentest4j|testng|hamcrest|assertj|mockito|gradle|springframework|hibernate|scalatest"
    r"|codehaus|slf4j|h2|postgresql|eclipse\.jetty|apache\.(?:maven|commons|catalina|tomcat))"
    r"|com\.(?:google\.(?:common|gson)|fasterxml)|io\.(?:netty|kotest|mockk|micronaut|quarkus)|net\.bytebuddy)\."
)
_MAVEN = (
    r"^(?:\[ERROR\] )?(?:(?P<suite>[\w.$]+)\.)?(?P<test>[\w$]+)(?P<case>[^\n]*?)"
    r"(?: --|  ?)\s?Time elapsed: .*<<< (?:FAILURE|ERROR)!$"
)


def explain(details: str) -> Explanation:
    """The deepest cause is the fault; what wraps it only passed it on."""
    causes = re.split(r"(?m)^\s*Caused by:\s", before(r"^[ \t]*+Suppressed: ", details))[::-1]
    frames = [_place(frame) for cause in causes for frame in matches(_FRAME, cause)]
    frames += [
        place for cause in causes for place in places(rf" at {_SOURCE}$", cause)
    ]  # Gradle's short form
    return opening(before(_FRAME, causes[0])), frames


def _place(frame: re.Match[str]) -> Location:
    package = "/".join(frame["method"].split(".")[:-2])
    return Location(frame["file"], int(frame["line"]), package, bool(re.match(_LIBRARY, frame["method"])))


def _explain_test(details: str, suite: str) -> Explanation:
    """A library's own tests are in its package, so what shares the test's package is the project's."""
    message, frames = explain(details)
    home = "/".join(suite.split(".")[:-1][:4])
    return message, [replace(p, library=False) if home and p.package.startswith(home) else p for p in frames]


def read_maven(text: str) -> Iterator[ReportedFailure]:
    for section in sections(_MAVEN, text, end=r"^\[[A-Z]+\] |^Running ") if "<<< " in text else ():
        test, case = section.head["test"], section.head["case"]
        if test == "Tests":  # a class's totals
            continue
        older = re.fullmatch(r"(.*)\(([\w$]+(?:\.[\w$]+)+)\)", case)  # test(a.Class), before Surefire 3
        suite = older[2] if older else section.head["suite"] or ""
        message, frames = _explain_test(section.body, suite)
        rerun = Rerun("maven", f"{suite}.{test}" if test[0].isupper() else f"{suite or '*'}#{test}")
        yield ReportedFailure(
            section.span, message, frames, None, test + (older[1] if older else case), suite, rerun
        )


def read_crashes(text: str) -> Iterator[ReportedFailure]:
    head = r'^(?:Exception in thread ".*?" |(?=[a-z][\w.]+\.[\w$]+(?:Exception|Error)\b))'
    for section in sections(head, text) if "\tat " in text else ():
        yield ReportedFailure(section.span, *explain(section.body))


GRADLE = Report(
    " FAILED",
    r"^(?P<suite>[\w.$]+) > (?:.* > )?(?P<test>.+?)(?:\(\))? FAILED$",
    r"^\S",
    explain,
    Rerun("gradle", "*{suite}"),
)
JUNIT_4 = Report("FAILURES!!!", r"^\d+\) (?P<test>.+)\((?P<suite>[\w.$]+)\)$", r"^FAILURES!!!", explain)
JUNIT_5 = Report(
    "MethodSource [",
    r"^    MethodSource \[className = '(?P<suite>.+?)', methodName = '(?P<test>.+?)'.*\n    => ",
    r"^ {0,2}[A-Z]",
    explain,
)
