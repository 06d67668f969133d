"""The trigram indexes behind search: FTS5 tables on SQLite, and pg_trgm on PostgreSQL.

Search gives the same results without them, only more slowly.
"""

import logging
import sqlite3
from collections.abc import Mapping, Sequence
from typing import Any

from django.db import DatabaseError, connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper as Database
from django.db.models.signals import post_migrate
from django.dispatch import receiver

from supervision.engine.text import one_line

Columns = Mapping[str, Sequence[str]]  # by table

# After a change here, add a migration that drops the old indexes and creates the new.
INDEXED: Columns = {
    "supervision_run": ("reason", "started_by"),
    "supervision_change": ("name", "title"),
    "supervision_attempt": ("agent",),
    "supervision_auditentry": ("reason", "actor", "kind", "change"),
}

_EVENTS = ("insert", "update", "delete")

logger = logging.getLogger(__name__)


def fts_table(table: str) -> str:
    return f"{table}_text"


def has_fts(database: Database) -> bool:
    """SQLite has had its trigram tokenizer since 3.34."""
    return database.vendor == "sqlite" and sqlite3.sqlite_version_info >= (3, 34)


def create_indexes(database: Database, indexed: Columns) -> None:
    if database.vendor == "postgresql":
        _create_gin_indexes(database, indexed)
    elif has_fts(database):
        for table, columns in indexed.items():
            _create_fts_table(database, table, columns)


def drop_indexes(database: Database, indexed: Columns) -> None:
    with database.cursor() as cursor:
        for name in map(fts_table, indexed):
            if database.vendor == "postgresql":
                cursor.execute(f"DROP INDEX IF EXISTS {name}")
                continue
            for event in _EVENTS:
                cursor.execute(f"DROP TRIGGER IF EXISTS {name}_{event}")
            cursor.execute(f"DROP TABLE IF EXISTS {name}")


def repair_indexes(database: Database) -> None:
    """Django alters a SQLite table by making it anew, which drops its triggers. Call this after migrating."""
    if not has_fts(database):
        return
    with database.cursor() as cursor:
        present = {name for (name,) in cursor.execute("SELECT name FROM sqlite_master").fetchall()}
    for table, columns in INDEXED.items():
        name = fts_table(table)
        if name in present and not present.issuperset(f"{name}_{event}" for event in _EVENTS):
            with transaction.atomic(database.alias):
                drop_indexes(database, {table: columns})
                _create_fts_table(database, table, columns)


@receiver(post_migrate)
def _repair_after_migrating(*, using: str, **_: Any) -> None:
    repair_indexes(connections[using])


def _create_fts_table(database: Database, table: str, columns: Sequence[str]) -> None:
    """A trigger names no other table of Django's, since that one could then not be made anew."""
    name = fts_table(table)
    key = database.ops.quote_name(_primary_key(database, table))
    listed, old, new = (", ".join(f'{row}"{each}"' for each in columns) for row in ("", "old.", "new."))
    add = f"INSERT INTO {name} (rowid, {listed}) VALUES (new.{key}, {new});"
    remove = f"INSERT INTO {name} ({name}, rowid, {listed}) VALUES ('delete', old.{key}, {old});"
    statements = (
        f"CREATE VIRTUAL TABLE {name} USING fts5({listed}, content={table}, content_rowid={key}, "
        "tokenize=trigram, detail=none, columnsize=0)",
        f"CREATE TRIGGER {name}_insert AFTER INSERT ON {table} BEGIN {add} END",
        f"CREATE TRIGGER {name}_delete AFTER DELETE ON {table} BEGIN {remove} END",
        f"CREATE TRIGGER {name}_update AFTER UPDATE OF {key}, {listed} ON {table} "
        f"WHEN (old.{key}, {old}) IS NOT (new.{key}, {new}) BEGIN {remove} {add} END",
        f"INSERT INTO {name} ({name}) VALUES ('rebuild')",
    )
    with database.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)


def _primary_key(database: Database, table: str) -> str:
    with database.cursor() as cursor:
        return str(database.introspection.get_primary_key_column(cursor, table))


def _create_gin_indexes(database: Database, indexed: Columns) -> None:
    """A database's owner may add pg_trgm. Other users may not, and some servers lack it."""
    try:
        with transaction.atomic(database.alias), database.cursor() as cursor:
            cursor.execute("CREATE EXTENSION IF NOT EXISTS pg_trgm")
            for table, columns in indexed.items():
                listed = ", ".join(f'"{each}" gin_trgm_ops' for each in columns)
                cursor.execute(f"CREATE INDEX {fts_table(table)} ON {table} USING gin ({listed})")
    except DatabaseError as error:
        logger.warning(
            "Search works, but has no index and slows down as history grows. "
            "PostgreSQL's pg_trgm extension could not be used: %s",
            one_line(str(error)),
        )
