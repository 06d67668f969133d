"""Reading JSON that another program wrote: any field may be missing, or of another type."""

import json
from typing import Any

import msgspec

Event = dict[str, Any]

_decode = msgspec.json.Decoder().decode
_decode_objects = msgspec.json.Decoder(dict).decode_lines
_decode_leniently = json.JSONDecoder(strict=False).decode
_encode = json.JSONEncoder(ensure_ascii=False).encode
_LARGEST_NUMBER = 10**15
_SUBJECT_KEYS = ("command", "cmd", "file_path", "filePath", "path", "pattern", "query", "url", "description")


def parse_json(text: str) -> object:
    """Returns None where the text is not JSON."""
    try:
        return _decode(text)
    except (msgspec.DecodeError, ValueError, RecursionError):
        pass
    try:  # Programs also print what the standard forbids: a raw tab, half a surrogate pair, or NaN.
        return _decode_leniently(text)
    except (ValueError, RecursionError):
        return None


def parse_objects(text: str) -> list[Event]:
    """Parses a whole block in one call. Returns nothing unless each of its lines is a JSON object."""
    try:
        objects = _decode_objects(text)
    except (msgspec.DecodeError, ValueError, RecursionError):
        return []
    return objects if len(objects) == text.count("\n") else []


def at(value: object, *path: str) -> object:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text_at(value: object, *path: str) -> str:
    for key in path:  # This is the commonest call of all, and going through `at` doubles its time.
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, str) else ""


def list_at(value: object, *path: str) -> list[object]:
    found = at(value, *path)
    return found if isinstance(found, list) else []


def number_at(value: object, *path: str) -> float | None:
    found = at(value, *path)
    if isinstance(found, bool) or not isinstance(found, (int, float)):
        return None
    return found if 0 <= found < _LARGEST_NUMBER else None


def count_at(value: object, *path: str) -> int:
    """Return a count of tokens that is zero where it is absent."""
    return int(number_at(value, *path) or 0)


def total(*numbers: float | None) -> int | None:
    """The sum of the counts that were reported; None if none was."""
    reported = [number for number in numbers if number is not None]
    return int(sum(reported)) if reported else None


def as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if value in (None, {}, []):
        return ""
    try:
        return _encode(value)
    except RecursionError:
        return "(nested too deeply to show)"


def content_text(content: object) -> str:
    """The text of a string, a content block, or a list of content blocks."""
    if isinstance(content, str):
        return content
    if isinstance(content, list):
        return "\n".join(filter(None, (text_at(block, "text") for block in content)))
    return text_at(content, "text")


def tool_title(name: str, arguments: object) -> str:
    """A call in a few words, such as "Edit src/cart.py"."""
    subject = next(filter(None, (text_at(arguments, key) for key in _SUBJECT_KEYS)), "")
    return f"{name} {subject}".strip()


def with_status(message: str, status: float | None) -> str:
    """An error's message, and the HTTP status that the event held beside it."""
    return f"{message} (HTTP {status:.0f})".strip() if status else message
