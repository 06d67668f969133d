"""What a new worktree takes from the user's checkout, which is only read."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from supervision.workspace.files.paths import anchored, inside, matching
from supervision.workspace.git.command import Git, GitFailed
from supervision.workspace.git.snapshots import CACHES
from supervision.workspace.git.trees import SUBMODULE_MODE, index_entries


def copy_change(checkout: Path, worktree: Path, folder: str) -> None:
    """Make the change's folder what it is in the checkout, committed or not."""
    source = inside(checkout, folder)
    if not source.is_dir():
        return
    target = _place(worktree, folder)
    remove_path(target)
    shutil.copytree(source, target, symlinks=True)


def copy_untracked(checkout: Git, worktree: Path, patterns: Sequence[str]) -> None:
    """Copy the untracked files that the `copy` setting names."""
    if not patterns:
        return
    named = (f"--exclude={anchored(pattern)}" for pattern in patterns)
    found = checkout.names("ls-files", "-z", "--others", "--ignored", *named)
    # ".env" does not mean the one in some package under node_modules.
    unnamed_caches = [f"{cache}/" for cache in CACHES if not any(cache in pattern for pattern in patterns)]
    names = set(found) - set(matching(unnamed_caches, found))
    pairs = [(checkout.folder / name, _place(worktree, name)) for name in sorted(names)]
    pairs = [(source, target) for source, target in pairs if not os.path.lexists(target)]
    for source, target in pairs:
        if source.is_dir() and not source.is_symlink():
            shutil.copytree(source, target, symlinks=True)
        else:
            shutil.copy2(source, target, follow_symlinks=False)
    for source, target in pairs:
        if target.is_symlink():
            _mend_link(source, target, checkout.folder)


def clone_submodules(git: Git, checkout: Path) -> None:
    """Fill each submodule from the checkout's copy of it. One that the checkout lacks stays empty."""
    if not (git.folder / ".gitmodules").exists():
        return
    for path, entry in index_entries(git).items():
        if entry.startswith(SUBMODULE_MODE) and (checkout / path / ".git").exists():
            target = inside(git.folder, path)
            try:
                Git(git.folder)("clone", "--quiet", "--no-checkout", "--", str(checkout / path), str(target))
                Git(target)("checkout", "--quiet", "--detach", entry.removeprefix(SUBMODULE_MODE))
            except GitFailed:  # that commit was never fetched
                remove_path(target)
                target.mkdir()
            else:
                clone_submodules(Git(target), checkout / path)


def remove_path(path: Path) -> None:
    """Remove a file, link or folder, read-only folders (as Go's module cache has) included."""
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


def _place(worktree: Path, name: str) -> Path:
    relative = PurePosixPath(name)
    parent = inside(worktree, str(relative.parent))
    parent.mkdir(parents=True, exist_ok=True)
    return parent / relative.name


def _mend_link(source: Path, link: Path, checkout: Path) -> None:
    """A copied link to a file must still lead to its content, and must not write into the checkout."""
    leads_back = Path(os.path.realpath(link)).is_relative_to(checkout)
    if source.exists() and (leads_back or not link.exists()):
        link.unlink()
        if source.is_file():
            shutil.copy2(source, link)
        else:
            link.symlink_to(source.resolve())
