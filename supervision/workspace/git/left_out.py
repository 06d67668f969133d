"""What a worktree holds that a commit of it would lack, and what a commit should not hold unasked."""

import os
import re
from pathlib import Path

from supervision.workspace.git.command import Git, untrusted_git
from supervision.workspace.git.objects import SUBMODULE_MODE, id_in, kind_of, size_of
from supervision.workspace.git.trees import differences, tree_entries
from supervision.workspace.git.worktree import Worktree

LARGE_FILE_BYTES = 10_000_000

_BUILD_OUTPUT = re.compile(r"(^|/)(\.[^/]+|build|dist|out|target|coverage|htmlcov|tmp|vendor|obj|bin)/")
_SOURCE = re.compile(r"\.(py|[cm]?[jt]sx?|vue|svelte|go|rs|java|kt|rb|php|cs|swift|[ch](pp)?|cc|sh|sql)$")


def left_out(worktree: Worktree, tree: str) -> list[str]:
    """Lists the ignored files, likely source first, and the uncommitted edits inside submodules."""
    ignored = sorted(worktree.ignored_files(), key=lambda path: not looks_like_source(path))
    edited = []
    for path in _submodules(worktree, tree):
        if (worktree.folder / path / ".git").exists():
            edited += [f"{path}/{name}" for name in _edits_in_submodule(worktree, worktree.folder / path)]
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
        folder = worktree.folder / path
        if earlier.get(path) == commit or not (folder / ".git").exists():
            continue
        if not _is_on_a_remote(folder, commit) and not _has_commit(worktree.repository.root / path, commit):
            unknown.append(path)
    return unknown


def large_files(worktree: Worktree, before: str, after: str) -> dict[str, int]:
    """Returns the size of each file that has grown past the limit. One that Git LFS holds is small."""
    git = worktree.repository.git
    sizes = {}
    for path, entries in differences(git, before, after).items():
        file = worktree.folder / path
        if not file.is_file() or os.lstat(file).st_size <= LARGE_FILE_BYTES:
            continue
        was, size = (size_of(git, id_in(each)) if each and kind_of(each) == "blob" else 0 for each in entries)
        if was <= LARGE_FILE_BYTES < size:
            sizes[path] = size
    return sizes


def _edits_in_submodule(worktree: Worktree, folder: Path) -> list[str]:
    """Its files are read under the repository's settings, since its own could make git run anything."""
    trusted = Git(folder).with_variables(
        GIT_DIR=worktree.repository.git_dir, GIT_WORK_TREE=folder, GIT_INDEX_FILE=folder / ".git/index"
    )
    unstaged = trusted.run("ls-files", "-z", "--modified", "--others", "--exclude-standard", ok=None)
    staged = untrusted_git(folder).run("diff-index", "--cached", "-z", "--name-only", "HEAD", "--", ok=None)
    return sorted(set((unstaged.output + staged.output).split("\0")[:-1]))


def _is_on_a_remote(folder: Path, commit: str) -> bool:
    containing = ("for-each-ref", f"--contains={commit}", "refs/remotes")
    return bool(untrusted_git(folder).run(*containing, ok=None).output)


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
