"""A backup is made while servers and workers carry on."""

from pathlib import Path

from django.conf import settings
from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader

from zqk_site.backups import archive, rows
from zqk_site.backups.files import copy_sqlite, scratch_folder
from zqk_site.schema import refuse_if_newer


def database_has_tables() -> bool:
    return "supervision_run" in connection.introspection.table_names()


def save_backup(target: Path) -> None:
    with scratch_folder() as folder:
        database = folder / archive.DATABASE
        if connection.vendor == "sqlite":
            copy_sqlite(connection.settings_dict["NAME"], database)
        else:
            _copy_postgresql(database)
        archive.pack(target, database, settings.ZQK_HOME)


def _copy_postgresql(path: Path) -> None:
    with transaction.atomic(), connection.cursor() as cursor, rows.open_sqlite(path) as copy:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
        cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")  # it waits for the copy
        refuse_if_newer(MigrationLoader(connection), "The database")  # its new tables would be left out
        rows.copy_schema(connection, copy)
        rows.copy_rows(connection, copy)
