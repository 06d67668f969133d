"""What a settings form is made of, and how a file's values are spelt in its fields."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from django.utils.text import slugify

from supervision.engine.durations import exact_duration, parse_duration
from supervision.engine.text import printable

Row = dict[str, str]
Values = dict[str, Any]  # by key: the text of a `Setting`, or the rows of a `Table`

_NUMBER = re.compile(r"-?(?:[0-9]{1,30}|[0-9]*\.[0-9]+)(?:[eE][+-]?[0-9]+)?")


class Kind(StrEnum):
    TEXT = "text"
    COMMAND = "command"
    NUMBER = "number"
    SECONDS = "seconds"  # a number in the file, and "10m" in the field
    LINES = "lines"  # a list, an item a line
    WORDS = "words"  # a list, with commas between
    NUMBERS = "numbers"  # a list of numbers, with commas between
    AGENTS = "agents"  # a list of choices, in order
    CHOICE = "choice"
    CARDS = "cards"  # a choice whose options need explaining
    CHECK = "check"
    PERSON = "person"  # a name, or true


@dataclass(frozen=True)
class Choice:
    value: Any
    label: str
    help: str = ""

    @property
    def text(self) -> str:
        return _spelt(self.value)


YES_OR_NO = (Choice(True, "Yes"), Choice(False, "No"))


@dataclass(frozen=True)
class Setting:
    key: str  # dotted
    label: str
    kind: Kind = Kind.TEXT
    help: str = ""
    default: str = ""  # in words
    choices: Sequence[Choice] = ()

    def text_of(self, value: Any) -> str:
        """Empty for a key that is absent."""
        if value is None or (self.kind is Kind.CHECK and not value):
            return ""
        if self.kind in (Kind.LINES, Kind.AGENTS, Kind.WORDS):
            return printable((", " if self.kind is Kind.WORDS else "\n").join(value))
        if self.kind is Kind.NUMBERS:
            return ", ".join(map(_spelt, value))
        if self.kind is Kind.SECONDS and isinstance(value, int) and 0 < value < 2**31:
            return exact_duration(value)
        return printable(_spelt(value))

    def value_of(self, text: str) -> Any:
        """None for an empty field. Text that doesn't fit stays text, for the file's own rules to refuse."""
        if not (text := text.strip()):
            return None
        match self.kind:
            case Kind.LINES | Kind.AGENTS | Kind.WORDS:
                items = re.split(r"[,\n]" if self.kind is Kind.WORDS else r"\n", text)
                return [item.strip() for item in items if item.strip()]
            case Kind.NUMBERS:
                return [_number(item) for item in text.replace(",", " ").split()]
            case Kind.SECONDS:
                with suppress(ValueError):
                    return _number(str(parse_duration(text)))
                return _number(text)
            case Kind.NUMBER:
                return _number(text)
            case Kind.CHECK | Kind.PERSON:
                return True if text == "true" else text
        return next((choice.value for choice in self.choices if choice.text == text), text)

    def same(self, text: str, other: str) -> bool:
        """Two spellings of one value, such as 20 and 20.0, are the same."""
        return bool(self.value_of(text) == self.value_of(other))

    def label_for(self, text: str) -> str:
        """The field's text as part of a sentence."""
        return next((each.label for each in self.choices if each.text == text), text.replace("\n", ", "))


@dataclass(frozen=True)
class Table:
    """A list of entries or, if `is_named`, entries under the names in the first column."""

    key: str
    label: str
    noun: str
    columns: Sequence[Setting]
    help: str = ""
    is_named: bool = False
    also_known_by: str = ""  # The column that tells an entry whose first one is empty, or was changed.

    @property
    def known_by(self) -> list[str]:
        return [key for key in (self.columns[0].key, self.also_known_by) if key]

    @property
    def blank_row(self) -> Row:
        return {column.key: "" for column in self.columns}

    def same(self, row: Row, other: Row) -> bool:
        return all(column.same(row[column.key], other[column.key]) for column in self.columns)

    def filled(self, rows: Sequence[Row]) -> list[Row]:
        return [row for row in rows if any(row[column.key].strip() for column in self.columns)]


@dataclass(frozen=True)
class Group:
    """Settings that share a line."""

    label: str
    settings: Sequence[Setting]
    help: str = ""


@dataclass(frozen=True)
class Section:
    title: str
    blurb: str
    items: Sequence[Setting | Table | Group]
    is_unused: bool = False

    @property
    def anchor(self) -> str:
        return slugify(self.title)


def fields_in(sections: Sequence[Section]) -> Iterator[Setting | Table]:
    for section in sections:
        for item in section.items:
            yield from item.settings if isinstance(item, Group) else [item]


def _spelt(value: Any) -> str:
    return str(value) if isinstance(value, str) else json.dumps(value)


def _number(text: str) -> float | str:
    if not _NUMBER.fullmatch(text) or not math.isfinite(number := float(text)):
        return text
    return int(number) if number.is_integer() and abs(number) < 2**53 else number
