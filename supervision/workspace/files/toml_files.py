"""Reads TOML files. A syntax error names its line, any other error names its key, and both give a fix."""

import re
import tomllib
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from supervision.engine.errors import Refused
from supervision.engine.keys import FROM_FILE, MISSING, BadKey, Keys, Table, UnknownKey, wrong_type
from supervision.engine.records import adapter_for
from supervision.engine.spelling import correction, nearest
from supervision.engine.text import one_line
from supervision.workspace.files.nesting import MAX_NESTING, is_too_deep, too_deep

T = TypeVar("T", bound=Table)

_POSITION = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)$")
_LONG_DOTTED_KEY = re.compile(rf"""(?m)^[ \t\[]*+(?:[\w"'-]++[ \t]*+\.[ \t]*+){{{MAX_NESTING * 8}}}""")
_HINTS = {
    "^```": "Delete the Markdown fence lines.",
    "[“”‘’]": "Use straight quotes.",
    "[\u00a0\u200b\ufeff]": "Retype the line: it holds an invisible character.",
    r'"[^"]*\\': "Write text that holds a backslash in single quotes.",
    r"=\s*(?:True|False)\b": "Write true and false in lower case.",
    r"""=\s*\d*[^\s\d"'\[{]""": "Write text in quotes.",
}


class InvalidKey(Refused):
    """The error keeps its keys, so that a form can put the problem beside its field."""

    def __init__(self, path: Path, keys: Keys, problem: str) -> None:
        place = str(path)
        names: list[str] = []
        for key in keys:
            if isinstance(key, int):
                place += f", entry {key + 1} of [[{one_line('.'.join(names), 80)}]]"
            else:
                names.append(key)
        self.keys = keys
        self.problem = f"`{one_line('.'.join(names), 80)}` {problem}"
        super().__init__(f"{place}: {self.problem}")


def parse_toml(text: str, path: Path) -> dict[str, Any]:
    """`path` is only for messages."""
    # The parser's time grows with the square of a dotted key's length.
    if _LONG_DOTTED_KEY.search(text):
        raise too_deep(path)
    try:
        values = tomllib.loads(text)
    except RecursionError:
        raise too_deep(path) from None
    except ValueError as error:
        raise Refused(_syntax_message(str(error), text, path)) from error
    if is_too_deep(values):
        raise too_deep(path)
    return values


def validate_toml(kind: type[T], values: dict[str, Any], path: Path) -> T:
    """Returns a parsed file as a `kind`, or raises InvalidKey for its first fault."""
    try:
        return adapter_for(kind).validate_python(values, context=FROM_FILE)
    except ValidationError as error:
        keys, problem = _explain(error.errors(include_url=False)[0], kind)
        # Pydantic's own error quotes the value, which may be a secret.
        raise InvalidKey(path, keys, problem) from None


def _explain(fault: ErrorDetails, top: type[Table]) -> tuple[Keys, str]:
    keys = fault["loc"]
    context = fault.get("ctx", {})
    cause = context.get("error")
    if isinstance(cause, UnknownKey):
        return keys + cause.keys, _unknown_key_problem(cause, top)
    if isinstance(cause, BadKey):
        return keys + cause.keys, str(cause)
    if cause is not None:
        return keys, str(cause)

    name = one_line(".".join(key for key in keys if isinstance(key, str)), 80)
    match fault["type"]:
        case "missing":
            return keys, MISSING
        case "literal_error":
            wanted = context["expected"].replace("'", '"')
        case "tuple_type":
            wanted = f"a list of tables, each under [[{name}]]"
        case "dataclass_type" if isinstance(keys[-1], int):
            wanted = f"a table, under [[{name}]]"
        case "dataclass_type" | "dict_type":
            wanted = f"a table, under [{name}]"
        case _:
            return keys, f"is wrong. {fault['msg']}."
    return keys, wrong_type(wanted, fault["input"])


def _unknown_key_problem(error: UnknownKey, top: type[Table]) -> str:
    key = str(error.keys[0])
    # A line that is added at the end of a file lands in its last table, whatever was meant.
    if key in top.key_names():
        return "is not a key of this table. Move it above the first [table] of the file."
    tables = [
        f"[{table.name}]"
        for table in fields(top)
        if isinstance(table.type, type) and issubclass(table.type, Table) and key in table.type.key_names()
    ]
    if tables and not nearest(key, error.known):
        return f"is not a key here. Move it under {' or '.join(tables)}."
    return f"{error} {correction(key, error.known)}"


def _syntax_message(message: str, text: str, path: Path) -> str:
    lines = text.rstrip("\n").split("\n")
    number = len(lines)
    position = _POSITION.search(message)
    if position and position[1]:
        number = min(int(position[1]), number)
    line = lines[number - 1][:500]
    hint = next((hint for sign, hint in _HINTS.items() if re.search(sign, line)), "Correct that line.")
    cause = one_line(_POSITION.sub("", message))
    return f"{path}, line {number}: this is not valid TOML ({cause}): `{one_line(line, 80)}`. {hint}"
