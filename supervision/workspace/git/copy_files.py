"""What a new worktree takes from the user's checkout, which is only read."""

import hashlib
import os
import posixpath
import shutil
from collections.abc import Collection, Sequence
from functools import lru_cache
from pathlib import Path, PurePosixPath

from supervision.workspace.files.paths import anchored, inside, matching
from supervision.workspace.files.remove import remove_path
from supervision.workspace.git.command import Git, GitFailed
from supervision.workspace.git.objects import SUBMODULE_MODE
from supervision.workspace.git.private_git import NO_PUSH_URL
from supervision.workspace.git.snapshots import CACHES, literal_rule
from supervision.workspace.git.trees import index_entries

# With this in it, a change that ZQK wrote unasked leaves the checkout clean. It is no part of the plan.
IGNORE_FILE = ".gitignore"
IGNORES_ITS_FOLDER = "# ZQK wrote this change for an issue.\n*\n"


def copy_change(checkout: Path, worktree: Path, folder: str) -> None:
    """Makes the change's folder what it is in the checkout, committed or not."""
    source = inside(checkout, folder)
    if not source.is_dir():
        return
    target = _place(worktree, folder)
    remove_path(target)
    shutil.copytree(source, target, symlinks=True)
    mark = target / IGNORE_FILE
    if mark.is_file() and mark.read_bytes() == IGNORES_ITS_FOLDER.encode():
        mark.unlink()


def copy_rules(checkout: Git, patterns: Sequence[str]) -> list[str]:
    """Returns the project's `copy` patterns as the lines of a .gitignore at the top of the repository."""
    if not checkout.prefix:
        return [anchored(pattern) for pattern in patterns]
    rules = []
    for pattern in patterns:
        sign = "!" if pattern.startswith("!") else ""
        path = pattern.removeprefix(sign)
        path = path.lstrip("/") if "/" in path.rstrip("/") else f"**/{path}"
        rule = posixpath.normpath(literal_rule(checkout.prefix) + path)
        rules.append(sign + rule + ("/" if path.endswith("/") else ""))
    return rules


def files_to_copy(checkout: Git, patterns: Sequence[str]) -> list[str]:
    """Lists the checkout's untracked files that the `copy` setting names."""
    if not patterns:
        return []
    named = (f"--exclude={rule}" for rule in copy_rules(checkout, patterns))
    found = checkout.at_top.names("ls-files", "-z", "--others", "--ignored", *named)
    # ".env" does not mean the one in some package under node_modules.
    unnamed_caches = [f"{cache}/" for cache in CACHES if not any(cache in pattern for pattern in patterns)]
    return sorted(map(checkout.from_project, set(found) - set(matching(unnamed_caches, found))))


def digest_of_copies(checkout: Git, patterns: Sequence[str]) -> str:
    """Returns a value that changes when the name or the content of a file to copy does."""
    digest = hashlib.sha256()
    for name in files_to_copy(checkout, patterns):
        path = checkout.folder / name
        digest.update(os.fsencode(name) + b"\0")
        if path.is_file():
            status = path.stat()
            digest.update(_digest_of_file(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return digest.hexdigest()


def copy_untracked(checkout: Git, worktree: Path, patterns: Sequence[str], tracked: Collection[str]) -> None:
    """Copies the files that the `copy` setting names, over any earlier copy but never over tracked files.

    `worktree` is the top of the worktree, and the `tracked` paths start there.
    """
    top = checkout.at_top.folder
    names = map(checkout.from_top, files_to_copy(checkout, patterns))
    pairs = [(top / name, _place(worktree, name)) for name in names if name.rstrip("/") not in tracked]
    for source, target in pairs:
        remove_path(target)
        if source.is_dir() and not source.is_symlink():
            shutil.copytree(source, target, symlinks=True)
        else:
            shutil.copy2(source, target, follow_symlinks=False)
    for source, target in pairs:
        if target.is_symlink():
            _repair_link(source, target, top)


def clone_submodules(git: Git, checkout: Path) -> None:
    """Fills each submodule from the checkout's copy of it. One that the checkout lacks stays empty."""
    if not (git.folder / ".gitmodules").exists():
        return
    for path, entry in index_entries(git).items():
        if entry.startswith(SUBMODULE_MODE) and (checkout / path / ".git").exists():
            target = inside(git.folder, path)
            remove_path(target)
            try:
                Git(git.folder)("clone", "--quiet", "--no-checkout", "--", str(checkout / path), str(target))
                Git(target)("config", "remote.origin.pushurl", NO_PUSH_URL)
                Git(target)("checkout", "--quiet", "--detach", entry.removeprefix(SUBMODULE_MODE))
            except GitFailed:  # That commit was never fetched.
                remove_path(target)
                target.mkdir()
            else:
                clone_submodules(Git(target), checkout / path)


@lru_cache(maxsize=100_000)
def _digest_of_file(path: Path, *_stamp: int) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _place(worktree: Path, name: str) -> Path:
    relative = PurePosixPath(name)
    parent = inside(worktree, str(relative.parent))
    parent.mkdir(parents=True, exist_ok=True)
    return parent / relative.name


def _repair_link(source: Path, link: Path, checkout: Path) -> None:
    """A copied link to a file must still lead to its content, and must not write into the checkout."""
    leads_back = Path(os.path.realpath(link)).is_relative_to(checkout)
    if source.exists() and (leads_back or not link.exists()):
        link.unlink()
        if source.is_file():
            shutil.copy2(source, link)
        else:
            link.symlink_to(source.resolve())
