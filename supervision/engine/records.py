"""Converts frozen dataclasses to the JSON values that the database holds, and back."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pydantic import TypeAdapter

_adapters: dict[Any, "TypeAdapter[Any]"] = {}


def adapter_for(kind: Any) -> "TypeAdapter[Any]":
    """Building an adapter takes milliseconds, so each is built once and only when it is needed."""
    from pydantic import TypeAdapter

    if kind not in _adapters:
        _adapters[kind] = TypeAdapter(kind)
    return _adapters[kind]


def to_plain(value: Any) -> Any:
    return adapter_for(type(value)).dump_python(value, mode="json")


def from_plain(kind: Any, value: Any) -> Any:
    """An absent key takes its default and an unknown one is dropped, so any release's records open."""
    return adapter_for(kind).validate_python(value)
