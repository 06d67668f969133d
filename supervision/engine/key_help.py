"""Reads what a table's keys were declared with, for the settings forms and the manual."""

import json
from collections.abc import Iterator
from dataclasses import MISSING, Field, dataclass, fields
from typing import Any, Literal, get_args, get_origin

from supervision.engine.durations import exact_duration
from supervision.engine.keys import Duration, DurationOrZero, Table


@dataclass(frozen=True)
class KeyHelp:
    name: str
    about: str
    is_required: bool
    default: str  # This is TOML, and is empty where the key has no value of its own.
    unset: str  # This says in words what holds without the key.
    choices: tuple[str, ...]
    table: type[Table] | None  # The key holds one or more of these.


def keys_of(table: type[Table]) -> dict[str, KeyHelp]:
    return {each.name: _help(each) for each in fields(table) if each.name not in table.derived}


def help_for(table: type[Table], dotted_key: str) -> KeyHelp:
    name, _, rest = dotted_key.partition(".")
    found = keys_of(table)[name]
    if rest and found.table:
        return help_for(found.table, rest)
    return found


def _help(declared: Field[Any]) -> KeyHelp:
    kinds = list(_kinds_within(declared.type))
    unset = declared.metadata.get("unset", "")
    return KeyHelp(
        name=declared.name,
        about=declared.metadata.get("about", ""),
        is_required=declared.default is MISSING and declared.default_factory is MISSING and not unset,
        default=_written_default(declared),
        unset=unset,
        choices=next((get_args(kind) for kind in kinds if get_origin(kind) is Literal), ()),
        table=next((kind for kind in kinds if isinstance(kind, type) and issubclass(kind, Table)), None),
    )


def _kinds_within(kind: Any) -> Iterator[Any]:
    yield kind
    for inner in get_args(kind):
        yield from _kinds_within(inner)


def _is_duration(kind: Any) -> bool:
    """A duration is known by its reader, which any further rules leave in place."""
    return any(get_args(each)[1] in get_args(kind) for each in (Duration, DurationOrZero))


def _written_default(declared: Field[Any]) -> str:
    default = declared.default
    if default is MISSING or default in (None, "", ()):
        return ""
    if _is_duration(declared.type):
        default = exact_duration(default)
    return json.dumps(default)
