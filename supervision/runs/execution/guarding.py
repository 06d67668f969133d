"""Undoing what an attempt must not have done to the files."""

from contextlib import suppress

from supervision.engine.errors import Refused
from supervision.engine.stages import StageName
from supervision.engine.tasklist import Task, parse_tasks
from supervision.engine.text import printable
from supervision.models import Attempt
from supervision.runs.execution.job import Job
from supervision.workspace.changes import ARCHIVE, CHANGES, PROPOSAL, TASKS, change_path, set_tasks
from supervision.workspace.paths import is_under, matching
from supervision.workspace.trees import FileChange, text_in
from supervision.workspace.worktree import Worktree


def without_forbidden_edits(job: Job, attempt: Attempt, worktree: Worktree) -> tuple[str, list[str]]:
    """The attempt's tree, and warnings of what was undone. Protected files are noted on the attempt."""
    tree, before = worktree.snapshot(), attempt.tree_before
    if tree == before:
        return tree, []
    if attempt.stage.name == StageName.REVIEW and attempt.purpose == Attempt.Purpose.WORK:
        worktree.restore(before)
        return before, []
    changes, warnings = worktree.changed_files(before, tree), []
    if protected := _protected_files_touched(job, attempt, changes):
        attempt.restored_files = sorted({*attempt.restored_files, *map(printable, protected)})
        worktree.drop_commits_that_edit(before, protected)
    if plan := _plan_deleted(job, changes):
        warnings.append(f"{attempt.agent} deleted the change's plan, which was put back.")
    if protected or plan:
        tree = worktree.restore_paths(before, [*protected, *plan])
    with suppress(Refused):  # a plan that can't be read is reported by the next step that needs it
        if ticked := _human_tasks_ticked(job, before):
            set_tasks(job.folder, job.run.change.name, {task.line: False for task in ticked})
            warnings.append(f"{attempt.agent} ticked a human-only task, which was opened again.")
            tree = worktree.snapshot()
    return tree, warnings


def _protected_files_touched(job: Job, attempt: Attempt, changes: list[FileChange]) -> list[str]:
    """Only those of the base: its tasks and its own new tests are the run's to edit, as are conflicts."""
    if not job.settings.protected:
        return []
    so_far = job.worktree.changed_files(job.run.base_commit, attempt.tree_before)
    own = {change.path for change in so_far if change.status == "added"}
    own |= {f"{change_path(job.run.change.name)}/{TASKS}", *attempt.conflicts}
    edited = {change.path for change in changes if change.status != "added"}
    return matching(job.settings.protected, sorted(edited - own))


def _plan_deleted(job: Job, changes: list[FileChange]) -> list[str]:
    """As by `git clean` or `git stash -u`, since the plan may not be committed. To archive it is no loss."""
    folder = change_path(job.run.change.name)
    gone = [each.path for each in changes if each.status == "deleted" and is_under(each.path, [folder])]
    is_archived = any(is_under(each.path, [f"{CHANGES}/{ARCHIVE}"]) for each in changes)
    return gone if {f"{folder}/{PROPOSAL}", f"{folder}/{TASKS}"} & set(gone) and not is_archived else []


def _human_tasks_ticked(job: Job, before: str) -> list[Task]:
    files = job.change_files()
    done = [task for task in files.tasks if task.human_only and task.done]
    if not done:
        return []
    git, folders = job.worktree.repository.git, (change_path(files.name), job.path_of(files.folder))
    earlier = next(filter(None, (text_in(git, before, f"{folder}/{TASKS}") for folder in folders)), "")
    done_before = {task.number or task.text for task in parse_tasks(earlier) if task.done}
    return [task for task in done if (task.number or task.text) not in done_before]
