"""Writing the files that backups are made of. They hold secrets, so only their owner may read them."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from supervision.processes.atomic import PRIVATE, atomic_write
from supervision.processes.locks import locked_folder, try_lock
from supervision.workspace.home import home_folder, home_path

_UNFINISHED = ".unfinished-"
_OURS = f"{_UNFINISHED}zqk-"  # Outside the home, only a folder with this name is surely ZQK's.


def dated_path(name: str, suffix: str, folder: Path | None = None) -> Path:
    """One that no file has yet, by default among the home's backups."""
    folder, stem = folder or home_folder("backups"), f"{name}-{datetime.now(UTC):%Y%m%d-%H%M%S}"
    paths = (folder / f"{stem}{f'-{number}' if number > 1 else ''}{suffix}" for number in count(1))
    return next(path for path in paths if not path.exists())


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """Yields a folder that is locked while in use, so that one left by a killed process can be told.

    By default it is in the home, since the system's temporary folder is often small, or in memory.
    """
    parent = parent or home_folder("backups")
    remove_abandoned_copies(parent)
    with ExitStack() as stack:
        with locked_folder(parent):
            folder = Path(tempfile.mkdtemp(prefix=_OURS, dir=parent))
            stack.enter_context(locked_folder(folder))
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        yield folder


def remove_abandoned_copies(parent: Path | None = None) -> None:
    in_home = home_path() / "backups"
    parent = parent or in_home
    for folder in parent.glob(f"{_UNFINISHED if parent == in_home else _OURS}*"):
        # It may have just been finished, or be another user's.
        with suppress(OSError), locked_folder(parent), ExitStack() as stack:
            descriptor = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            if try_lock(descriptor):
                shutil.rmtree(folder)


@contextmanager
def writing(target: Path) -> Iterator[Path]:
    """Yields a draft that becomes `target` once it is whole."""
    with scratch_folder(target.parent) as folder:
        with atomic_write(folder / "whole", PRIVATE) as draft:
            yield draft
        (folder / "whole").replace(target)


def copy_sqlite(source: Path, draft: Path) -> None:
    """The database as it was at one moment. Writers are not held up."""
    with closing(sqlite3.connect(source, timeout=20)) as database:
        database.execute("VACUUM INTO ?", [str(draft)])
