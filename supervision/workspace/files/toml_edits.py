"""Edits a TOML text with tomlkit, so that each comment stays above the header that it describes.

tomlkit counts the comments above a header as part of the table before it. They would go when that table
is removed, and a key added to it would come between them and their header. So they are set aside during
the edit, and then put back as the text that leads each header.
"""

import re
from collections.abc import Callable, Iterator

import tomlkit
from tomlkit import TOMLDocument
from tomlkit.container import Container
from tomlkit.items import AoT, Table

_HEADER_MARK = "\0"  # No valid TOML holds this character.
# A line with triple quotes may be the end of a long text, and not a comment.
_COMMENT_OR_BLANK = re.compile(r"""[ \t]*(?:#(?!.*(?:"{3}|'{3})).*)?""")


def edited_toml(text: str, mutate: Callable[[TOMLDocument], object]) -> str:
    """A removed entry takes its comment along, unless it was the first: that one may describe them all."""
    bare_text, comments = _set_comments_aside(text)
    document = tomlkit.parse(bare_text)
    before = list(_tables(document))
    mutate(document)
    remaining = {id(table) for _, table in _tables(document)}

    old_tables = {id(table) for _, table in before}
    old_keys = {key for key, _ in before}
    for key, table in _tables(document):
        if key in old_keys and id(table) not in old_tables:
            table.trivia.indent = "\n"  # A blank line sets a new entry apart from the one before.

    leads = ["", *comments]
    orphaned = ""
    for index, (key, table) in enumerate(before):
        if id(table) in remaining:
            table.trivia.indent = orphaned + leads[index] + table.trivia.indent
            orphaned = ""
        elif index == 0 or before[index - 1][0] != key:
            orphaned += leads[index]
    return tomlkit.dumps(document) + orphaned + leads[-1]


def _set_comments_aside(text: str) -> tuple[str, list[str]]:
    """Returns the text without the comments that follow its tables, and those comments, table by table."""
    document = tomlkit.parse(text)
    for _, table in _tables(document):
        table.trivia.indent = _HEADER_MARK + table.trivia.indent
    top, *sections = tomlkit.dumps(document).split(_HEADER_MARK)
    kept = [top]
    comments = []
    for section in sections:
        lines = re.findall(r".*\n|.+", section)
        end = len(lines)
        while _COMMENT_OR_BLANK.fullmatch(lines[end - 1].rstrip("\n")):
            end -= 1
        # Where there is a blank line, the comments before it still belong to the table.
        end = next((index for index in range(end, len(lines)) if not lines[index].strip()), end)
        kept.extend(lines[:end])
        comments.append("".join(lines[end:]))
    return "".join(kept), comments


def _tables(parent: Container, top_key: str = "") -> Iterator[tuple[str, Table]]:
    """Yields each table that has a header, in the file's order, with the top-level key that it is under."""
    for key, item in parent.body:
        for table in item.body if isinstance(item, AoT) else [item]:
            if key is None or not isinstance(table, Table):
                continue
            if not table.is_super_table():
                yield top_key or key.key, table
            yield from _tables(table.value, top_key or key.key)
