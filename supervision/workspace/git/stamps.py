"""Telling, with no git process, that a repository's set-up or its refs have changed."""

import os
from contextlib import suppress
from pathlib import Path

# A git process reads these once, so one that is kept running would miss a change to them.
_READ_ONCE = ("config", "shallow", "objects/pack", "objects/info/alternates", "refs/replace")


def nearest_dot_git(folder: Path) -> Path:
    """Returns the `.git` of the checkout that holds the folder, or where it would be."""
    places = (each / ".git" for each in (folder, *folder.parents))
    return next(filter(os.path.lexists, places), folder / ".git")


def set_up_stamp(dot_git: Path) -> object:
    """The result changes when the repository is replaced, repacked or given other settings."""
    shared = _shared_git_dir(dot_git)
    return shared, *(file_stamp(f"{shared}/{name}") for name in _READ_ONCE)


def refs_stamp(dot_git: Path, *kinds: str) -> object:
    """The result changes when a ref under one of the `kinds`, such as "refs/heads", does."""
    shared = _shared_git_dir(dot_git)
    files = [f"{shared}/packed-refs", f"{shared}/reftable/tables.list"]
    for kind in kinds:
        for folder, _, names in os.walk(shared / kind):
            files += [f"{folder}/{name}" for name in names if not name.endswith(".lock")]
    return frozenset((file, file_stamp(file)) for file in files)


def file_stamp(file: Path | str) -> tuple[int, ...] | None:
    try:
        status = os.stat(file)
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size


def _shared_git_dir(dot_git: Path) -> Path:
    """In a linked worktree or a submodule, .git is a file that points there."""
    git_dir = dot_git
    with suppress(OSError):
        git_dir = dot_git.parent / os.fsdecode(dot_git.read_bytes()).removeprefix("gitdir:").strip()
    with suppress(OSError):
        git_dir /= os.fsdecode((git_dir / "commondir").read_bytes()).strip()
    return git_dir
