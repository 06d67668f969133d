"""The types that the keys of a settings file are declared with, so that pydantic can check them.

One dataclass describes both a table that a person wrote and the copy that a run stores. The rules for
what people write apply only to a file: a stored copy must still open after a rule becomes stricter.
"""

import re
from collections.abc import Callable
from dataclasses import field, fields
from datetime import UTC, date, datetime, time
from pathlib import PurePosixPath
from typing import Annotated, Any, ClassVar, Self

from pathspec import GitIgnoreSpec
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainSerializer,
    StrictBool,
    ValidationError,
    ValidationInfo,
    WrapValidator,
    model_validator,
)

from supervision.engine.durations import parse_duration
from supervision.engine.text import one_line

FROM_FILE = "from file"  # This validation context turns the rules on.
MAX_DURATION_DAYS = 3650
MAX_NAME_LENGTH = 100
MAX_LIST_ENTRIES = 1000
MISSING = "is missing or empty. Give it a value."

Keys = tuple[str | int, ...]


class BadKey(ValueError):
    """A rule raises this to blame a key below the value that it checks, or ValueError to blame the value.

    Either way, the message finishes a sentence that starts with the key's name.
    """

    def __init__(self, *keys: str | int, problem: str) -> None:
        super().__init__(problem)
        self.keys = keys


class UnknownKey(BadKey):
    def __init__(self, key: str, known: list[str]) -> None:
        super().__init__(key, problem="is not a known key.")
        self.known = known


class Table:
    """A dataclass with this base is one table of a file, and each of its fields is a key."""

    __dataclass_fields__: ClassVar[dict[str, Any]]
    derived: ClassVar[tuple[str, ...]] = ()  # ZQK sets these fields, so a file can't.

    @classmethod
    def key_names(cls) -> list[str]:
        return [each.name for each in fields(cls) if each.name not in cls.derived]

    def check(self) -> None:
        """A table overrides this to raise BadKey where its keys are valid alone but not together."""

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, values: Any, info: ValidationInfo) -> Any:
        if info.context == FROM_FILE and isinstance(values, dict):
            known = cls.key_names()
            for key, value in values.items():
                if key not in known:
                    raise UnknownKey(key, known)
                if isinstance(value, list | dict) and len(value) > MAX_LIST_ENTRIES:
                    raise BadKey(
                        key, problem=f"has over {MAX_LIST_ENTRIES:,} entries, the limit. Remove some."
                    )
        return values

    @model_validator(mode="after")
    def _check_together(self, info: ValidationInfo) -> Self:
        if info.context == FROM_FILE:
            self.check()
        return self


def key(about: str, *, unset: str = "", **default: Any) -> Any:
    """Declares a key, with the words that the manual and the forms show for it.

    `unset` says what holds without the key, where its `default` or `default_factory` doesn't.
    """
    return field(metadata={"about": about, "unset": unset}, **default)


def rule(apply: Callable[[Any], Any]) -> AfterValidator:
    """`apply` gets a file's value once its type is known to be right, and returns the value to keep."""
    return AfterValidator(_only_in_files(apply))


def written_as(convert: Callable[[Any], Any]) -> BeforeValidator:
    """`convert` turns whatever a file has for the key into the declared type."""
    return BeforeValidator(_only_in_files(convert))


def must_be(wanted: str) -> WrapValidator:
    """Replaces pydantic's words for a wrong type with ours."""

    def reword(value: Any, validate: Callable[[Any], Any]) -> Any:
        try:
            return validate(value)
        except ValidationError:
            raise ValueError(wrong_type(wanted, value)) from None

    return WrapValidator(reword)


def distinct(key: str) -> AfterValidator:
    """Results are stored under an entry's name, so no two entries of a list may share one."""

    def check(entries: tuple[Table, ...]) -> tuple[Table, ...]:
        seen = set()
        for index, entry in enumerate(entries):
            name = getattr(entry, key)
            if name and name in seen:
                problem = f'"{one_line(name)}" is used twice. Give each entry its own.'
                raise BadKey(index, key, problem=problem)
            seen.add(name)
        return entries

    return rule(check)


def named_tables(key: str) -> BeforeValidator:
    """People often put keys straight under [key], where each entry needs its own [key.NAME]."""

    def check(written: Any) -> Any:
        if not isinstance(written, dict):
            raise ValueError(wrong_type(f"tables with names, each under [{key}.NAME]", written))
        for name, table in written.items():
            if not isinstance(table, dict):
                raise BadKey(name, problem=f"must be in a table with a name, under [{key}.NAME].")
        return written

    return written_as(check)


def wrong_type(wanted: str, value: Any) -> str:
    if isinstance(value, dict):
        shown = "a table"
    elif isinstance(value, bool):
        shown = str(value).lower()
    elif isinstance(value, str):
        shown = f'"{value}"'
    else:
        shown = str(value)
    return f"must be {wanted}, not {one_line(shown, 60)}.{_hint(wanted, value)}"


