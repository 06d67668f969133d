"""What a worktree holds that a commit of it would lack, and what a commit should not hold unasked."""

import os
import re
from pathlib import Path

from supervision.workspace.git.command import Git
from supervision.workspace.git.trees import SUBMODULE_MODE, tree_entries
from supervision.workspace.git.worktree import Worktree

LARGE_FILE_BYTES = 10_000_000

_BUILD_OUTPUT = re.compile(r"(^|/)(\.[^/]+|build|dist|out|target|coverage|htmlcov|tmp|vendor|obj|bin)/")
_SOURCE = re.compile(r"\.(py|[cm]?[jt]sx?|vue|svelte|go|rs|java|kt|rb|php|cs|swift|[ch](pp)?|cc|sh|sql)$")


def left_out(worktree: Worktree, tree: str) -> list[str]:
    """Lists the ignored files, likely source first, and the uncommitted edits inside submodules."""
    ignored = sorted(worktree.ignored_files(), key=lambda path: not looks_like_source(path))
    edited = []
    for path in _submodules(worktree, tree):
        if (worktree.path / path / ".git").exists():
            status = Git(worktree.path / path).run("status", "--porcelain", "-z", "--no-renames", ok=None)
            edited += [f"{path}/{entry[3:]}" for entry in status.output.split("\0")[:-1]]
    return [*edited, *ignored]


def looks_like_source(path: str) -> bool:
    return bool(_SOURCE.search(path)) and not _BUILD_OUTPUT.search(path)


def submodules_moved_to_unknown_commits(worktree: Worktree, before: str, after: str) -> list[str]:
    """Lists those that point at a commit made in the worktree, which would be deleted with it."""
    submodules = _submodules(worktree, after)
    if not submodules:
        return []
    earlier = _submodules(worktree, before)
    unknown = []
    for path, commit in submodules.items():
        folder = worktree.path / path
        if earlier.get(path) == commit or not (folder / ".git").exists():
            continue
        if not _is_on_a_remote(folder, commit) and not _has_commit(worktree.repository.root / path, commit):
            unknown.append(path)
    return unknown


def large_files(worktree: Worktree, before: str, after: str) -> dict[str, int]:
    """Returns the size of each file that has grown past the limit. One that Git LFS holds is small."""
    git = worktree.repository.git
    sizes = {}
    for change in worktree.changed_files(before, after):
        path = worktree.path / change.path
        if change.status == "deleted" or not path.is_file() or os.lstat(path).st_size <= LARGE_FILE_BYTES:
            continue
        size = int(git("cat-file", "-s", f"{after}:{change.path}"))
        was = int(git("cat-file", "-s", f"{before}:{change.path}")) if change.status == "modified" else 0
        if was <= LARGE_FILE_BYTES < size:
            sizes[change.path] = size
    return sizes


def _is_on_a_remote(folder: Path, commit: str) -> bool:
    return bool(Git(folder).run("for-each-ref", f"--contains={commit}", "refs/remotes", ok=None).output)


def _has_commit(folder: Path, commit: str) -> bool:
    return (folder / ".git").exists() and Git(folder).run("cat-file", "-e", commit, ok=None).code == 0


def _submodules(worktree: Worktree, tree: str) -> dict[str, str]:
    if not (worktree.path / ".gitmodules").exists():
        return {}
    entries = tree_entries(worktree.repository.git, tree).items()
    return {
        path: entry.removeprefix(SUBMODULE_MODE)
        for path, entry in entries
        if entry.startswith(SUBMODULE_MODE)
    }
