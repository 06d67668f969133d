"""A restore checks the whole backup, and saves what it replaces, before anything changes."""

import shutil
import sqlite3
from contextlib import closing, suppress
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db import DatabaseError, connection, transaction
from django.db.backends.base.base import BaseDatabaseWrapper as Database
from django.db.migrations.executor import MigrationExecutor
from django.utils import timezone

from supervision.engine.errors import Refused
from supervision.engine.text import one_line
from supervision.models import Run, Worker
from supervision.models.text_index import repair_indexes
from supervision.processes.atomic import PRIVATE, atomic_write
from supervision.runs import audit, presence
from supervision.runs.audit_kinds import AuditKind
from supervision.workspace.home import home_folder
from zqk_site.backups import access, archive, rows
from zqk_site.backups.files import dated_path, scratch_folder
from zqk_site.backups.save import database_has_tables, save_backup
from zqk_site.schema import migration_lock, refuse_if_newer

_RUN_TABLE = Run._meta.db_table


def restore_backup(source: Path, *, actor: str) -> tuple[Path, list[str]]:
    """Returns where the data that it replaced is kept, and sentences on the access that stays revoked."""
    # A worker takes this lock as it starts, so none can come up half way through.
    with migration_lock(), scratch_folder() as folder:
        _refuse_while_workers_live()
        _unpack_and_check(source, folder)
        with rows.open_sqlite(folder / archive.DATABASE) as database:
            revoked = access.keep_revoked(database.alias)
        last_run_id = _last_run_id()
        kept = _back_up_current_data()
        _replace_database(folder / archive.DATABASE)
        _never_reuse_run_ids(last_run_id)
        for name in archive.HOME_FILES:
            if (folder / name).exists():
                with atomic_write(settings.ZQK_HOME / name, PRIVATE) as draft:
                    shutil.copyfile(folder / name, draft)
        reason = " ".join([f"Restored the backup {source.name}.", *revoked])
        audit.record(actor, AuditKind.RESTORED, reason, data={"replaced": kept.name})
    return kept, revoked


def _refuse_while_workers_live() -> None:
    names = [lock.stem for lock in home_folder("workers").glob("*.lock")]
    live = [name for name in names if presence.lives_on_this_host(name)]
    with suppress(DatabaseError):  # it may be empty or damaged: that is why people restore
        lately = timezone.now() - timedelta(seconds=settings.ZQK_LEASE_SECONDS)
        elsewhere = Worker.objects.exclude(host=settings.ZQK_HOST_ID).filter(seen_at__gt=lately)
        live += elsewhere.values_list("name", flat=True)
    if live:
        raise Refused(
            f"The worker {live[0]} is live, so nothing was changed. "
            "Stop every `zqk serve`, `zqk worker` and `zqk run` that uses this database, then restore."
        )


def _unpack_and_check(source: Path, folder: Path) -> None:
    try:
        archive.unpack(source, folder)
        with rows.open_sqlite(folder / archive.DATABASE) as database:
            _check_database(database, source)
            executor = MigrationExecutor(database)
            executor.migrate(executor.loader.graph.leaf_nodes())
            repair_indexes(database)
            Worker.objects.using(database.alias).all().delete()
    except (DatabaseError, sqlite3.Error) as error:
        raise Refused(
            f"The database in {source} can't be read: {one_line(str(error))}. "
            "Nothing was changed. Check the free space, or try another backup."
        ) from error


def _check_database(database: Database, source: Path) -> None:
    with database.cursor() as cursor:
        (verdict,) = cursor.execute("PRAGMA integrity_check(1)").fetchone()
    if verdict != "ok":
        raise DatabaseError(verdict)
    if _RUN_TABLE not in database.introspection.table_names():
        raise Refused(f"{source} holds no ZQK database. Name a file that `zqk backup` wrote.")
    refuse_if_newer(MigrationExecutor(database).loader, f"The backup {source}")


def _back_up_current_data() -> Path:
    kept = dated_path("before-restore", ".zip")
    try:
        if database_has_tables():
            save_backup(kept)
            return kept
    except (DatabaseError, sqlite3.DatabaseError) as error:
        code = getattr(error.__cause__ or error, "sqlite_errorname", "")
        if not code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            raise
        return _set_damaged_file_aside(kept)
    archive.pack(kept, None, settings.ZQK_HOME)
    return kept


def _set_damaged_file_aside(kept: Path) -> Path:
    connection.close()
    folder = dated_path("before-restore", ".damaged")
    folder.mkdir(mode=0o700)
    archive.pack(folder / kept.name, None, settings.ZQK_HOME)
    for suffix in ("", "-wal", "-shm"):
        if (path := Path(f"{connection.settings_dict['NAME']}{suffix}")).exists():
            shutil.move(path, folder)
    return folder


def _replace_database(path: Path) -> None:
    if connection.vendor == "sqlite":
        # Through SQLite, not by moving the file: it is one transaction, and open connections see it.
        connection.ensure_connection()
        with closing(sqlite3.connect(path)) as backup:
            backup.backup(connection.connection)
        connection.close()
        return
    executor = MigrationExecutor(connection)
    executor.migrate(executor.loader.graph.leaf_nodes())
    with rows.open_sqlite(path) as database:
        rows.copy_rows(database, connection)


def _last_run_id() -> int:
    known = [int(each.name) for each in home_folder("worktrees").iterdir() if each.name.isdecimal()]
    with suppress(DatabaseError):
        known += Run.objects.order_by("-pk").values_list("pk", flat=True)[:1]
    return max(known, default=0)


@transaction.atomic
def _never_reuse_run_ids(last_used: int) -> None:
    """Worktrees are named by run, and those of runs since the backup may still hold work."""
    last_used = max(last_used, _last_run_id())
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute(
                "DELETE FROM sqlite_sequence WHERE name = %s AND seq < %s", [_RUN_TABLE, last_used]
            )
            cursor.execute(
                "INSERT INTO sqlite_sequence SELECT %s, %s "
                "WHERE NOT EXISTS (SELECT 1 FROM sqlite_sequence WHERE name = %s)",
                [_RUN_TABLE, last_used, _RUN_TABLE],
            )
        else:
            cursor.execute(
                "SELECT setval(pg_get_serial_sequence(%s, 'id'), %s, false)", [_RUN_TABLE, last_used + 1]
            )
