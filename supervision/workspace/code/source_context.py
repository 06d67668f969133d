"""The function around a line, from the file's syntax tree."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from supervision.engine.anchors import Anchor
from supervision.engine.errors import Refused
from supervision.engine.text import one_line, printable, shorten
from supervision.workspace.code.grammars import parse
from supervision.workspace.code.repo_files import RepoFiles
from supervision.workspace.files.text import read_text

if TYPE_CHECKING:
    from tree_sitter import Node

MAX_SOURCE_LINES = 30
_MAX_LINE = 160
_LINES_AROUND = 4
_FUNCTIONS = {
    "function_definition",
    "function_declaration",
    "function_item",
    "function_expression",
    "generator_function_declaration",
    "arrow_function",
    "method_declaration",
    "method_definition",
    "constructor_declaration",
}


def with_source(anchor: Anchor, files: RepoFiles) -> Anchor:
    """The anchor with its enclosing function, or with the lines around it where there is none."""
    path = files.inside(anchor.file) if anchor.file else None
    if path is None or anchor.line is None:
        return anchor
    try:
        text = read_text(path)
    except Refused:
        return anchor
    lines = text.removesuffix("\n").split("\n")
    if anchor.line > len(lines):
        return anchor
    row = anchor.line - 1
    around = ("", max(0, row - _LINES_AROUND), min(len(lines) - 1, row + _LINES_AROUND))
    name, first, last = next(_enclosing_functions(path, text, row), around)
    return replace(anchor, function=name, source=_numbered(lines, first, min(last, len(lines) - 1), row))


def _enclosing_functions(path: Path, text: str, row: int) -> Iterator[tuple[str, int, int]]:
    """The name, first row and last row of each named function around the row, from the inside out."""
    root = parse(path.name, text.encode())
    if root is None:
        return
    end = (row, max(0, len(text.split("\n")[row].rstrip().encode()) - 1))
    node = root.descendant_for_point_range(end, end)
    while node is not None:
        if node.type in _FUNCTIONS and (name := _name(node)):
            yield name, node.start_point[0], node.end_point[0]
        node = node.parent


def _name(function: "Node") -> str:
    named = function.child_by_field_name("name")
    declared = function
    while inner := declared.child_by_field_name("declarator"):  # C wraps the name in its type
        named = declared = inner
    if named is None and (holder := function.parent):  # a function that is assigned, or a test's callback
        named = holder.child_by_field_name("name") or holder.child_by_field_name("key")
        if holder.type == "arguments" and holder.named_children[0].type == "string":
            named = holder.named_children[0]
    return one_line((named.text or b"").decode(errors="replace").strip("'\"")) if named else ""


def _numbered(lines: list[str], first: int, last: int, failing: int) -> str:
    """Of a long function, its first line and the stretch that leads up to the failing one."""
    start = max(first, min(failing + _LINES_AROUND, last) - MAX_SOURCE_LINES + 2)
    rows = sorted({first, *range(start, min(last, start + MAX_SOURCE_LINES - 2) + 1)})
    width = len(str(last + 1))
    shown = {row: printable(shorten(lines[row], _MAX_LINE)) for row in rows}
    return "\n".join(
        f"{'>' if row == failing else ' '} {row + 1:>{width}} | {shown[row]}".rstrip() for row in rows
    )
