"""The database is migrated under a lock, so that several processes may start at once."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from django.core.management import call_command
from django.db import Error, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from supervision.engine.errors import Refused
from supervision.engine.text import one_line
from supervision.processes.locks import hold_lock
from supervision.workspace.home import home_folder
from zqk_site.backups.files import copy_sqlite, dated_path, remove_abandoned_copies, writing

_POSTGRESQL_LOCK = 0x7A716B  # "zqk"
_OWN_APPS = ("supervision", "dashboards")


def migrate_database() -> None:
    from supervision.models.text_index import repair_indexes  # This module is imported before Django starts.

    remove_abandoned_copies()
    try:
        with migration_lock():
            executor = MigrationExecutor(connection)
            refuse_if_newer(executor.loader, "The database")
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                copy_before_migrating()
                call_command("migrate", interactive=False, verbosity=0)
            # The last process may have died between a migration and its repair.
            repair_indexes(connection)
    except Error as error:
        cause = one_line(str(error)).rstrip(".?")
        raise Refused(
            f"Can't use the database {connection.settings_dict['NAME']}: {cause}. "
            "Check ZQK_DATABASE_URL and that its server is up, or bring a backup back with `zqk restore`."
        ) from error


def refuse_if_newer(loader: MigrationLoader, subject: str) -> None:
    squashed = {key for migration in loader.disk_migrations.values() for key in migration.replaces}
    unknown = set(loader.applied_migrations) - set(loader.disk_migrations) - squashed
    if names := sorted(f"{app}.{name}" for app, name in unknown if app in _OWN_APPS):
        raise Refused(
            f"{subject} is from a newer ZQK: this one does not know its migration {names[-1]}. "
            "Nothing was changed. Upgrade ZQK, or go back with `zqk restore` and an older backup, "
            "on PostgreSQL into an empty database."
        )


def copy_before_migrating() -> None:
    if connection.vendor != "sqlite" or not MigrationLoader(connection).applied_migrations:
        return
    copy = dated_path("before-migration", ".sqlite3")
    try:
        with writing(copy) as draft:
            copy_sqlite(connection.settings_dict["NAME"], draft)
    except (OSError, sqlite3.Error) as error:
        raise Refused(
            f"The database was not migrated, because it could not be copied to {copy.parent} first: {error}. "
            "Make room there, or bring a backup back with `zqk restore` if the file is damaged."
        ) from error


@contextmanager
def migration_lock() -> Iterator[None]:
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
