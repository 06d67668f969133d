"""Frozen dataclasses as plain JSON values, and back."""

from dataclasses import fields, is_dataclass
from datetime import datetime
from types import UnionType
from typing import Any, get_args, get_origin


def to_plain(value: Any) -> Any:
    if is_dataclass(value):
        return {field.name: to_plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, tuple):
        return [to_plain(item) for item in value]
    return value.isoformat() if isinstance(value, datetime) else value


def from_plain(kind: Any, value: Any) -> Any:
    """`value` as a `kind`: a dataclass, `tuple[X, ...]`, `X | None`, a datetime or a JSON scalar."""
    if value is None:
        return None
    if isinstance(kind, UnionType):
        return from_plain(get_args(kind)[0], value)
    if get_origin(kind) is tuple:
        return tuple(from_plain(get_args(kind)[0], item) for item in value)
    if isinstance(kind, type) and is_dataclass(kind):
        present = (field for field in fields(kind) if field.name in value)
        return kind(**{field.name: from_plain(field.type, value[field.name]) for field in present})
    return datetime.fromisoformat(value) if kind is datetime else value
