"""Edits a TOML text with tomlkit, so that each table keeps its place and the comment above it.

tomlkit counts the comments above a header as part of the table before it, and gathers the entries of a list
that stand apart. So the comments are set aside during the edit, each table carries a mark by which it is
known afterwards, and the text is then put together again in its own order.
"""

import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

import tomlkit
from tomlkit import TOMLDocument
from tomlkit.items import Table

from supervision.engine.errors import Refused

_MARK = f"#{uuid4().hex} "
_MARKED_LINE = re.compile(rf"{_MARK}(\d+)\n")
# A line with triple quotes may be the end of a long text, and not a comment.
_COMMENT = re.compile(r"""[ \t]*#(?!.*(?:"{3}|'{3})).*\n""")


@dataclass
class _Table:
    gap: str  # It holds the blank lines above the table, and any comments that they set apart.
    comment: str  # It stands directly above the header.
    text: str

    @property
    def top_key(self) -> str:
        return next(iter(tomllib.loads(self.text)))


@dataclass
class _Layout:
    opening: str  # It holds the comments that start a file which has no keys above its first table.
    keys: str
    tables: list[_Table]
    ending: str


def edited_toml(text: str, mutate: Callable[[TOMLDocument], object]) -> str:
    """A removed table takes along the comment directly above it. Every other comment stays."""
    whole = text.removesuffix("\n") + "\n" if text else ""
    layout = _layout_of(whole)
    marked = (table.text.replace("\n", f"\n{_MARK}{n}\n", 1) for n, table in enumerate(layout.tables))
    document = tomlkit.parse(layout.keys + "".join(marked))
    mutate(document)
    _inline_under_dotted_keys(document)
    edited = _put_together(layout, *_sections(tomlkit.dumps(document)))
    if not _is_toml(edited) or _filled(tomllib.loads(edited)) != _filled(document.unwrap()):
        raise Refused("This edit can't be made safely in the file's present layout. Edit the file as text.")
    return text if edited == whole else edited


def _inline_under_dotted_keys(document: TOMLDocument) -> None:
    """tomlkit gives a table that is added there a header, which would take in every key below it."""
    for key, parent in document.body:
        if key and key.is_dotted() and isinstance(parent, Table):
            for name, child in list(parent.value.body):
                if name and not name.is_dotted() and isinstance(child, Table):
                    inline = tomlkit.inline_table()
                    inline.update(parent.pop(name.key).unwrap())
                    parent[name.key] = inline


def _filled(table: dict[str, Any]) -> dict[str, Any]:
    """Leaves out empty tables and lists, which tomlkit doesn't always write."""
    inner = {key: _filled(value) if isinstance(value, dict) else value for key, value in table.items()}
    return {key: value for key, value in inner.items() if value not in ({}, [])}


def _sections(text: str) -> list[str]:
    """Returns the text above the first header, and then each header with what follows it."""
    sections = [""]
    for line in _lines(text):
        # A bracket also starts some lines of a long value, but what comes before those is unfinished.
        if line.lstrip().startswith("[") and _is_toml(sections[-1]):
            sections.append("")
        sections[-1] += line
    return sections


def _layout_of(text: str) -> _Layout:
    sections = _sections(text)
    parts = [_parts(section, is_last=n == len(sections)) for n, section in enumerate(sections, 1)]
    own, gaps, comments = zip(*parts, strict=True)
    tables = [_Table(*each) for each in zip(gaps, comments, own[1:], strict=False)]
    if tomllib.loads(own[0]):
        return _Layout("", own[0], tables, gaps[-1])
    if not tables:
        return _Layout(text, "", [], "")
    opening, tables[0].gap = own[0] + gaps[0], ""
    return _Layout(opening, "", tables, gaps[-1])


def _parts(section: str, *, is_last: bool) -> tuple[str, str, str]:
    """Splits a section into its own lines, the gap after them, and the next header's comment."""
    lines = _lines(section)
    comment = len(lines)
    while not is_last and comment and _COMMENT.fullmatch(lines[comment - 1]):
        comment -= 1
    last_key = comment
    while last_key and (_COMMENT.fullmatch(lines[last_key - 1]) or lines[last_key - 1].isspace()):
        last_key -= 1
    gap = next((index for index in range(last_key, comment) if not lines[index].strip()), comment)
    return "".join(lines[:gap]), "".join(lines[gap:comment]), "".join(lines[comment:])


def _put_together(layout: _Layout, keys: str, *sections: str) -> str:
    remaining: dict[int, str] = {}
    added: dict[int, list[str]] = {}  # They are listed under the table that they follow.
    number = -1
    for section in sections:
        if mark := _MARKED_LINE.search(section):
            number = int(mark[1])
            remaining[number] = _trimmed(_MARKED_LINE.sub("", section))
        else:
            added.setdefault(number, []).append(_trimmed(section))

    top = _apart(layout.opening, _trimmed(keys)) if layout.opening else _trimmed(keys)
    text = _apart(top, *added.get(-1, []))
    # A table whose neighbour above is still the same keeps its distance from it, even if that is none.
    follows_on = -1 not in added and bool(layout.keys) == bool(keys.strip())
    for number, table in enumerate(layout.tables):
        if number not in remaining:
            left = table.gap + (table.comment if _heads_its_list(layout.tables, number) else "")
            text, follows_on = _apart(text, _trimmed(left)), False
            continue
        block = table.gap + table.comment + remaining[number]
        text = text + block if follows_on else _apart(text, block)
        text, follows_on = _apart(text, *added.get(number, [])), number not in added
    return text + layout.ending


def _heads_its_list(tables: list[_Table], number: int) -> bool:
    """The comment above a list's first entry may describe them all, unless the next has one of its own."""
    kin = [table for table in tables if table.top_key == tables[number].top_key]
    return kin[0] is tables[number] and not any(table.comment for table in kin[1:2])


def _apart(text: str, *blocks: str) -> str:
    """Joins them with a blank line between, where there is none."""
    for block in filter(None, blocks):
        text = text.rstrip("\n") + "\n\n" + block.lstrip("\n") if text.strip() else block.lstrip("\n")
    return text


def _trimmed(text: str) -> str:
    return text.rstrip("\n") + "\n" if text.strip() else ""


def _lines(text: str) -> list[str]:
    return re.findall(r".*\n|.+", text)


def _is_toml(text: str) -> bool:
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return False
    return True
