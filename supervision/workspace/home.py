"""ZQK's own folder: the database, worktrees, secret key and agents.toml."""

import os
from pathlib import Path

from supervision.engine.errors import Refused
from supervision.processes.atomic import PRIVATE, atomic_write
from supervision.processes.locks import locked_folder


def home_path() -> Path:
    """Where the folder is, whether or not it exists yet."""
    if chosen := os.environ.get("ZQK_HOME"):
        return Path(chosen).expanduser().resolve()
    import platformdirs  # only here: the offline commands must start quickly

    return platformdirs.user_data_path("zqk", appauthor=False)


def home_folder(*parts: str) -> Path:
    """The folder, or one inside it, made on first use."""
    home = home_path()
    folder = home.joinpath(*parts)
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Refused(
            f"Can't make the folder {folder}: {error.strerror}. Set ZQK_HOME to a folder that you can write."
        ) from error
    return folder


def home_token(name: str) -> str:
    """A random value that is made once and kept in the folder, the same for processes that race."""
    path = home_folder() / name
    if not path.exists():
        with locked_folder(path.parent):
            if not path.exists():
                with atomic_write(path, PRIVATE) as draft:
                    draft.write_text(os.urandom(32).hex())
    return path.read_text().strip()
