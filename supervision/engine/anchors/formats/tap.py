"""The Test Anything Protocol: node:test, tape, node-tap, bats and Perl's Test::More."""

import re
from collections.abc import Iterator
from textwrap import dedent

from supervision.engine.anchors.failure import Location, ReportedFailure, Rerun
from supervision.engine.anchors.formats import javascript
from supervision.engine.anchors.formats.general import places_in
from supervision.engine.anchors.scanning import NUMBER, Section, capture, opening, places, sections

CUE = r"not ok "
_VERDICT = r"^(?P<indent> *)(?P<failed>not )?ok (?:\d+(?: -)?|-) ?(?P<test>.*)"
_LOCATION = rf"^ *location: '(?P<file>.+):(?P<line>{NUMBER}):\d+'"
_NODE_TAP_PLACE = rf"^ *fileName: (?P<file>.+)\n *lineNumber: (?P<line>{NUMBER})"
_NOT_A_FAULT = r"failureType: '(?:subtestsFailed|cancelledByParent)'"


def read(text: str) -> Iterator[ReportedFailure]:
    if "not ok " not in text:
        return
    groups: dict[int, str] = {}
    heading = ""  # tape gives a verdict for each assertion, and names the test in a comment above them
    earlier = text.partition("not ok ")[0]
    for verdict in sections(_VERDICT, text):
        depth = len(verdict.head["indent"])
        announced = re.findall(r"(?m)^( *)# Subtest: (.*)", earlier)
        groups |= {len(indent): name for indent, name in announced}
        heading = (re.findall(r"(?m)^# (?!Subtest: )(.+)", earlier) or [heading])[-1]
        is_excused = re.search(r"(?i) # ?(?:todo|skip)", verdict.head["test"])
        if verdict.head["failed"] and not is_excused and not re.search(_NOT_A_FAULT, verdict.body):
            suite = " > ".join(name for indent, name in sorted(groups.items()) if indent < depth)
            yield (
                _node_test(verdict, suite, earlier)
                if "failureType: " in verdict.body
                else _test(verdict, suite, heading)
            )
        earlier = verdict.body


def _node_test(verdict: Section, suite: str, earlier: str) -> ReportedFailure:
    test = re.sub(r"\\([#\\])", r"\1", verdict.head["test"])
    declared = places(_LOCATION, verdict.body)[:1]
    if re.search(r"\n *exitCode: ", verdict.body):  # the file crashed, and its output came as comments
        output = re.sub(r"(?m)^# ", "", earlier)
        crash = next(javascript.read_crashes(output), ReportedFailure(verdict.span, opening(output)))
        return ReportedFailure(
            verdict.span, crash.message, [*crash.places, Location(test)], crash.code, halts=True
        )
    frames = [*javascript.explain(_field("stack", verdict.body))[1], *declared]
    code = _field("code", verdict.body).replace("ERR_TEST_FAILURE", "") or None
    file = declared[0].file if declared else ""
    # A pattern must match each level of a test that `t.test` nests, so the outermost stands for it.
    nested = suite and "Test.test (" in verdict.body
    rerun = Rerun("node", file, suite.partition(" > ")[0] if nested else test)
    message = opening(_field("error", verdict.body))
    return ReportedFailure(
        verdict.span, message, frames, code, test, f"{file.rpartition('/')[2]} {suite}", rerun
    )


def _test(verdict: Section, suite: str, heading: str) -> ReportedFailure:
    details = re.sub(r"(?m)^ *(?:#|---$|\.\.\.$)", "", capture(r"\A(?:\n[ #].*|\n$)*", verdict.body))
    test = verdict.head["test"].partition(" # time=")[0]
    frames = [*places(_NODE_TAP_PLACE, details), *javascript.explain(details)[1], *places_in(details)]
    script = next((place.file.removeprefix("./") for place in frames if place.file.endswith(".bats")), "")
    rerun = Rerun("bats", script, test) if script else None
    message = opening(re.split(r"\n *(?:at|stack):? ", details)[0]) or test
    if heading and "operator: " in details:
        test, message = heading, f"{test}: {message}"
    return ReportedFailure(verdict.span, message, frames, None, test or None, suite or script, rerun)


def _field(name: str, block: str) -> str:
    """A value of the YAML block under a verdict, which may run over several lines."""
    value = capture(rf"^( *){name}: (.*(?:\n(?:\1 .*|$))*)", block)
    return dedent(value.removeprefix("|-\n")).strip().strip("'\"")
