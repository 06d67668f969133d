"""Closing a change in the user's checkout once its work has landed, so that it is not run again."""

import hashlib
import os
import re
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import count
from pathlib import Path

from supervision.processes.locks import locked_folder
from supervision.workspace.changes.read import (
    ARCHIVE,
    CHANGES,
    DATE_PREFIX,
    DESIGN,
    PROPOSAL,
    TASKS,
    ChangeFiles,
    change_folder,
    change_path,
)
from supervision.workspace.files.paths import inside
from supervision.workspace.git.command import Git
from supervision.workspace.git.objects import Entries, id_in, kind_of, read_folder
from supervision.workspace.git.repository import Repository
from supervision.workspace.git.trees import entry_of, files_under, scratch_index, text_in


@dataclass(frozen=True)
class LandedPlan:
    """A change's plan as its run knew it."""

    name: str
    target: str  # This is the branch that the work landed on.
    start_tree: str
    final_tree: str


def close_change(repository: Repository, plan: LandedPlan, today: date) -> str:
    """Moves the change's folder into the archive, and returns a line for the log. It is safe to repeat.

    The run's finished files take the place of those that it began with. Any other file is the user's,
    and is moved but never changed.
    """
    root = repository.root
    git = repository.git.with_variables(GIT_LITERAL_PATHSPECS="1")
    folder = change_folder(root, plan.name)
    if not folder.is_dir():
        return ""
    is_tracked = bool(git("ls-files", "--", change_path(plan.name)))
    if is_tracked and repository.current_branch() != plan.target:
        return ""  # These are another branch's files.
    with locked_folder(inside(root, CHANGES)):
        if not folder.is_dir():
            return ""
        has_trees = all(map(repository.object_id, (plan.start_tree, plan.final_tree)))
        archived = _archived_path(git, plan) if has_trees else ""
        if archived:
            # An untracked copy of what the target has would stop the user from switching to the target.
            if not entry_of(git, f"refs/heads/{plan.target}", archived):
                _write_folder(git.at_top, files_under(git, plan.final_tree, archived), inside(root, archived))
            _remove_replaced_files(git, plan, folder, archived)
        usual = archived or f"{CHANGES}/{ARCHIVE}/{today.isoformat()}-{plan.name}"
        note = f"Closed the change in your checkout: its plan is in {usual}."
        if folder.exists():
            place = next(_free_places(root, usual, is_taken=bool(archived)))
            (root / place).parent.mkdir(exist_ok=True)
            folder.rename(root / place)
            if place != usual:
                note += f" Your own files from its folder are in {place}."
    if is_tracked:
        note += " Git tracks the plan, so commit that move."
    return note


def plan_fingerprint(change: ChangeFiles) -> str:
    return _fingerprint(change.proposal, change.design, change.tasks_text)


def fingerprint_at_start(git: Git, plan: LandedPlan) -> str:
    """Returns what `plan_fingerprint` gave for the files that the run began with."""
    folder = change_path(plan.name)
    return _fingerprint(
        *(text_in(git, plan.start_tree, f"{folder}/{name}") for name in (PROPOSAL, DESIGN, TASKS))
    )


def _fingerprint(*texts: str) -> str:
    """White space is left out, since git may have changed the line endings."""
    words = "\0".join("".join(text.removeprefix("\ufeff").split()) for text in texts)
    return hashlib.sha256(words.encode(errors="replace")).hexdigest()


def _archived_path(git: Git, plan: LandedPlan) -> str:
    """Returns the folder that the run archived the change in, or nothing if it didn't."""
    if entry_of(git, plan.final_tree, change_path(plan.name)):
        return ""
    archive = entry_of(git, plan.final_tree, f"{CHANGES}/{ARCHIVE}")
    names = read_folder(git, id_in(archive)) if archive and kind_of(archive) == "tree" else {}
    dated = re.compile(rf"{DATE_PREFIX}{re.escape(plan.name)}")
    return max((f"{CHANGES}/{ARCHIVE}/{name}" for name in names if dated.fullmatch(name)), default="")


def _write_folder(git: Git, files: Entries, folder: Path) -> None:
    """Writes the whole folder or nothing, unless it is there already."""
    if os.path.lexists(folder):
        return
    draft = folder.with_name(".zqk-closing")
    shutil.rmtree(draft, ignore_errors=True)
    with scratch_index(git, files) as indexed:
        indexed("checkout-index", "--all", f"--prefix={draft}/")
    draft.rename(folder)


def _remove_replaced_files(git: Git, plan: LandedPlan, folder: Path, archived: str) -> None:
    """Removes each file that is as the run first had it, and of which the archive has the run's version."""
    finished = files_under(git, plan.final_tree, archived)
    at_start = {
        folder / name: id_in(entry)
        for name, entry in files_under(git, plan.start_tree, change_path(plan.name)).items()
        if name in finished
    }
    files = [path for path in at_start if path.is_file() and Path(os.path.realpath(path)) == path]
    for path, blob in zip(files, git("hash-object", "--", *map(str, files)).split(), strict=True):
        if blob == at_start[path]:
            path.unlink()
    for parent, _, _ in os.walk(folder, topdown=False):
        if not os.listdir(parent):
            os.rmdir(parent)


def _free_places(root: Path, usual: str, *, is_taken: bool) -> Iterator[str]:
    if not is_taken and not os.path.lexists(root / usual):
        yield usual
    for number in count(1):
        place = f"{usual}-yours" if number == 1 else f"{usual}-yours-{number}"
        if not os.path.lexists(root / place):
            yield place
