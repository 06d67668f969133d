"""Migrating the database, safely when several processes start at once."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime

from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor

from supervision.engine.errors import Refused
from supervision.engine.text import one_line
from supervision.processes.guardian import hold_lock
from supervision.workspace.home import home_folder

_POSTGRESQL_LOCK = 0x7A716B  # "zqk"


def bring_up_to_date() -> None:
    try:
        with _alone():
            executor = MigrationExecutor(connection)
            if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
                return
            if connection.vendor == "sqlite" and executor.loader.applied_migrations:
                _copy_sqlite_file()
            call_command("migrate", interactive=False, verbosity=0)
    except DatabaseError as error:
        raise Refused(
            f"Can't use the database {connection.settings_dict['NAME']}: {one_line(str(error))}. "
            "Check ZQK_DATABASE_URL and that its server is up, or bring a backup back with `zqk restore`."
        ) from error


@contextmanager
def _alone() -> Iterator[None]:
    if connection.vendor == "sqlite":
        with hold_lock(home_folder("locks") / "migrate.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [_POSTGRESQL_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_POSTGRESQL_LOCK])


def _copy_sqlite_file() -> None:
    copy = home_folder("backups") / f"before-migration-{datetime.now(UTC):%Y%m%d-%H%M%S}.sqlite3"
    with closing(sqlite3.connect(copy)) as target:
        connection.connection.backup(target)
