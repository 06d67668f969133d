"""Writing the files that backups are made of. They hold secrets, so only their owner may read them."""

import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from supervision.processes.atomic import PRIVATE, atomic_write
from supervision.workspace.home import home_folder


def dated_path(name: str, suffix: str, folder: Path | None = None) -> Path:
    """One that no file has yet, by default among the home's backups."""
    folder, stem = folder or home_folder("backups"), f"{name}-{datetime.now(UTC):%Y%m%d-%H%M%S}"
    paths = (folder / f"{stem}{f'-{number}' if number > 1 else ''}{suffix}" for number in count(1))
    return next(path for path in paths if not path.exists())


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """In the home, since the system's temporary folder is often small, or in memory."""
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=home_folder("backups")) as folder:
        yield Path(folder)


def copy_sqlite(source: Path, target: Path) -> None:
    """The database as it was at one moment. Writers are not held up."""
    with atomic_write(target, PRIVATE) as draft, closing(sqlite3.connect(source, timeout=20)) as database:
        database.execute("VACUUM INTO ?", [str(draft)])
