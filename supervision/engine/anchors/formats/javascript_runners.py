"""Jest, Vitest, Mocha and the other test runners of JavaScript."""

import re
from collections.abc import Iterator
from dataclasses import replace

from supervision.engine.anchors.failure import Location, ReportedFailure, Rerun
from supervision.engine.anchors.formats.javascript import explain, read_crashes
from supervision.engine.anchors.formats.report import Explanation, Report
from supervision.engine.anchors.scanning import NUMBER, before, capture, sections

_TEST_FILE = r"[^\s>\[][^\n>]*?\.(?:[cm]?[jt]sx?|vue|svelte)"
_JEST_NOTICES = ("Console", "Validation Warning", "Deprecation Warning", "Cannot log after")


def read_jest(text: str) -> Iterator[ReportedFailure]:
    head = rf"^ ?FAIL +(?:[\w@-]+ +)?(?P<file>{_TEST_FILE})(?: \(.*\))?$"
    for suite in sections(head, text, end=r"^ ?PASS |^Test Suites: ") if "● " in text else ():
        file = suite.head["file"]
        for report in sections(r"^  ● (.+)", suite.body, end=r"^ {0,2}\S"):
            *groups, test = report.head[1].split(" › ")
            if not groups and test.startswith(_JEST_NOTICES):
                continue
            message, frames = explain(report.body)
            if test == "Test suite failed to run":
                code = capture(r"error:? (TS\d+)", report.body) or None
                yield ReportedFailure(suite.span, message, [*frames, Location(file)], code, halts=True)
            else:
                yield _test(suite.span, (message, frames), Rerun("jest", file, test), groups)


def read_vitest(text: str) -> Iterator[ReportedFailure]:
    if "⎯" not in text:
        return
    head = rf"^ FAIL +(?:\|\S+\| +|\S+  +)?(?P<file>{_TEST_FILE})(?::\d+)?(?: > (?P<title>.+)| \[.*\])?$"
    alike = []  # tests that failed with the same error are listed above one copy of it
    for section in sections(head, text, end=r"^⎯"):
        alike.append(section)
        if not section.body.strip():
            continue
        message, frames = explain(section.body)
        for listed in alike:
            if title := listed.head["title"]:
                *groups, test = title.split(" > ")
                yield _test(
                    section.span, (message, frames), Rerun("vitest", listed.head["file"], test), groups
                )
            else:
                yield ReportedFailure(
                    section.span, message, [*frames, Location(listed.head["file"])], halts=True
                )
        alike = []
    for section in sections(r"^⎯+ (?:Unhandled Rejection|Uncaught Exception) ⎯+$", text, end=r"^⎯"):
        yield ReportedFailure(section.span, *explain(section.body), halts=True)


def read_mocha(text: str) -> Iterator[ReportedFailure]:
    head = r"^  \d+\) (?P<title>(?:.+\n(?= {7})){0,12}?.+):$"
    is_cypress = "  Running:  " in text  # It prints Mocha's report, but Mocha can't run its tests.
    for part in sections(r"^ +\d+ failing$", text, end=r"^ +\d+ passing") if " failing" in text else ():
        for report in sections(head, part.body):
            *groups, test = (line.strip() for line in report.head["title"].split("\n"))
            hook = re.match(r'"(?:before|after) \w+" hook|Uncaught error outside', test)
            rerun = None if hook or is_cypress else Rerun("mocha", "", " ".join([*groups, test]))
            message, frames = explain(report.body)
            frames += (
                [Location(file)] if (file := capture(r'"done\(\)" is called.*\((.+)\)$', report.body)) else []
            )
            yield ReportedFailure(
                part.span, message, frames, None, test, " ".join(groups), rerun, halts=bool(hook)
            )


def read_node_spec(text: str) -> Iterator[ReportedFailure]:
    """Of a file that crashed, the summary says only that it failed; the crash is further up."""
    crashes = read_crashes(text)
    for failure in _NODE_SPEC.read(text):
        crash = None if failure.test else next(crashes, None)
        yield replace(crash, halts=True) if crash else failure


def read_bun(text: str) -> Iterator[ReportedFailure]:
    """Bun names a test after its error."""
    for file in sections(rf"^(?:::group::)?(?P<file>{_TEST_FILE}):$", text) if "bun test v" in text else ():
        details = before(r"^\d+ tests? failed:", file.body)
        for verdict in sections(
            r"^(?:\((?:pass|skip)\)|✓|(?P<failed>\(fail\)|✗)) (.+?)(?: \[[\d.]+m?s\])?$", details
        ):
            if verdict.head["failed"]:
                thrown = re.split(r"(?m)^ *\^$", details.partition(verdict.head[0])[0])[-1]
                *groups, test = verdict.head[2].split(" > ")
                yield _test(file.span, explain(thrown), Rerun("bun", file.head["file"], test), groups)
            details = verdict.body


def _test(
    span: tuple[int, int], explanation: Explanation, rerun: Rerun, groups: list[str]
) -> ReportedFailure:
    message, frames = explanation
    suite = " > ".join([rerun.target, *groups])
    return ReportedFailure(span, message, [*frames, Location(rerun.target)], None, rerun.name, suite, rerun)


def _jasmine(details: str) -> Explanation:
    return explain(re.sub(r"(?m)^  (?:Message:|Stack:(?:\n.*Error.*)?)$", "", details))


def _ava(details: str) -> Explanation:
    shown, _, thrown = details.partition("\n\n  Error thrown in test:")
    return explain(thrown + shown if thrown else re.sub(r"(?m)^ +\d+: .*\n", "", details))


_NODE_SPEC = Report(
    "✖ failing tests:",
    rf"^test at (?P<file>.+):(?P<line>{NUMBER}):\d+\n"
    r"✖ (?:/.*|\S+\.[cm]?[jt]s|(?P<test>.+?))(?: \([\d.]+ms\))?$",
    r"^\S",
    explain,
    Rerun("node", "{file}", "{test}"),
)
JASMINE = Report(
    "  Message:\n",
    r"^\d+\) (?P<test>.+)(?=\n  Message:)",
    r"^\S",
    _jasmine,
    Rerun("jasmine", "", "{test}"),
)
PLAYWRIGHT = Report(
    " › ",
    rf"^  \d+\) (?:\[.*?\] › )?(?P<file>\S+):(?P<line>{NUMBER}):\d+ › (?P<suite>.* › )?(?P<test>.+?)[ ─]*$",
    r"^  \d+ (?:failed|flaky)",
    explain,
    Rerun("playwright", "{file}", "{test}"),
)
DENO = Report(
    " ERRORS\n",
    rf"^(?P<test>.+) => (?P<file>\S+):(?P<line>{NUMBER}):\d+(?=\nerror: )",
    r"^ FAILURES",
    explain,
    Rerun("deno", "{file}", "{test}"),
)
AVA = Report(
    "✘ [fail]: ",
    r"(?:^  ─\n\n|(?<=\n\n\n\n))  (?!\d+ (?:tests?|uncaught|unhandled) )(?P<suite>.* › )?(?P<test>\S.*)$",
    r"^  ─$",
    _ava,
)
UVU = Report("   FAIL ", r'^   FAIL +(?P<suite>.*?) *"(?P<test>.+)"$', r"^  Total:", explain)
