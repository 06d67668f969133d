"""The files whose conflict has no markers, and what each side has of them."""

from collections.abc import Collection
from dataclasses import dataclass

from dashboards.runs.diffs import file_id
from dashboards.runs.merging import MergeStatus
from supervision.engine.errors import Refused
from supervision.engine.text import printable
from supervision.models import Run
from supervision.workspace.git.repository import open_repository

# A form can send only so many fields. The run asks again about the rest.
_MOST_AT_ONCE = 200


@dataclass(frozen=True)
class ConflictedFile:
    path: str
    id: str  # By this a choice stays with its file when the page is redrawn.
    run_lacks_it: bool
    target_lacks_it: bool


def conflicted_files(run: Run, merge: MergeStatus | None) -> list[ConflictedFile]:
    """An update may have met the conflict, or the merge queue."""
    if merge and merge.needs_sides:
        paths = merge.entry.files[:_MOST_AT_ONCE]
        ours = merge.entry.tip
        theirs = merge.entry.tested_against
    else:
        paths = run.unmarked_conflicts[:_MOST_AT_ONCE]
        ours = run.conflicts.get("ours", "")
        theirs = run.conflicts.get("theirs", "")
    run_lacks = _missing_from(run, ours, paths)
    target_lacks = _missing_from(run, theirs, paths)
    return [ConflictedFile(path, file_id(path), path in run_lacks, path in target_lacks) for path in paths]


def _missing_from(run: Run, revision: str, paths: Collection[str]) -> set[str]:
    """Where the repository can't be read, the page still offers both sides."""
    try:
        git = open_repository(run.project.root).git
        files_and_folders = git.names("ls-tree", "-r", "-t", "-z", "--name-only", "--full-tree", revision)
    except Refused:
        return set()
    return set(paths) - {printable(git.from_project(path)) for path in files_and_folders}
