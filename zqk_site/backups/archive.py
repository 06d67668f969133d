"""A backup file is a zip of a manifest, the database, and the home's few files of lasting worth."""

import json
import shutil
import zipfile
import zlib
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from supervision.engine.errors import Refused
from zqk_site.backups.files import copy_sqlite, writing

DATABASE = "zqk.sqlite3"
HOME_FILES = ("agents.toml", "secret-key", "host-id")

_MANIFEST = "zqk-backup.json"
_FORMAT = 1
_SQLITE_HEADER = b"SQLite format 3\0"


def pack(target: Path, database: Path | None, home: Path) -> None:
    manifest = {"format": _FORMAT, "zqk": version("zqk"), "made_at": datetime.now(UTC).isoformat()}
    with (
        writing(target) as draft,
        zipfile.ZipFile(
            draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
        ) as archive,
    ):
        archive.writestr(_MANIFEST, json.dumps(manifest))
        if database:
            archive.write(database, DATABASE)
        for name in HOME_FILES:
            if (home / name).is_file():
                archive.write(home / name, name)


def unpack(source: Path, folder: Path) -> None:
    """Only members with the names above are read, so no name in the archive ever becomes a path.

    A bare SQLite file, such as the copy made before a migration, passes for a backup of the database alone.
    """
    if not source.is_file():
        raise Refused(f"There is no file {source}. Name a file that `zqk backup` wrote.")
    with source.open("rb") as file:
        is_bare = file.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER
    if is_bare:
        copy_sqlite(source, folder / DATABASE)
        return
    try:
        with zipfile.ZipFile(source) as archive:
            _check_contents(archive, source)
            for name in {DATABASE, *HOME_FILES}.intersection(archive.namelist()):
                with archive.open(name) as member, (folder / name).open("wb") as copy:
                    shutil.copyfileobj(member, copy)  # reading to the end checks its checksum
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError) as error:
        raise Refused(
            f"{source} is damaged, or is not a ZQK backup ({error}). Nothing was changed. Try another backup."
        ) from error


def _check_contents(archive: zipfile.ZipFile, source: Path) -> None:
    if not {_MANIFEST, DATABASE} <= set(archive.namelist()):
        raise Refused(f"{source} holds no ZQK database. Name a file that `zqk backup` wrote.")
    with archive.open(_MANIFEST) as member:
        manifest = json.loads(member.read(4096))
    if not isinstance(manifest, dict) or manifest.get("format") != _FORMAT:
        raise Refused(f"{source} was made by a newer ZQK. Upgrade this one, then restore it.")
