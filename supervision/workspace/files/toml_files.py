"""Reading TOML files, with errors that give the file, the line, the cause and the fix."""

import math
import re
import tomllib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from pathlib import Path
from typing import Any, TypeVar

from supervision.engine.durations import parse_duration
from supervision.engine.errors import Refused
from supervision.engine.spelling import correction
from supervision.engine.text import one_line
from supervision.workspace.files.text import read_text

MAX_NESTING = 32
MAX_DURATION_DAYS = 3650

T = TypeVar("T")
Keys = tuple[str | int, ...]

_POSITION = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)$")
_HINTS = {
    "^```": "Delete the Markdown fence lines.",
    "[“”‘’]": "Use straight quotes.",
    "[\u00a0\u200b\ufeff]": "Retype the line: it holds an invisible character.",
    r'"[^"]*\\': "Write text that holds a backslash in single quotes.",
    r"=\s*(?:True|False)\b": "Write true and false in lower case.",
    r"""=\s*\d*[^\s\d"'\[{]""": "Write text in quotes.",
}


class InvalidKey(Refused):
    """Carries the key apart from the place, so that a form can put the problem beside its field."""

    def __init__(self, place: str, keys: Keys, problem: str) -> None:
        super().__init__(f"{place}: {problem}")
        self.keys, self.problem = keys, problem


@dataclass(frozen=True)
class Table:
    """One table of a file. Each reader returns its default for an absent key and refuses a wrong type."""

    values: dict[str, Any]
    path: Path
    source: str
    keys: Keys = ()

    def __contains__(self, key: str) -> bool:
        return key in self.values

    def refuse(self, key: str, problem: str) -> Refused:
        """The error to raise: `problem` finishes a sentence that starts with the key's name."""
        line = _line_of(self.source, (*self.keys, key)) or _line_of(self.source, self.keys)
        name = ".".join(part for part in (*self.keys, key) if isinstance(part, str))
        place = f"{self.path}, line {line}" if line else str(self.path)
        return InvalidKey(place, (*self.keys, key), f"`{one_line(name, 80)}` {problem}")

    def allow_only(self, *known: str) -> None:
        for key in self.values:
            if key not in known:
                raise self.refuse(key, f"is not a known key. {correction(key, known)}")

    def require(self, *keys: str) -> None:
        for key in keys:
            value = self.values.get(key, "")
            if value == [] or (isinstance(value, str) and not value.strip()):
                raise self.refuse(key, "is missing or empty. Give it a value.")

    def text(self, key: str, default: T) -> str | T:
        return self._read(key, default, "text in quotes", _is_text)

    def flag(self, key: str, default: T) -> bool | T:
        return self._read(key, default, "true or false", lambda value: isinstance(value, bool))

    def number(self, key: str, default: T, *, positive: bool = False) -> float | T:
        wanted = "a number above zero" if positive else "a number"
        return self._read(
            key, default, wanted, lambda value: _is_number(value) and (value > 0 or not positive)
        )

    def count(self, key: str, default: T) -> int | T:
        wanted = "a whole number above zero"
        return self._read(key, default, wanted, lambda value: type(value) is int and 0 < value < 2**63)

    def texts(self, key: str) -> tuple[str, ...]:
        def fits(value: Any) -> bool:
            return isinstance(value, list) and all(map(_is_text, value))

        return tuple(self._read(key, (), 'a list of texts, such as ["a", "b"]', fits))

    def choice(self, key: str, options: Sequence[str], default: T) -> str | T:
        wanted = " or ".join(f'"{option}"' for option in options)
        return self._read(key, default, wanted, lambda value: value in options)

    def duration(self, key: str, default: T, *, allow_zero: bool = False) -> float | T:
        """In seconds."""
        spelled = self._read(key, None, 'a length of time with its unit, such as "90s" or "10m"', _is_text)
        if spelled is None:
            return default
        try:
            seconds = parse_duration(spelled)
        except ValueError as error:
            raise self.refuse(key, f"is wrong: {one_line(str(error))}.") from error
        if (seconds == 0 and not allow_zero) or seconds > MAX_DURATION_DAYS * 86_400:
            raise self.refuse(key, f"must be above zero, and at most {MAX_DURATION_DAYS} days.")
        return seconds

    def moment(self, key: str) -> datetime | None:
        """A date means its first instant, and a time with no offset is in UTC."""
        value = self._read(key, None, "a date such as 2026-03-01, or 2026-03-01T17:00:00Z", _as_moment)
        return _as_moment(value)

    def table(self, key: str) -> "Table":
        values = self._read(key, {}, f"a table, under [{key}]", lambda value: isinstance(value, dict))
        return Table(values, self.path, self.source, (*self.keys, key))

    def tables(self, key: str) -> list["Table"]:
        """The entries of [[key]]."""

        def fits(value: Any) -> bool:
            return isinstance(value, list) and all(isinstance(entry, dict) for entry in value)

        entries = self._read(key, [], f"a list of tables, each under [[{key}]]", fits)
        return [Table(entry, self.path, self.source, (*self.keys, key, n)) for n, entry in enumerate(entries)]

    def named_tables(self, key: str) -> dict[str, "Table"]:
        """Each [key.NAME], by name."""
        parent = self.table(key)
        for name, value in parent.values.items():
            if not isinstance(value, dict):
                raise parent.refuse(name, f"must be in a table with a name, under [{key}.NAME].")
        return {name: parent.table(name) for name in parent.values}

    def _read(self, key: str, default: Any, wanted: str, fits: Callable[[Any], object]) -> Any:
        if key not in self.values:
            return default
        if not fits(value := self.values[key]):
            raise self.refuse(key, f"must be {wanted}, not {_shown(value)}.")
        return value


