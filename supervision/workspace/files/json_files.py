"""Reads JSON that people edit. It refuses what Python's parser would accept wrongly, and gives the fix."""

import json
import math
import re
from pathlib import Path
from typing import Any

from supervision.engine.errors import Refused
from supervision.engine.text import one_line
from supervision.workspace.files.nesting import is_too_deep, too_deep

_HINTS = {
    r"<{7}|={7}|>{7}": "Resolve the merge conflict.",
    r"```": "Remove the Markdown fence around it.",
    r"//|/\*|#": "JSON has no comments: remove it.",
    r"['“”‘’]": "Use plain double quotes.",
    r"True|False|None": "Write true and false in lower case.",
    r",?\s*[}\]]": "Remove the comma before the closing bracket, or add the missing value.",
    r"\s*\Z": "The file ends early: close each bracket.",
}


def parse_json(text: str, path: Path) -> Any:
    """`path` is only for messages."""
    if not text.strip():
        raise Refused(f"{path} is empty. Write {{}} in it, or remove it.")
    try:
        value = json.loads(
            text,
            object_pairs_hook=_without_repeated_keys,
            parse_constant=_finite_float,
            parse_float=_finite_float,
            parse_int=_finite_int,
        )
    except RecursionError:
        raise too_deep(path) from None
    except json.JSONDecodeError as error:
        raise Refused(_syntax_message(error, path)) from error
    except ValueError as error:
        raise Refused(f"{path}: {error}") from error
    if is_too_deep(value):
        raise too_deep(path)
    return value


def _without_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Parsers silently keep the last of two, which could drop a ceiling that someone relies on."""
    values = {}
    for key, value in pairs:
        if key in values:
            raise ValueError(f"{one_line(key, 100)} is set twice. Keep one of the two.")
        values[key] = value
    return values


def _finite_float(written: str) -> float:
    number = float(written)
    if not math.isfinite(number):
        shown = one_line(written, 30)
        raise ValueError(f"{shown} is not a finite number. Write an ordinary one, or remove the key.")
    return number


def _finite_int(written: str) -> int:
    _finite_float(written)
    return int(written)


def _syntax_message(error: json.JSONDecodeError, path: Path) -> str:
    rest = error.doc[error.pos :]
    hints = (hint for sign, hint in _HINTS.items() if re.match(sign, rest))
    hint = next(hints, "Check the commas and quotes.")
    if not rest[:1].isprintable() and not rest[:1].isascii():
        hint = f"Remove the invisible character U+{ord(rest[0]):04X}."
    cause = error.msg.removesuffix(" at").removesuffix(" starting")
    return f"{path}, line {error.lineno}, column {error.colno}: not valid JSON ({cause}). {hint}"
