"""Reading the JUnit XML that a gate names with `report`."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from glob import escape, iglob
from itertools import islice
from pathlib import Path
from typing import Self
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from supervision.engine.outcomes import Case, Outcome
from supervision.engine.text import one_line
from supervision.workspace.gates.recording.reports import (
    MAX_NAME_CHARS,
    BadReport,
    Run,
    check_size,
    from_root,
)

MAX_FILES = 20_000
MAX_ELEMENTS = 500_000
MAX_DEPTH = 100

# XML forbids a terminal's colour codes, but some runners copy them into a failure's message.
_COLOUR = re.compile(rb"(?:\x1b|&#27;|&#x1[bB];)\[[0-9;]*+[mK]")
# CTest and GoogleTest mark a disabled test only by its `status`.
_NOT_RUN = ("notrun", "disabled", "skipped", "ignored")
_FAILED = ("fail", "failed", "error")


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
        if len(now) > MAX_FILES:
            raise BadReport(f"{subject} is over {MAX_FILES:,} files, the limit. Narrow `report` in zqk.toml.")
        files = [file for file, changed in now.items() if self.earlier.get(file) != changed]
        if not files:
            raise BadReport(f"{subject} is missing: the gate did not write it. Check `report` in zqk.toml.")
        check_size(files, subject)
        parser = _BoundedParser(subject)
        runs = []
        for file in files:
            try:
                runs.append(Run(list(_cases(parser.parse(file), self.root))))
            except (OSError, ValueError, LookupError, expat.ExpatError) as error:
                name = one_line(file.relative_to(self.root).as_posix())
                raise BadReport(
                    f"The report {name} is cut short or is not JUnit XML ({one_line(str(error))}). "
                    "Check the gate's command and `report` in zqk.toml."
                ) from error
        return runs


class _BoundedParser:
    """The code under test can write a report, so a small file must not cost much time or memory."""

    def __init__(self, subject: str) -> None:
        self._subject = subject
        self._elements = 0  # This counts over all the files.
        self._depth = 0

    def parse(self, file: Path) -> Element:
        builder = TreeBuilder()

        def start(tag: str, attributes: dict[str, str]) -> None:
            self._elements += 1
            self._depth += 1
            if self._elements > MAX_ELEMENTS:
                raise self._refusal(f"has over {MAX_ELEMENTS:,} elements, the limit")
            if self._depth > MAX_DEPTH:
                raise self._refusal(f"is nested over {MAX_DEPTH} levels deep, the limit")
            builder.start(tag, attributes)

        def end(tag: str) -> None:
            self._depth -= 1
            builder.end(tag)

        def doctype(_name: str, _system_id: str | None, _public_id: str | None, has_subset: int) -> None:
            if has_subset:
                raise self._refusal("has definitions in its DOCTYPE, which JUnit XML never needs")

        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler = start
        parser.EndElementHandler = end
        parser.CharacterDataHandler = builder.data
        parser.StartDoctypeDeclHandler = doctype
        parser.Parse(_COLOUR.sub(b"", file.read_bytes().lstrip()), True)
        return builder.close()

    def _refusal(self, problem: str) -> BadReport:
        return BadReport(f"{self._subject} {problem}, so it was not read.")


def _matching(root: Path, pattern: str) -> dict[Path, int]:
    """`pattern` is a file, a folder of XML files, or a glob."""
    if os.path.isdir(root / pattern):
        pattern = f"{escape(pattern)}/**/*.xml"
    names = [pattern] if os.path.isfile(root / pattern) else iglob(pattern, root_dir=root, recursive=True)
    files = (root / name for name in names if os.path.isfile(root / name))
    return {file: file.stat().st_ctime_ns for file in sorted(islice(files, MAX_FILES + 1))}


def _cases(report: Element, root: Path) -> Iterator[Case]:
    if report.tag not in ("testsuites", "testsuite"):
        raise ValueError(f"it starts with <{report.tag}>, and not <testsuites> or <testsuite>")
    place_of = cache(lambda group: _place(group, root))
    for part in report if report.tag == "testsuites" else [report]:
        suite_name = part.get("name", "") if part.tag == "testsuite" else ""
        for test in part.iter("testcase"):
            outcome, message = _ending(test)
            if message == "collection failure":  # pytest gives the module as the test's name
                yield Case(place_of(test.get("name", ""))[0], "", Outcome.BROKEN, message=message)
                continue
            suite, classes = place_of(test.get("classname") or suite_name)
            name, bracket, row = (test.get("name") or "(no name)").partition("[")
            if not name:
                name, bracket, row = bracket + row, "", ""
            yield Case(suite, "::".join([*classes, name]), outcome, bracket + row, message)


def _ending(test: Element) -> tuple[Outcome, str]:
    for result in test:
        if result.tag in ("failure", "error"):
            return Outcome.FAILED, result.get("message") or result.text or ""
    status = test.get("status", "").lower()
    if status in _NOT_RUN or test.find("skipped") is not None:
        return Outcome.SKIPPED, ""
    return (Outcome.FAILED if status in _FAILED else Outcome.PASSED), ""


def _place(group: str, root: Path) -> tuple[str, list[str]]:
    """A Python test's file and classes, from its dotted name. Any other group stands as it is."""
    group = group[:MAX_NAME_CHARS]  # Each of a suite's tests repeats it.
    parts = group.split(".")
    for length in range(min(len(parts), 20), 0, -1):
        file = "/".join(parts[:length]) + ".py"
        if os.path.isfile(root / file):
            return file, parts[length:]
    return from_root(group, root), []