def _hint(wanted: str, value: Any) -> str:
    first = value[0] if isinstance(value, list) and value else value
    if not isinstance(first, str):
        return ""
    if re.search("number|ports", wanted) and re.fullmatch(r"[\d.]+", first):
        return " Write a number without quotes."
    return " Leave out the quotes." if wanted == "true or false" and value in ("true", "false") else ""


def _only_in_files(apply: Callable[[Any], Any]) -> Callable[[Any, ValidationInfo], Any]:
    def validate(value: Any, info: ValidationInfo) -> Any:
        if info.context == FROM_FILE:
            return apply(value)
        return value

    return validate


def _stripped_or_none(text: str) -> str | None:
    return text.strip() or None


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError(MISSING)
    return text


def _short_name(text: str) -> str:
    name = text.strip()
    if len(name) > MAX_NAME_LENGTH:
        raise ValueError(f"is over {MAX_NAME_LENGTH} characters. Shorten it.")
    return name


def _seconds_or_zero(written: Any) -> float:
    if not isinstance(written, str):
        raise ValueError(wrong_type('a length of time with its unit, such as "90s" or "10m"', written))
    try:
        seconds = parse_duration(written)
    except ValueError as error:
        raise ValueError(f"is wrong: {one_line(str(error))}.") from error
    if seconds > MAX_DURATION_DAYS * 86_400:
        raise ValueError(f"must be at most {MAX_DURATION_DAYS} days.")
    return seconds


def _seconds(written: Any) -> float:
    seconds = _seconds_or_zero(written)
    if seconds == 0:
        raise ValueError("must be above zero.")
    return seconds


def _moment(written: Any) -> datetime:
    """A date means its first instant, and a time with no offset is in UTC."""
    try:
        if type(written) is date:
            moment = datetime.combine(written, time())
        elif isinstance(written, datetime):
            moment = written
        else:
            moment = datetime.fromisoformat(written)
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    except (TypeError, ValueError, OverflowError):
        raise ValueError(wrong_type("a date such as 2026-03-01, or 2026-03-01T17:00:00Z", written)) from None


def _valid_patterns(patterns: tuple[str, ...]) -> tuple[str, ...]:
    for pattern in patterns:
        shown = f'"{one_line(pattern, 80)}"'
        if ".." in PurePosixPath(pattern).parts or pattern.startswith("~/"):
            raise ValueError(f"has {shown}, which leaves the repository. Give a path inside it.")
        if not pattern.strip() or re.search(r"\\[\w.]|[\n\r\t]", pattern):
            raise ValueError(f"has {shown}, which is not a path. Write folders as a/b.")
        try:
            GitIgnoreSpec.from_lines([pattern])
        except (ValueError, re.error) as error:
            raise ValueError(f"has {shown}, which is not a valid pattern. See .gitignore's.") from error
    return patterns


def _key_variable(name: str | None) -> str | None:
    # The message leaves the value out, because it may be the key itself.
    if name and not re.fullmatch(r"[A-Za-z_]\w*", name):
        raise ValueError("must be the name of the variable that holds the key, not the key.")
    return name


def _no_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError("No command line or database can hold a NUL.")
    return text


# A whole number stays an int, so that `target = 90` is never shown as 90.0.
_Whole = Annotated[int, Field(strict=True, gt=-(10**300), lt=10**300)]
_Finite = Annotated[float, Field(strict=True, allow_inf_nan=False)]

Text = Annotated[str, Field(strict=True), rule(_no_nul), must_be("text in quotes")]
RequiredText = Annotated[Text, rule(_not_blank)]
OptionalText = Annotated[Text | None, rule(_stripped_or_none)]  # Blank text is the same as no key.
Name = Annotated[Text, rule(_short_name)]
RequiredName = Annotated[Name, rule(_not_blank)]
KeyVariable = Annotated[OptionalText, rule(_key_variable)]
Texts = Annotated[tuple[Text, ...], Field(fail_fast=True), must_be('a list of texts, such as ["a", "b"]')]
Patterns = Annotated[Texts, rule(_valid_patterns)]  # Each reads as a line of .gitignore.
Flag = Annotated[StrictBool, must_be("true or false")]
Count = Annotated[int, Field(strict=True, gt=0, lt=2**63), must_be("a whole number above zero")]
Number = Annotated[_Whole | _Finite, must_be("a number")]
PositiveNumber = Annotated[_Whole | _Finite, Field(gt=0), must_be("a number above zero")]
Price = Annotated[_Whole | _Finite, Field(ge=0), must_be("a number of dollars, zero or more")]
Duration = Annotated[float, written_as(_seconds)]  # A file has "10m", and the value is in seconds.
DurationOrZero = Annotated[float, written_as(_seconds_or_zero)]
Moment = Annotated[datetime, written_as(_moment), PlainSerializer(lambda moment: moment.isoformat())]
