"""A pytest plugin. An entry point beside it names it, so where it can't be imported it is never asked for."""

from __future__ import annotations

import os
from typing import Any

import pytest
from zqk_report import IS_EXTRA_RUN, ONLY, Report, is_nested, is_wanted


def pytest_configure(config: Any) -> None:
    is_worker = hasattr(config, "workerinput")  # xdist's workers collect, and its controller reports
    if is_nested() and not is_worker:
        return
    if IS_EXTRA_RUN:
        config.option.continue_on_collection_errors = True
        config.option.maxfail = 0
    if ONLY:
        config.pluginmanager.register(_Chooser())
    if not is_worker:
        config.pluginmanager.register(_Recorder(str(getattr(config, "rootpath", None) or config.rootdir)))


class _Chooser:
    if hasattr(pytest, "Stash"):  # pytest 7 gave this hook its present argument

        def pytest_ignore_collect(self, collection_path: Any) -> bool | None:
            is_a_module = collection_path.suffix == ".py" and collection_path.name != "__init__.py"
            return (is_a_module and os.path.realpath(collection_path) not in ONLY) or None

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        items[:] = [item for item in items if is_wanted(_file_of(item), item.name.partition("[")[0])]


def _file_of(item: Any) -> str:
    return str(getattr(item, "path", None) or item.fspath)


class _Recorder:
    def __init__(self, root: str) -> None:
        self._root = root
        self._report = Report()
        self._outcomes: dict[str, str] = {}

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            errors = [line[1:].strip() for line in str(report.longrepr).split("\n") if line.startswith("E ")]
            self._add(report.nodeid.partition("::")[0], "broken", errors[-1] if errors else "")

    def pytest_runtest_logreport(self, report: Any) -> None:
        """A test reports its set-up, its call, each subtest and its teardown. One failure fails it."""
        before = self._outcomes.get(report.nodeid)
        if before == "failed":
            return
        if report.failed:
            self._outcomes[report.nodeid] = "failed"
            crash = getattr(report.longrepr, "reprcrash", None)
            self._add(report.nodeid, "failed", str(crash.message if crash else report.longrepr))
        elif report.when == "teardown":
            if before:
                self._add(report.nodeid, self._outcomes.pop(report.nodeid), "")
        elif report.skipped or (report.when == "call" and report.passed):
            self._outcomes[report.nodeid] = report.outcome

    def pytest_unconfigure(self) -> None:
        self._report.end()

    def _add(self, node: str, outcome: str, message: str) -> None:
        file, _, rest = node.partition("::")
        name, bracket, row = rest.partition("[")
        self._report.add(os.path.join(self._root, file), name, outcome, message, bracket + row)
