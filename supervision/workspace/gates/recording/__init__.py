"""Recording which tests a gate runs, in the course of its ordinary run."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from supervision.engine.anchors import Findings
from supervision.engine.outcomes import Case, Outcome, Selection, TestRecord
from supervision.engine.text import one_line
from supervision.processes.masking import Masker
from supervision.workspace.gates.recording import junit, logs, reports
from supervision.workspace.gates.recording.instrumentation import (
    instrumented_command,
    instrumented_environment,
)

_MASKED_CHARS = 20_000  # A long text is cut first, but never so short that half a secret is left to show.


@dataclass(frozen=True)
class Recording:
    command: str  # the gate's, as it is to be run
    env: dict[str, str]
    folder: Path  # which the command must be able to read and write
    root: Path
    declared: junit.DeclaredReport | None

    def read(self, log: Path, findings: Findings, *, passed: bool, masker: Masker) -> TestRecord:
        """The record, once the command has ended. `findings` are those of its log."""
        try:
            runs = self._reported_runs(log, findings)
        except reports.BadReport as fault:
            record = replace(self._from_log(log, findings, passed), problem=str(fault))
        else:
            record = _merged(runs, passed=passed)
            if not record.cases and (not runs or findings.tests_ran or not passed):
                record = replace(self._from_log(log, findings, passed), cut_short=record.cut_short)
        return replace(record, cases=tuple(_safe(case, masker) for case in record.cases))

    def _reported_runs(self, log: Path, findings: Findings) -> list[reports.Run]:
        if self.declared:
            return self.declared.read()
        return [*reports.read(self.folder / "reports", self.root), *logs.cargo_runs(log, findings)]

    def _from_log(self, log: Path, findings: Findings, passed: bool) -> TestRecord:
        return logs.names_and_counts(log, findings, command=self.command, root=self.root, passed=passed)


@contextmanager
def recording(
    command: str,
    *,
    root: Path,
    env: Mapping[str, str],
    report: str | None = None,
    only: Selection | None = None,
) -> Iterator[Recording]:
    """Inside this, run the command that it gives. `report` names the gate's own JUnit files."""
    root = root.resolve()
    # A command can always reach its own temporary folder.
    place = env["TMPDIR"] if os.access(env.get("TMPDIR", ""), os.W_OK) else None
    with TemporaryDirectory(prefix="zqk-tests-", dir=place, ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        instrumented = instrumented_environment(env, command=command, root=root, folder=folder, only=only)
        declared = junit.DeclaredReport.before_the_run(root, report) if report else None
        yield Recording(instrumented_command(command, folder), instrumented, folder, root, declared)


def _merged(runs: list[reports.Run], *, passed: bool) -> TestRecord:
    """A test may run twice: for two versions of Python, or in a command that retries what failed."""
    order = [Outcome.SKIPPED, Outcome.PASSED, Outcome.FAILED, Outcome.BROKEN]
    if passed:
        order = [Outcome.SKIPPED, Outcome.FAILED, Outcome.PASSED, Outcome.BROKEN]
    cases: dict[str, Case] = {}
    for run in runs:
        for case in run.numbered_cases():
            earlier = cases.setdefault(case.id, case)
            if order.index(Outcome(case.outcome)) > order.index(Outcome(earlier.outcome)):
                cases[case.id] = case
    ran = sum(case.outcome in (Outcome.PASSED, Outcome.FAILED) for case in cases.values())
    return TestRecord(
        tuple(cases.values()),
        listed=True,
        ran=ran,
        cut_short=not all(run.ended for run in runs),
        isolates_files=all(run.isolates_files for run in runs),
    )


def _safe(case: Case, masker: Masker) -> Case:
    """Names and messages are the project's text, and are stored and shown."""

    def clean(text: str, limit: int) -> str:
        return one_line(masker.mask(text[:_MASKED_CHARS]), limit) if text else ""

    row = clean(case.row, reports.MAX_NAME_CHARS)
    return Case(
        suite=clean(case.suite, reports.MAX_NAME_CHARS),
        name=clean(case.name, reports.MAX_NAME_CHARS),
        outcome=str(case.outcome),
        row=f" {row}" if case.row.startswith(" ") else row,
        message=clean(case.message, 200),
    )
