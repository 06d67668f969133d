"""Reading the reports that the hooks asked for."""

import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from supervision.engine.outcomes import Case, Outcome

MAX_REPORT_BYTES = 50_000_000
MAX_NAME_CHARS = 500


class BadReport(Exception):
    """Its text is a sentence for the user."""


@dataclass(frozen=True)
class Run:
    """What one process of a test runner reported."""

    cases: Sequence[Case]
    ended: bool = True
    isolates_files: bool = False

    def numbered_cases(self) -> Iterator[Case]:
        """Two tests of one name become two rows of it."""
        seen: Counter[str] = Counter()
        for case in self.cases:
            seen[case.id] += 1
            is_repeat = seen[case.id] > 1 and case.outcome != Outcome.BROKEN
            yield replace(case, row=f"{case.row} #{seen[case.id]}") if is_repeat else case


def read(folder: Path, root: Path) -> list[Run]:
    try:
        files = sorted(path for path in folder.iterdir() if path.is_file())
        check_size(files, "The test runner's report")
        return [_jest(file, root) if file.suffix == ".json" else _lines(file, root) for file in files]
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise BadReport("The test runner's report is damaged, so it was not used.") from error


def check_size(files: Sequence[Path], subject: str) -> None:
    if sum(file.stat().st_size for file in files) > MAX_REPORT_BYTES:
        raise BadReport(
            f"{subject} is over {MAX_REPORT_BYTES // 1_000_000} MB, the limit, so it was not read."
        )


@lru_cache(maxsize=4096)
def from_root(file: str, root: Path) -> str:
    if not os.path.isabs(file):
        return file
    for path in (Path(file), Path(os.path.realpath(file))):
        if path.is_relative_to(root):
            return path.relative_to(root).as_posix()
    return file


def _lines(file: Path, root: Path) -> Run:
    *whole_lines, _unfinished = file.read_bytes().split(b"\n")
    rows = [json.loads(line) for line in whole_lines]
    cases = [
        Case(
            suite=from_root(row["file"], root),
            name=str(row["name"]),
            outcome=Outcome(row["outcome"]),
            row=str(row.get("row", "")),
            message=str(row["message"]),
        )
        for row in rows
        if "end" not in row
    ]
    last = rows[-1] if rows else {}
    return Run(cases, ended="end" in last, isolates_files="isolatesFiles" in last)


def _jest(file: Path, root: Path) -> Run:
    if not file.stat().st_size:
        return Run((), ended=False)
    cases = []
    for result in json.loads(file.read_bytes())["testResults"]:
        suite = from_root(result["name"], root)
        tests = [_jest_case(suite, test) for test in result["assertionResults"]]
        cases += tests
        if result["status"] == "failed" and not any(test.outcome == Outcome.FAILED for test in tests):
            message = str(result["message"]).split("failed to run", 1)[-1]
            cases.append(Case(suite, "", Outcome.BROKEN, message=message))
    return Run(cases, isolates_files=True)


def _jest_case(suite: str, test: dict[str, Any]) -> Case:
    outcome = {"passed": Outcome.PASSED, "failed": Outcome.FAILED}.get(test["status"], Outcome.SKIPPED)
    if outcome == Outcome.PASSED and test.get("failing"):
        outcome = Outcome.SKIPPED
    message = "".join(test["failureMessages"][:1]).partition("\n    at ")[0]
    return Case(suite, " > ".join([*test["ancestorTitles"], test["title"]]), outcome, message=message)
