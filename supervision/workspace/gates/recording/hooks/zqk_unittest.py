"""Records what unittest's text runner runs, which is also Django's."""

from __future__ import annotations

import os
import re
import sys
from typing import Any

from zqk_report import IS_EXTRA_RUN, ONLY, Report, is_nested, is_wanted

_OUTCOMES = {
    "addSuccess": "passed",
    "addFailure": "failed",
    "addError": "failed",
    "addUnexpectedSuccess": "failed",
    "addSubTest": "failed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
}


def install(runner_class: Any) -> None:
    run = runner_class.run

    def run_and_record(runner: Any, suite: Any) -> Any:
        if is_nested():
            return run(runner, suite)
        if IS_EXTRA_RUN:
            runner.failfast = False
        if ONLY:
            _prune(suite)
        report = Report()
        make_result = runner._makeResult
        runner._makeResult = lambda: _Recorder(report).listen_to(make_result())
        try:
            return run(runner, suite)
        finally:
            del runner._makeResult
            report.end()

    runner_class.run = run_and_record


def _prune(suite: Any) -> None:
    kept = []
    for test in getattr(suite, "_tests", ()):
        _prune(test)
        if hasattr(test, "_tests") or not _place(test)[1] or is_wanted(*_place(test)):
            kept.append(test)
    if hasattr(suite, "_tests"):
        suite._tests = kept


def _place(test: Any) -> tuple[str, str]:
    """A test's file and name. What stands in for a module or a class that failed to load has no name."""
    kind = type(test)
    if hasattr(test, "_dt_test"):
        return test._dt_test.filename or "", test.id()
    if kind.__module__ == "unittest.loader":
        return _file_of(test._testMethodName), ""
    if kind.__name__ == "_ErrorHolder":
        return _file_of(re.sub(r".*\(|\)", "", test.description)), ""
    file = getattr(sys.modules.get(kind.__module__), "__file__", None) or ""
    return file, f"{kind.__name__}::{getattr(test, '_testMethodName', test)}"


def _file_of(dotted: str) -> str:
    parts = dotted.split(".")
    for length in range(len(parts), 0, -1):
        for folder in sys.path:
            path = os.path.abspath(os.path.join(folder, *parts[:length]) + ".py")
            if os.path.isfile(path):
                return path
    return dotted


class _Recorder:
    def __init__(self, report: Report) -> None:
        self._report = report
        self._failed: Any = None

    def listen_to(self, result: Any) -> Any:
        for method, outcome in _OUTCOMES.items():
            setattr(result, method, self._recording(getattr(result, method), outcome))
        return result

    def _recording(self, method: Any, outcome: str) -> Any:
        def record(test: Any, *details: Any) -> Any:
            is_a_passed_subtest = len(details) == 2 and details[1] is None
            is_a_skipped_subtest = type(test).__name__ == "_SubTest"
            if not (is_a_passed_subtest or is_a_skipped_subtest or test is self._failed):
                self._add(test, outcome, details[-1] if details else None)
            return method(test, *details)

        return record

    def _add(self, test: Any, outcome: str, error: Any) -> None:
        file, name = _place(test)
        message = ""
        if outcome == "failed":
            self._failed = test
            message = _describe(error) if error else "It was expected to fail."
        if name:
            self._report.add(file, name, outcome, message)
        elif outcome == "failed":
            self._report.add(file, "", "broken", message.strip().split("\n")[-1])


def _describe(error: Any) -> str:
    from traceback import format_exception_only

    return "".join(format_exception_only(error[0], error[1]))
