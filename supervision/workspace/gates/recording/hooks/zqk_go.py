"""Stands in for `go test`: it runs `go test -json`, records the events, and prints what Go would have."""

from __future__ import annotations

import glob
import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from typing import Any

from zqk_report import IS_EXTRA_RUN, ONLY, Report, is_nested

_RUNS_NO_TESTS = r"--?(?:c|n|h|help|list|bench|fuzz)(?:=.*)?"
_OUTCOMES = {"pass": "passed", "fail": "failed", "skip": "skipped"}
_TEST_FUNCTION = r"(?m)^func ((?:Test|Example|Fuzz)\w*)\("


def main(arguments: list[str]) -> int:
    if is_nested() or any(re.fullmatch(_RUNS_NO_TESTS, word) for word in arguments):
        os.execvp("go", ["go", "test", *arguments])
    flags = {word.lstrip("-").partition("=true")[0] for word in arguments if word.startswith("-")}
    if IS_EXTRA_RUN:
        arguments = _narrowed(arguments)
    report = Report()
    events = _Events(is_verbose=bool(flags & {"v", "test.v"}))
    command = ["go", "test", *([] if "json" in flags else ["-json"]), *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, close_fds=False) as process:
        for line in process.stdout or ():
            text = events.take(line.decode(errors="replace"))
            sys.stdout.buffer.write(line if "json" in flags else text.encode(errors="replace"))
            sys.stdout.buffer.flush()
    events.write_to(report)
    report.end()
    return process.returncode if process.returncode >= 0 else 128 - process.returncode


def _narrowed(arguments: list[str]) -> list[str]:
    """The first `-run` gives way to a later one, so a command's own choice of tests stands."""
    arguments = ["-vet=off", *(word for word in arguments if word.lstrip("-") != "failfast")]
    files = {file: names for file, names in ONLY.items() if file.endswith("_test.go") or os.path.isdir(file)}
    if not files:
        return arguments
    if "./..." in arguments:
        wanted = {file if os.path.isdir(file) else os.path.dirname(file) for file in files}
        packages = [package for package, folder in _folders(["./..."]).items() if folder in wanted]
        position = arguments.index("./...")
        arguments[position : position + 1] = packages or ["./..."]
    if any(map(os.path.isdir, files)):
        return arguments
    names = {name for file, chosen in files.items() for name in chosen or _tests_in(file)}
    return [f"-run=^({'|'.join(map(re.escape, sorted(names)))})$", *arguments]


def _folders(packages: list[str]) -> dict[str, str]:
    command = ["go", "list", "-e", "-find", "-f", "{{.ImportPath}} {{.Dir}}", *packages]
    listed = subprocess.run(command, capture_output=True, text=True).stdout
    rows = (line.partition(" ") for line in listed.splitlines())
    return {package: os.path.realpath(folder) for package, _, folder in rows if folder}


def _tests_in(file: str) -> list[str]:
    if not os.path.isfile(file):
        return []
    with open(file, encoding="utf-8", errors="replace") as source:
        return re.findall(_TEST_FUNCTION, source.read())


class _Events:
    def __init__(self, *, is_verbose: bool) -> None:
        self._is_verbose = is_verbose
        self._outcomes: dict[str, dict[str, str]] = defaultdict(dict)  # by package, then by test
        self._held: dict[str, list[tuple[str, str]]] = defaultdict(list)  # by package: a test and its line
        self._messages: dict[tuple[str, str], str] = {}
        self._failed_packages: set[str] = set()

    def take(self, line: str) -> str:
        """The text to print for this line. A package's output is held until it ends, as Go holds it."""
        try:
            event: dict[str, Any] = dict(json.loads(line))
        except (ValueError, TypeError):
            if unbuilt := re.match(r"FAIL\s+(\S+) \[\w+ failed\]", line):
                self._failed_packages.add(unbuilt[1])
            return line
        package, test, action = event.get("Package"), event.get("Test", ""), event.get("Action")
        output = event.get("Output", "")
        if not package:
            return output
        if output:
            self._held[package].append((test, output))
            if not output.lstrip().startswith(("=== ", "--- ")):
                self._messages.setdefault((package, test), output)
        elif test and action == "run":
            self._outcomes[package].setdefault(test, "unfinished")
        elif test and action in _OUTCOMES:
            if self._outcomes[package].get(test) != "failed":
                self._outcomes[package][test] = _OUTCOMES[action]
        elif action in _OUTCOMES:
            return self._end(package, has_failed=action == "fail")
        return ""

    def _end(self, package: str, *, has_failed: bool) -> str:
        lines = self._held.pop(package, [])
        if has_failed:
            self._failed_packages.add(package)
        if self._is_verbose:
            return "".join(text for _, text in lines)
        if not has_failed:
            return "".join(text for _, text in lines if re.match(r"(?:ok  |\?   |)\t\S+\t", text))
        outcomes = self._outcomes[package]
        return "".join(
            text
            for test, text in lines
            if outcomes.get(test) not in ("passed", "skipped") or text.startswith("FAIL\t")
        )

    def write_to(self, report: Report) -> None:
        packages = sorted({*self._outcomes, *self._failed_packages})
        folders = _folders(packages) if packages else {}
        for package in packages:
            folder = folders.get(package, os.getcwd())
            sources = glob.glob(os.path.join(glob.escape(folder), "*_test.go"))
            files = {name: file for file in sources for name in _tests_in(file)}
            has_failed = package in self._failed_packages
            outcomes = self._outcomes[package]
            if has_failed and not {"failed", "unfinished"} & set(outcomes.values()):
                report.add(folder, "", "broken", self._messages.get((package, ""), ""))
            for test, outcome in outcomes.items():
                if outcome == "unfinished":
                    outcome = "failed" if has_failed else "skipped"
                name, slash, row = test.partition("/")
                message = self._messages.get((package, test), "") if outcome == "failed" else ""
                report.add(files.get(name, folder), name, outcome, message, slash + row)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