def read_toml(path: Path) -> Table:
    return parse_toml(read_text(path), path)


def parse_toml(text: str, path: Path) -> Table:
    """The top table of a text. `path` is only for messages."""
    too_deep = f"{path} is nested more than {MAX_NESTING} levels deep, the limit. Flatten it."
    # The parser's time grows with the square of a dotted key's length.
    if re.search(rf"""(?m)^[ \t\[]*+(?:[\w"'-]++[ \t]*+\.[ \t]*+){{{MAX_NESTING * 8}}}""", text):
        raise Refused(too_deep)
    try:
        values = tomllib.loads(text)
    except RecursionError:
        raise Refused(too_deep) from None
    except ValueError as error:
        raise Refused(_syntax_error(str(error), text, path)) from error
    if _is_deeper(values, MAX_NESTING):
        raise Refused(too_deep)
    return Table(values, path, text)


def _syntax_error(message: str, text: str, path: Path) -> str:
    lines = text.rstrip("\n").split("\n")
    position = _POSITION.search(message)
    number = min(int(position[1]), len(lines)) if position and position[1] else len(lines)
    line = lines[number - 1][:500]
    hint = next((hint for sign, hint in _HINTS.items() if re.search(sign, line)), "Correct that line.")
    cause = one_line(_POSITION.sub("", message))
    return f"{path}, line {number}: this is not valid TOML ({cause}): `{one_line(line, 80)}`. {hint}"


def _is_deeper(value: Any, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    children = value.values() if isinstance(value, dict) else value
    return levels == 0 or any(_is_deeper(child, levels - 1) for child in children)


def _line_of(source: str, wanted: Keys) -> int | None:
    """Where a key or table is written. The parser keeps no positions: this knows the usual layouts."""
    table: Keys = ()
    entries: dict[Keys, int] = {}
    for number, line in enumerate(_without_long_texts(source).split("\n"), 1):
        if header := re.match(r"""\s*(\[\[?)([\w\s."'-]+)\]\]?\s*(?:#|$)""", line):
            here = table = _split_key(header[2])
            if header[1] == "[[":
                entries[table] = entries.get(table, -1) + 1
                here = table = (*table, entries[table])
        elif pair := re.match(r"""([\w\s."'-]+)=""", line):
            here = (*table, *_split_key(pair[1]))
        else:
            continue
        shared = min(len(here), len(wanted))
        if wanted and here[:shared] == wanted[:shared] and (not header or len(here) >= len(wanted)):
            return number
    return None


def _without_long_texts(source: str) -> str:
    """With the same lines: a script in triple quotes may hold what looks like a key or a header."""
    return re.sub(r"""(?s)("{3}|'{3}).*?\1""", lambda text: "\n" * text[0].count("\n"), source)


def _split_key(dotted: str) -> Keys:
    return tuple(part.strip().strip("\"'") for part in dotted.split("."))


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and "\0" not in value


def _is_number(value: Any) -> bool:
    return abs(value) < 1e300 if type(value) is int else type(value) is float and math.isfinite(value)


def _as_moment(value: Any) -> datetime | None:
    try:
        if isinstance(value, str):
            value = datetime.fromisoformat(value)
        elif type(value) is date:
            value = datetime.combine(value, time())
        if isinstance(value, datetime):
            return value.replace(tzinfo=value.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        pass
    return None


def _shown(value: Any) -> str:
    if isinstance(value, dict):
        return "a table"
    if isinstance(value, bool):
        return str(value).lower()
    return one_line(f'"{value}"' if isinstance(value, str) else str(value), 60)
