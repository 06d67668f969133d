"""A linter's report in JSON: ESLint, ruff, pylint, shellcheck and others that use the same few keys."""

import json
from collections.abc import Iterator
from typing import Any

from supervision.engine.anchors.failure import Location, ReportedFailure
from supervision.engine.anchors.scanning import search

_FILE_KEYS = ("filePath", "filename", "path", "file")
_CODE_KEYS = ("ruleId", "message-id", "code")
_SEVERITY_KEYS = ("severity", "type", "level")
_MILD = (1, "warning", "convention", "refactor", "info", "style")


def read(text: str) -> list[ReportedFailure]:
    start = search(r'^\[\s*\{\s*"', text)
    if not start:
        return []
    try:
        report, end = json.JSONDecoder().raw_decode(text, start.start())
    except (ValueError, RecursionError):
        return []
    problems = list(_problems(report))
    errors = [problem for problem in problems if _first(problem, _SEVERITY_KEYS) not in _MILD]
    return [_failure(problem, (start.start(), end)) for problem in errors or problems]


def _problems(report: list[Any]) -> Iterator[dict[str, Any]]:
    for entry in report:
        listed = entry.get("messages", [{}]) if isinstance(entry, dict) else None
        for message in listed if isinstance(listed, list) else ():
            problem = entry | message if isinstance(message, dict) else {}
            if "message" in problem and isinstance(_first(problem, _FILE_KEYS), str):
                yield problem


def _failure(problem: dict[str, Any], span: tuple[int, int]) -> ReportedFailure:
    location = problem.get("location")
    line = _first(location if isinstance(location, dict) else problem, ("line", "row"))
    place = Location(_first(problem, _FILE_KEYS), line if isinstance(line, int) and line > 0 else None)
    return ReportedFailure(
        span, str(problem["message"]), [place], str(_first(problem, _CODE_KEYS) or "") or None
    )


def _first(problem: dict[str, Any], keys: tuple[str, ...]) -> Any:
    return next((problem[key] for key in keys if problem.get(key)), None)
