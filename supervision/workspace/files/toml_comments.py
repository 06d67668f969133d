"""Keeping a TOML file's comments beside what they speak of, while its tables are edited.

The parser files the comments above a header under the table before it. Left there, they would go when
that table is removed, and a key added to it would come between them and their header.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from tomlkit import TOMLDocument
from tomlkit.items import AoT, Comment, Null, Table, Whitespace


@contextmanager
def keys_in_place(table: object) -> Iterator[None]:
    """Around adding a key to a table. It does nothing for any other mapping."""
    tail = _cut_tail(table) if isinstance(table, Table) else ""
    yield
    if isinstance(table, Table) and tail:
        table.value.body.append((None, Whitespace(tail)))


@contextmanager
def entries_in_place(document: Mapping[str, Any], key: str) -> Iterator[None]:
    """Around adding and removing entries of [[key]] or [key.NAME]. An entry takes its own comment along."""
    before = _entries(document, key)
    if not before or not isinstance(document, TOMLDocument):
        yield
        return
    slot = max(index for index, (name, _) in enumerate(document.body) if name and name.key == key)
    *leads, tail = map(_cut_tail, before)
    yield
    after = _entries(document, key)
    lead_of = {id(entry): lead for lead, entry in zip(["", *leads], before, strict=True)}
    for entry in after:
        is_new = id(entry) not in lead_of
        entry.trivia.indent = "\n" if is_new else lead_of[id(entry)] + entry.trivia.indent
    if after:
        after[-1].value.body.append((None, Whitespace(tail)))
    elif isinstance(document.body[slot][1], Null):
        document.body[slot] = (None, Whitespace(tail))


def _entries(document: Mapping[str, Any], key: str) -> list[Table]:
    held = document.get(key)
    if isinstance(held, AoT):
        return list(held.body)
    return [entry for entry in held.values() if isinstance(entry, Table)] if isinstance(held, Table) else []


def _cut_tail(table: Table) -> str:
    """Takes out what follows the table's last key, from the first blank line on if there is one."""
    body = table.value.body
    start = len(body)
    while start and isinstance(body[start - 1][1], Comment | Whitespace):
        start -= 1
    blanks = (index for index in range(start, len(body)) if isinstance(body[index][1], Whitespace))
    start = next(blanks, start)
    tail = "".join(item.as_string() for _, item in body[start:])
    del body[start:]
    return tail
