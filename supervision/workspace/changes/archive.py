"""The archive stage. The `openspec` program does it where present; otherwise the folder is moved."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from supervision.engine.errors import Refused
from supervision.engine.tasklist import describe_open, open_tasks
from supervision.workspace.changes.openspec_config import allow_deltas
from supervision.workspace.changes.read import (
    ARCHIVE,
    CHANGES,
    TASKS,
    archived_folder,
    change_folder,
    change_path,
    is_dated,
    read_change,
    spec_delta_paths,
)
from supervision.workspace.commands.shell import Shell
from supervision.workspace.files.paths import inside
from supervision.workspace.git.command import Git

PROGRAM = "openspec"
SPECS = "openspec/specs"


@dataclass(frozen=True)
class Archived:
    folder: Path
    message: str  # a progress line


def archive_change(shell: Shell, name: str, today: date) -> Archived:
    """Safe to call again after a crash at any point. Refused, with nothing changed, while a task is open."""
    root = shell.worktree
    if not change_folder(root, name).is_dir():
        return _archived(root, name)
    _refuse_if_unfinished(root, name)
    has_deltas = has_spec_deltas(root, name)
    try:
        if has_deltas:
            allow_deltas(root, change_folder(root, name))
        if shell.find(PROGRAM) and _archive_by_program(shell, name, has_deltas):
            return _archived(root, name, f" by `{PROGRAM} archive`")
        _move(root, name, today)
    except OSError as error:
        raise Refused(
            f"Can't archive {name} in {root}: {error.strerror or error}. "
            "Check the permissions and the free space, then retry."
        ) from error
    unmerged = f"; its spec deltas were not merged into {SPECS}, which needs the `{PROGRAM}` program"
    return _archived(root, name, unmerged if has_deltas else "")


def has_spec_deltas(root: Path, name: str) -> bool:
    return bool(spec_delta_paths(change_folder(root, name)))


def _refuse_if_unfinished(root: Path, name: str) -> None:
    change = read_change(root, name)
    if not (change.folder / TASKS).is_file():
        raise Refused(f"Can't archive {name}: {change_path(name)}/{TASKS} is missing. Restore it and retry.")
    if open_tasks(change.tasks):
        raise Refused(f"Can't archive {name}, with {describe_open(change.tasks)}. Finish and tick them.")


def _archive_by_program(shell: Shell, name: str, has_deltas: bool) -> bool:
    """False where it declined a change that has no specs to merge, which a plain move serves as well."""
    root = shell.worktree
    with _specs_restored_on_failure(root):
        ran = shell.run(PROGRAM, "archive", name, "--yes")
        moved = not change_folder(root, name).exists()  # some versions give up and exit 0
        if not moved and (has_deltas or shell.should_stop()):
            raise Refused(f"{name} was not archived: {ran.summary} Fix what it names, then retry.")
    return moved


@contextmanager
def _specs_restored_on_failure(root: Path) -> Iterator[None]:
    """The program merges specs and then moves the change. Cut off between, it would merge them twice."""
    specs = inside(root, SPECS)
    # In git's own folder the copy is never committed, and goes when the worktree does.
    saved = Path(Git(root)("rev-parse", "--absolute-git-dir"), "zqk-specs")
    spare = saved.with_suffix(".part")
    if saved.exists():
        _mirror(saved / "specs", specs)
    else:
        _mirror(specs, spare / "specs")
        spare.mkdir(exist_ok=True)
        spare.rename(saved)
    try:
        yield
    except Refused:
        _mirror(saved / "specs", specs)
        _discard(saved, spare)
        raise
    _discard(saved, spare)


def _mirror(source: Path, target: Path) -> None:
    if target.exists():
        shutil.rmtree(target)
    if source.exists():
        shutil.copytree(source, target, symlinks=True)


def _discard(saved: Path, spare: Path) -> None:
    """Renamed first, so that half a copy is never restored."""
    shutil.rmtree(saved.rename(spare))


def _move(root: Path, name: str, today: date) -> None:
    archived_name = name if is_dated(name) else f"{today.isoformat()}-{name}"
    target = inside(root, f"{CHANGES}/{ARCHIVE}/{archived_name}")
    if target.exists():
        raise Refused(f"Can't archive {name}: {target} exists already. Rename that folder, then retry.")
    target.parent.mkdir(exist_ok=True)
    change_folder(root, name).rename(target)


def _archived(root: Path, name: str, how: str = "") -> Archived:
    folder = archived_folder(root, name)
    if folder is None:
        raise Refused(f"Can't archive {name}: {change_path(name)} is gone from {root}. Restore it and retry.")
    return Archived(folder, f"Archived as {CHANGES}/{ARCHIVE}/{folder.name}{how}.")
