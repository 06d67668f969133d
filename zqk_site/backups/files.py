"""Writing the files that backups are made of. They hold secrets, so only their owner may read them."""

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from supervision.workspace.home import home_folder


def dated_path(name: str, suffix: str, folder: Path | None = None) -> Path:
    """One that no file has yet, by default among the home's backups."""
    folder, stem = folder or home_folder("backups"), f"{name}-{datetime.now(UTC):%Y%m%d-%H%M%S}"
    paths = (folder / f"{stem}{f'-{number}' if number > 1 else ''}{suffix}" for number in count(1))
    return next(path for path in paths if not path.exists())


@contextmanager
def drafting(path: Path) -> Iterator[Path]:
    """An empty file, mode 0600, that takes the path only once it is whole and on the disk."""
    descriptor, draft = tempfile.mkstemp(prefix=".zqk-", suffix=".part", dir=path.parent)
    try:
        yield Path(draft)
        os.fsync(descriptor)
        os.replace(draft, path)
    finally:
        os.close(descriptor)
        Path(draft).unlink(missing_ok=True)


@contextmanager
def workbench() -> Iterator[Path]:
    """In the home, since the system's temporary folder is often small, or in memory."""
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=home_folder("backups")) as folder:
        yield Path(folder)


def copy_sqlite(source: Path, target: Path) -> None:
    """The database as it was at one moment. Writers are not held up."""
    with drafting(target) as draft, closing(sqlite3.connect(source, timeout=20)) as database:
        database.execute("VACUUM INTO ?", [str(draft)])
