"""Removing what a program left on the disk."""

import os
import shutil
from pathlib import Path

from supervision.workspace.files.paths import state_folder


def remove_path(path: Path) -> None:
    """Removes a file, link or folder, read-only folders (as Go's module cache has) included."""
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    try:
        shutil.rmtree(path)
    except PermissionError:
        path.chmod(0o700)
        for parent, folders, _ in os.walk(path):
            for folder in (Path(parent, name) for name in folders):
                if not folder.is_symlink():
                    folder.chmod(0o700)
        shutil.rmtree(path)


def remove_with_state(folder: Path) -> None:
    """Removes a worktree or a clean checkout. What ZQK knows of it goes last, so this is safe to repeat."""
    remove_path(folder)
    remove_path(state_folder(folder))
