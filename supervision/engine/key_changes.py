"""Says which keys differ between two versions of a settings file, as in `budget.daily_usd: 20 → 777`."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from supervision.engine.text import shorten

_NOT_SET = "not set"
_NAMING_KEYS = ("name", "category", "param")  # An entry of a list is known by the first that it has.
_LONGEST_VALUE = 200
_CONTEXT = 30


@dataclass(frozen=True)
class KeyChange:
    key: str
    before: str
    after: str

    def __str__(self) -> str:
        """Two long values are shown from where they part, so that the change is never cut off."""
        start = 0
        if max(len(self.before), len(self.after)) > _LONGEST_VALUE:
            pairs = zip(self.before, self.after, strict=False)
            start = max(len(list(takewhile(lambda pair: pair[0] == pair[1], pairs))) - _CONTEXT, 0)
        cut = "…" if start else ""
        before, after = (shorten(text[start:], _LONGEST_VALUE) for text in (self.before, self.after))
        return f"{self.key}: {cut}{before} → {cut}{after}"


def key_changes(
    before: Mapping[str, Any], after: Mapping[str, Any], mask: Callable[[str], str] = str
) -> list[KeyChange]:
    """Values are compared as they are, and masked afterwards, so a changed secret still shows as a change."""
    old, new = dict(_leaves(before)), dict(_leaves(after))
    return [
        KeyChange(mask(key), _spelt(old.get(key), mask), _spelt(new.get(key), mask))
        for key in old | new
        if old.get(key) != new.get(key)
    ]


def _leaves(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, list) and value and all(isinstance(entry, dict) for entry in value):
            value = _by_name(value)
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _by_name(entries: list[dict[str, Any]]) -> dict[str, Any]:
    """Only an entry with no name of its own is known by its number, which its neighbours can shift."""
    named: dict[str, Any] = {}
    for number, entry in enumerate(entries, 1):
        name = next((str(entry[key]) for key in _NAMING_KEYS if entry.get(key)), str(number))
        named[f"{name} ({number})" if name in named else name] = entry
    return named


def _spelt(value: Any, mask: Callable[[str], str]) -> str:
    if value is None:
        return _NOT_SET
    if isinstance(value, list):
        return f"[{', '.join(_spelt(item, mask) for item in value)}]"
    if isinstance(value, bool | int | float):
        return json.dumps(value)
    return '"{}"'.format(mask(str(value)).replace("\n", "\\n"))
