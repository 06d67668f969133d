"""These functions copy every row from one database to another of a different kind."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from django.core.management.color import no_style
from django.db import connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper as Database
from django.db.backends.sqlite3.base import DatabaseWrapper as Sqlite
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model

_ALIAS = "backup"
_BATCH_ROWS = 200


@contextmanager
def open_sqlite(path: Path) -> Iterator[Database]:
    """Opens a SQLite file as a second database of Django's."""
    wanted = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": path}}
    database = connections[_ALIAS] = Sqlite(connections.configure_settings(wanted)["default"], _ALIAS)
    try:
        yield database
    finally:
        database.close()
        del connections[_ALIAS]


def copy_schema(source: Database, target: Database) -> None:
    """Gives an empty database the other's tables, even where that one is a release behind."""
    executor = MigrationExecutor(target)
    executor.migrate(_latest_applied_migrations(source))


def copy_rows(source: Database, target: Database) -> None:
    """Copies all rows or none. Both databases must have had the same migrations."""
    state = MigrationExecutor(source).loader.project_state(_latest_applied_migrations(source))
    models = state.apps.get_models(include_auto_created=True)
    tables = [model._meta.db_table for model in models]
    with transaction.atomic(target.alias), target.cursor() as cursor:
        for statement in target.ops.sql_flush(no_style(), tables):
            cursor.execute(statement)
        for model in models:
            _copy_table(model, source, target)
        for statement in target.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)


def _latest_applied_migrations(database: Database) -> list[tuple[str, str]]:
    loader = MigrationExecutor(database).loader
    applied = {key for key in loader.graph.nodes if key in loader.applied_migrations}
    # Only the last of each line: to migrate to an earlier one would mean going back to it.
    return [
        key
        for key in applied
        if not any(child.key in applied for child in loader.graph.node_map[key].children)
    ]


def _copy_table(model: type[Model], source: Database, target: Database) -> None:
    """Uses plain INSERTs, since `bulk_create` would stamp `auto_now_add` fields afresh."""
    fields = model._meta.concrete_fields
    quote = target.ops.quote_name
    columns = ", ".join(quote(str(field.column)) for field in fields)
    placeholders = ", ".join(["%s"] * len(fields))
    insert = f"INSERT INTO {quote(model._meta.db_table)} ({columns}) VALUES ({placeholders})"
    stored = (
        model._base_manager.using(source.alias).order_by().values_list(*(each.attname for each in fields))
    )
    rows = (
        [field.get_db_prep_save(value, target) for field, value in zip(fields, row, strict=True)]
        for row in stored.iterator(_BATCH_ROWS)
    )
    with target.cursor() as cursor:
        while batch := list(islice(rows, _BATCH_ROWS)):
            cursor.executemany(insert, batch)
