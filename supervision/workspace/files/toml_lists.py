"""Gives a TOML list new items. One that is written an item a line stays so, and keeps its comments."""

import re
from dataclasses import dataclass, replace
from typing import Any

import tomlkit
from tomlkit.items import Array

_BETWEEN_ITEMS = re.compile(r"(?:[\s,]|#.*)*")
_COMMENT = re.compile(r"[ \t]*#.*")


@dataclass(frozen=True)
class _Line:
    above: tuple[str, ...]  # These comments have lines of their own.
    item: str
    beside: str = ""


def list_like(old: Any, items: list[Any]) -> Any:
    """Returns what to store in the place of `old`. Only a comment beside a removed item goes."""
    if not isinstance(old, Array) or "\n" not in old.as_string():
        return items
    opening, *old_lines, closing = _lines_of(old)
    unused = dict(enumerate(old_lines))
    values = old.unwrap()
    lines = []
    for place, value in enumerate(items):
        line = _Line((), tomlkit.item(value).as_string())
        if (same := next((index for index in unused if values[index] == value), None)) is not None:
            line = unused.pop(same)
        elif place in unused and values[place] not in items:  # The item was reworded where it stands.
            line = replace(unused.pop(place), item=line.item)
        lines.append(line)

    found = re.search(r"\n([ \t]*)[^\s\]]", old.as_string())
    indent = found[1] if found else "  "
    body = [text for line in lines for text in (*line.above, f"{line.item},{line.beside}")]
    body += [comment for line in (*unused.values(), closing) for comment in line.above]
    return tomlkit.array(f"[{opening.beside}\n" + "".join(f"{indent}{text}\n" for text in body) + "]")


def _lines_of(array: Array) -> list[_Line]:
    """The two brackets count as items, since comments stand beside the first and above the last."""
    source = array.as_string()
    lines = [_Line((), "[")]
    position = 1
    for item in [*(array.item(index).as_string() for index in range(len(array))), "]"]:
        between = _BETWEEN_ITEMS.match(source, position)
        assert between
        same_line, _, later = between[0].partition("\n")
        lines[-1] = replace(lines[-1], beside="".join(_COMMENT.findall(same_line)))
        lines.append(_Line(tuple(comment.lstrip() for comment in _COMMENT.findall(later)), item))
        position = between.end() + len(item)
    return lines
