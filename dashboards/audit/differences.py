"""An entry that holds something before and after is shown as a diff."""

import json
from difflib import unified_diff
from itertools import islice
from typing import Any, NamedTuple

from supervision.engine.text import counted

BEFORE_AND_AFTER = ("before", "after")

_MAX_LINES = 400
_KINDS = {"+": "added", "-": "removed", "@": "place"}


class DiffLine(NamedTuple):
    kind: str
    text: str


def diff_of(data: dict[str, Any]) -> list[DiffLine]:
    if "after" not in data:
        return []
    before, after = (_lines(data.get(side)) for side in BEFORE_AND_AFTER)
    lines = list(islice(unified_diff(before, after, lineterm=""), 2, None))  # The first two name files.
    shown = [DiffLine(_KINDS.get(line[0], "context"), line) for line in lines[:_MAX_LINES]]
    if rest := lines[_MAX_LINES:]:
        shown.append(DiffLine("place", f"An export has the other {counted(len(rest), 'line')}."))
    return shown


def _lines(value: Any) -> list[str]:
    if value is None:
        return []
    return (value if isinstance(value, str) else json.dumps(value, indent=2, ensure_ascii=False)).splitlines()
