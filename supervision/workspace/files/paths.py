"""Paths and patterns that come from people, agents and logs."""

import hashlib
import os
from collections.abc import Callable, Iterable
from pathlib import Path

from supervision.engine.errors import Refused
from supervision.engine.text import first_few, one_line

_NAMES_SHOWN = 10

INDEX = "zqk-index"  # Every state folder has this file.


def inside(root: Path, relative: str | Path) -> Path:
    """The real path of `relative`, which need not exist. Refused if it leads out of `root` in any way.

    An absolute path is accepted where it is under `root`: agents and compilers name files that way.
    """
    shown = one_line(str(relative))
    real_root = Path(os.path.realpath(root))
    try:
        path = Path(os.path.realpath(real_root / relative))
        # realpath() gives up at a loop of links and leaves the rest unresolved.
        settled = os.path.realpath(path) == str(path) and not os.path.islink(path)
    except (ValueError, OSError) as error:
        raise Refused(f'"{shown}" is not a valid path. Give a path relative to {root}.') from error
    if not settled or not path.is_relative_to(real_root):
        raise Refused(f'"{shown}" leads outside {root}. Give a path that stays inside it.')
    return path


def matching(patterns: Iterable[str], paths: Iterable[str]) -> list[str]:
    """The paths that the patterns match, read as the lines of a .gitignore file at the root."""
    from pathspec import GitIgnoreSpec  # only here: the offline commands must start quickly

    spec = GitIgnoreSpec.from_lines(anchored(pattern) for pattern in patterns)
    return [path for path in paths if spec.match_file(path)]


def anchored(pattern: str) -> str:
    """People write ./name for the file at the root, which .gitignore spells /name."""
    return pattern[1:] if pattern.startswith("./") else pattern


def is_under(path: str, folders: Iterable[str]) -> bool:
    """Whether a path as git spells it is one of the folders, or inside one."""
    return f"{path}/".startswith(tuple(f"{folder.rstrip('/')}/" for folder in folders))


def under_any(folders: Iterable[str]) -> Callable[[str], bool]:
    """Returns `is_under` for these folders, in a form that stays quick with thousands of them."""
    names = {folder.rstrip("/") for folder in folders}

    def is_under_one(path: str) -> bool:
        while path and path not in names:
            path = path.rpartition("/")[0]
        return bool(path)

    return is_under_one


def key_of(path: Path) -> str:
    """Stands for the path in the name of a file or a ref."""
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:16]


def state_folder(worktree: Path) -> Path:
    """Returns the folder beside a worktree in which ZQK keeps what it knows of it."""
    return worktree.with_name(f"{worktree.name}.zqk")


def top_of(folder: Path) -> Path:
    """Returns the checkout of ZQK's that holds a project's folder, which may be a subfolder of it.

    The outermost is taken, since whatever lies inside a checkout may be an agent's work.
    """
    places = (*reversed(folder.parents[:-1]), folder)
    return next((each for each in places if os.path.isfile(state_folder(each) / INDEX)), folder)


def listed(paths: Iterable[str]) -> str:
    """The first few names, for a message."""
    return first_few(sorted(set(paths)), _NAMES_SHOWN)
