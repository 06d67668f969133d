"""Finding rows by a part of a word, in any case, with the same result on either database.

`holding` decides what matches. `few_candidates` asks the index, and only spares it most of the rows.
"""

import re
from collections.abc import Iterable
from itertools import product
from typing import Any

from django.db import connection
from django.db.models import Lookup, Model, Q, TextField

from supervision.models.text_index import INDEXED, fts_table, has_fts

# Past this many, reading the newest rows fills a page sooner than listing them all.
MOST_CANDIDATES = 500

_MAX_WORD_CHARS = 200
_INDEXED_CHARS = 40  # This much of a word is rare enough.
# Changing the case of one of these does not lead to all the others.
_SAME_LETTERS = ("iIıİ", "σςΣ", "ßẞ")


def holding(word: str, fields: Iterable[str]) -> Q:
    """Matches where one of the fields has the word anywhere in it."""
    return Q(*((f"{field}__holds", word[:_MAX_WORD_CHARS]) for field in fields), _connector=Q.OR)


def searched_fields(model: type[Model], path: str = "") -> list[str]:
    return [path + column for column in INDEXED[model._meta.db_table]]


def few_candidates(model: type[Model], word: str) -> list[int] | None:
    """Returns the ids of all rows that may hold the word, or None if there are many."""
    if has_fts(connection) and len(word) >= 3:
        table = fts_table(model._meta.db_table)
        with connection.cursor() as cursor:
            query = f"SELECT rowid FROM {table} WHERE {table} MATCH %s LIMIT %s"
            found = [
                pk for (pk,) in cursor.execute(query, [_fts_query(word), MOST_CANDIDATES + 1]).fetchall()
            ]
    else:
        rows = model._default_manager.filter(holding(word, searched_fields(model))).order_by()
        found = list(rows.values_list("pk", flat=True)[: MOST_CANDIDATES + 1])
    return found if len(found) <= MOST_CANDIDATES else None


@TextField.register_lookup
class Holds(Lookup):
    """Spells out each letter's cases. SQLite knows only ASCII's, and PostgreSQL only its locale's."""

    lookup_name = "holds"

    def as_sqlite(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        column, params = self.process_lhs(compiler, connection)
        letters = [_cases_of(char) for char in self.rhs]
        exact = "".join(f"[{each}]" if len(each) > 1 or each in "*?[" else each for each in letters)
        # LIKE is much quicker than GLOB, and rules out nearly every row.
        rough = "".join(each[0] if each.isascii() and each != "%" else "_" for each in letters)
        return f"({column} LIKE %s AND {column} GLOB %s)", [*params, f"%{rough}%", *params, f"*{exact}*"]

    def as_postgresql(self, compiler: Any, connection: Any) -> tuple[str, list[Any]]:
        column, params = self.process_lhs(compiler, connection)
        pattern = "".join(f"(?:{'|'.join(map(re.escape, _cases_of(char)))})" for char in self.rhs)
        return f"{column} ~ %s", [*params, pattern]


def _cases_of(char: str) -> str:
    forms = {char, char.lower(), char.upper(), char.title(), char.upper().lower()}
    forms.update(*(letters for letters in _SAME_LETTERS if char in letters))
    return "".join(sorted(form for form in forms if len(form) == 1))


def _fts_query(word: str) -> str:
    """Asks for every three letters of the word, in any case. Each is quoted, so none is syntax."""
    letters = [
        sorted({each.lower() if each.isascii() else each for each in _cases_of(char)})
        for char in word[:_INDEXED_CHARS]
    ]
    groups = []
    for start in range(len(letters) - 2):
        spellings = ("".join(each).replace('"', '""') for each in product(*letters[start : start + 3]))
        groups.append(" OR ".join(f'"{each}"' for each in spellings))
    return " AND ".join(f"({group})" for group in groups)
