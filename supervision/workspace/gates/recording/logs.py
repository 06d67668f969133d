"""What a gate's log says of its tests, where no runner wrote a report."""

import mmap
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from supervision.engine.anchors import Findings
from supervision.engine.anchors.cleaning import clean
from supervision.engine.outcomes import Case, Outcome, TestRecord, short_name
from supervision.workspace.commands.gate_logs import read_findings
from supervision.workspace.gates.recording.reports import Run

_CARGO_LINE = re.compile(
    r"^(?: +Running (?:unittests )?(?P<target>\S+) \(.*\)"
    r"| +Doc-tests \S+"
    r"|running (?P<planned>\d{1,9}) tests?"
    r"|test (?P<name>\S.*?)(?: - should panic| - compile(?: fail)?)?"
    r" \.\.\. (?P<outcome>ok|FAILED|ignored)\b.*"
    r"|(?P<end>test result: ).*)$",
    re.MULTILINE,
)
_CARGO_OUTCOMES = {"ok": Outcome.PASSED, "FAILED": Outcome.FAILED, "ignored": Outcome.SKIPPED}
_DOC_TEST = re.compile(r"(?P<file>\S+) - (?P<item>.*?) ?\(line \d+\)")
# Unittest counts these among the tests that ran.
_UNITTEST_SKIPS = rb"\n(?:OK|FAILED) \((?:[a-z =\d]+, )*?((?:(?:skipped|expected failures)=\d{1,9}(?:, )?)+)"


def names_and_counts(log: Path, findings: Findings, *, command: str, root: Path, passed: bool) -> TestRecord:
    if passed and findings.tests_ran:  # a gate that passed has no anchors, whatever it printed
        findings = read_findings(log, command=command, exit_code=1, repo=root)
    failures = [
        Case(anchor.suite.strip(), anchor.test, Outcome.FAILED, message=anchor.message)
        for anchor in findings.anchors
        if anchor.test
    ]
    ran = findings.tests_ran
    if ran:
        skips = b" ".join(_find_all(_UNITTEST_SKIPS, log))
        ran = max(0, ran - sum(map(int, re.findall(rb"\d+", skips))))
    return TestRecord(tuple(Run(failures).numbered_cases()), ran=ran)


def cargo_runs(log: Path, findings: Findings) -> list[Run]:
    """One for each test program. Rust's test harness has no other report on a stable compiler."""
    if not _find_all(rb"\nrunning \d+ tests?\r?\n", log):
        return []
    messages = {short_name(anchor.test): anchor.message for anchor in findings.anchors if anchor.test}
    runs = []
    target = ""
    cases: list[Case] | None = None
    planned = 0
    for line in _cargo_lines(log):
        if line["name"]:
            if cases is not None:
                case = _cargo_case(target, line["name"], _CARGO_OUTCOMES[line["outcome"]])
                message = messages.get(case.short_name, "") if case.outcome == Outcome.FAILED else ""
                cases.append(replace(case, message=message))
            continue
        if cases is not None:
            runs.append(Run(cases, ended=bool(line["end"]) and len(cases) >= planned))
        cases = [] if line["planned"] else None
        planned = int(line["planned"] or 0)
        target = line["target"] or target
    if cases is not None:
        runs.append(Run(cases, ended=False))
    return runs if any(run.cases for run in runs) else []


def _cargo_case(target: str, name: str, outcome: Outcome) -> Case:
    if example := _DOC_TEST.fullmatch(name):  # its line moves with every edit above it
        return Case(example["file"], example["item"] or "(module)", outcome, row=" (example)")
    return Case(target, name, outcome)


def _cargo_lines(log: Path) -> Iterator[re.Match[str]]:
    with log.open(encoding="utf-8", errors="replace") as file:
        for text in clean(iter(lambda: file.read(1 << 20), "")):
            yield from _CARGO_LINE.finditer(text)


def _find_all(pattern: bytes, log: Path) -> list[bytes]:
    if not log.is_file() or not log.stat().st_size:
        return []
    with log.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return re.findall(pattern, content)
