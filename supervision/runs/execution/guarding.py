"""Undoing what an attempt must not have done to the files."""

from contextlib import suppress

from supervision.engine.errors import Refused
from supervision.engine.stages import StageName
from supervision.engine.tasklist import Task, parse_tasks
from supervision.engine.text import counted, printable
from supervision.models import Attempt
from supervision.runs.execution.job import Job
from supervision.workspace.changes.read import (
    ARCHIVE,
    CHANGES,
    PROPOSAL,
    TASKS,
    ChangeFiles,
    change_path,
    set_tasks,
)
from supervision.workspace.files.paths import is_under, matching
from supervision.workspace.git.trees import FileChange, text_in
from supervision.workspace.git.worktree import Worktree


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
        if task_warnings := _hold_to_its_tasks(job, attempt):
            tree, warnings = worktree.snapshot(), warnings + task_warnings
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


def _hold_to_its_tasks(job: Job, attempt: Attempt) -> list[str]:
    """Opens again a person's task that the agent ticked. Returns warnings of that, and of lost tasks."""
    files, warnings = job.change_files(), []
    tasks, earlier = files.tasks, _tasks_in(job, attempt.tree_before, files)
    done_before = {task.number or task.text for task in earlier if task.done}
    persons = [task for task in tasks if task.human_only and task.done]
    if ticked := [task for task in persons if (task.number or task.text) not in done_before]:
        set_tasks(job.folder, files.name, {task.line: False for task in ticked})
        warnings.append(f"{attempt.agent} ticked a human-only task, which was opened again.")
    if attempt.stage.name in (StageName.APPLY, StageName.VERIFY) and len(tasks) < len(earlier):
        warnings.append(f"{attempt.agent} removed {counted(len(earlier) - len(tasks), 'task')} from {TASKS}.")
    return warnings


def _tasks_in(job: Job, tree: str, files: ChangeFiles) -> list[Task]:
    """Where the change lies now, or lay before the agent archived it."""
    git, folders = job.worktree.repository.git, (change_path(files.name), job.path_of(files.folder))
    texts = (text_in(git, tree, f"{folder}/{TASKS}") for folder in folders)
    return parse_tasks(next(filter(None, texts), ""))
