"""Reading the JUnit XML that a gate names with `report`."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from glob import glob
from pathlib import Path
from typing import Any, Self

from supervision.engine.outcomes import Case, Outcome
from supervision.engine.text import one_line
from supervision.workspace.gates.recording.reports import BadReport, Run, check_size, from_root


@dataclass(frozen=True)
class DeclaredReport:
    root: Path
    pattern: str
    earlier: dict[Path, int]  # the files that were there already, with when each last changed

    @classmethod
    def before_the_run(cls, root: Path, pattern: str) -> Self:
        return cls(root, pattern, _matching(root, pattern))

    def read(self) -> list[Run]:
        """Only a file that this run wrote counts, so a stale or committed one shows nothing."""
        subject = f"The report {one_line(self.pattern)}"
        now = _matching(self.root, self.pattern)
        files = [file for file, changed in now.items() if self.earlier.get(file) != changed]
        if not files:
            raise BadReport(f"{subject} is missing: the gate did not write it. Check `report` in zqk.toml.")
        check_size(files, subject)
        from junitparser import JUnitXmlError  # loaded only for a gate that has a report

        try:
            return [Run(list(_cases(file, self.root))) for file in files]
        except (OSError, SyntaxError, ValueError, LookupError, RecursionError, JUnitXmlError) as error:
            raise BadReport(
                f"{subject} is cut short or is not JUnit XML ({one_line(str(error))})."
            ) from error


def _matching(root: Path, pattern: str) -> dict[Path, int]:
    names = [pattern] if os.path.isfile(root / pattern) else glob(pattern, root_dir=root, recursive=True)
    return {
        root / name: (root / name).stat().st_ctime_ns for name in sorted(names) if (root / name).is_file()
    }


def _cases(file: Path, root: Path) -> Iterator[Case]:
    from junitparser import JUnitXml, TestCase

    report = JUnitXml.fromfile(str(file))
    place_of = cache(lambda group: _place(group, root))
    groups = [("", report.iterchildren(TestCase)), *((suite.name or "", suite) for suite in report)]
    for suite_name, tests in groups:
        for test in tests:
            outcome, message = _ending(test)
            if message == "collection failure":  # pytest gives the module as the test's name
                yield Case(place_of(test.name or "")[0], "", Outcome.BROKEN, message=message)
                continue
            suite, classes = place_of(test.classname or suite_name)
            name, bracket, row = (test.name or "(no name)").partition("[")
            if not name:
                name, bracket, row = bracket + row, "", ""
            yield Case(suite, "::".join([*classes, name]), outcome, bracket + row, message)


def _ending(test: Any) -> tuple[Outcome, str]:
    from junitparser import Skipped

    for result in test.result:
        if not isinstance(result, Skipped):
            return Outcome.FAILED, result.message or result.text or ""
    return (Outcome.SKIPPED if test.result else Outcome.PASSED), ""


def _place(group: str, root: Path) -> tuple[str, list[str]]:
    """A Python test's file and classes, from its dotted name. Any other group stands as it is."""
    parts = group.split(".")
    for length in range(min(len(parts), 20), 0, -1):
        file = "/".join(parts[:length]) + ".py"
        if os.path.isfile(root / file):
            return file, parts[length:]
    return from_root(group, root), []
