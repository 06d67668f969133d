"""Strict JSON that people edit, with the line of each key for messages."""

import json
import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from supervision.engine.errors import Refused
from supervision.engine.text import one_line

MAX_DEPTH = 32

_TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*+"?|[{}\[\],:\n]|[^\s{}\[\],:"]+')
_NUMBER = re.compile(r"-?(?:NaN|Infinity|\d+(?:\.\d+)?(?:[eE][+-]?\d+)?)", re.ASCII)
_SLIPS = (
    (r"<{7}|={7}|>{7}", "Resolve the merge conflict."),
    (r"```", "Remove the Markdown fence around it."),
    (r"//|/\*|#", "JSON has no comments: remove it."),
    (r"['“”‘’]", "Use plain double quotes."),
    (r"True|False|None", "Write true and false in lower case."),
    (r",?\s*[}\]]", "Remove the comma before the closing bracket, or add the missing value."),
    (r"\s*\Z", "The file ends early: close each bracket."),
)


@dataclass(frozen=True)
class JsonDocument:
    value: Any
    lines: dict[str, int]  # by dotted key, such as "steps[0].after"

    def line_of(self, key: str) -> int | None:
        """The key's line or, for one that is missing, that of the nearest thing that should hold it."""
        while key and key not in self.lines:
            key = key[: max(key.rfind("."), key.rfind("["), 0)]
        return self.lines.get(key)


@dataclass
class _Container:
    key: str
    index: int | None  # None in an object
    names: dict[str, int]


def parse_json(text: str, path: Path) -> JsonDocument:
    if not text.strip():
        raise Refused(f"{path} is empty. Write {{}} in it, or remove it.")
    tokens = _tokens(text, path)
    try:
        value = json.loads(text)
    except ValueError as error:
        raise Refused(_syntax_message(error, text, path)) from error
    return JsonDocument(value, _key_lines(tokens, path))


def _tokens(text: str, path: Path) -> list[tuple[str, int]]:
    """Each with its line. Refuses what Python's parser would accept wrongly, or overflow on."""
    tokens, line, depth = [], 1, 0
    for token in _TOKEN.findall(text):
        if token == "\n":
            line += 1
            continue
        depth += (token in "{[") - (token in "}]")
        if depth > MAX_DEPTH:
            raise Refused(
                f"{path}, line {line}: this is nested over {MAX_DEPTH} deep, the limit. Flatten it."
            )
        if _NUMBER.fullmatch(token) and not math.isfinite(float(token)):
            raise Refused(
                f"{path}, line {line}: {one_line(token, 30)} is not a finite number. "
                "Write an ordinary one, or remove the key."
            )
        tokens.append((token, line))
    return tokens


def _syntax_message(error: ValueError, text: str, path: Path) -> str:
    if not isinstance(error, json.JSONDecodeError):
        return f"{path} is not valid JSON: it holds a number that is too long. Shorten it."
    rest = text[error.pos :]
    fix = next((fix for pattern, fix in _SLIPS if re.match(pattern, rest)), "Check the commas and quotes.")
    if not rest[:1].isprintable() and not rest[:1].isascii():
        fix = f"Remove the invisible character U+{ord(rest[0]):04X}."
    cause = error.msg.removesuffix(" at").removesuffix(" starting")
    return f"{path}, line {error.lineno}, column {error.colno}: not valid JSON ({cause}). {fix}"


def _key_lines(tokens: list[tuple[str, int]], path: Path) -> dict[str, int]:
    """The tokens are those of valid JSON."""
    lines: dict[str, int] = {}
    stack: list[_Container] = []
    key = previous = ""
    for token, line in tokens:
        if stack and previous in ("{", "[", ",") and token not in ("}", "]"):
            key = _next_key(stack[-1], token, line, path)
            lines.setdefault(key, line)
        if token in ("{", "["):
            stack.append(_Container(key, 0 if token == "[" else None, {}))
        elif token in ("}", "]"):
            stack.pop()
        previous = token
    return lines


def _next_key(container: _Container, token: str, line: int, path: Path) -> str:
    if container.index is not None:
        container.index += 1
        return f"{container.key}[{container.index - 1}]"
    name = json.loads(token)
    key = f"{container.key}.{name[:100]}" if container.key else name[:100]
    if name in container.names:
        # Parsers keep the last in silence, which could drop a ceiling that someone relies on.
        raise Refused(
            f"{path}, line {line}: {one_line(key)} is set twice, first on line {container.names[name]}. "
            "Keep one of the two."
        )
    container.names[name] = line
    return key
