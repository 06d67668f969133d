"""Seeing what became of open tasks: from their runs' rows and, for work done outside ZQK, from git."""

import re

from django.utils import timezone

from supervision.engine.tasklist import open_tasks, parse_tasks
from supervision.goals import lifecycle, rows
from supervision.goals.context import Context
from supervision.models import CorrectiveTask, Run
from supervision.workspace.changes import ARCHIVE, CHANGES, TASKS, archived_folder, change_folder, change_path
from supervision.workspace.merging import is_merged

State = CorrectiveTask.State


def follow_tasks(context: Context) -> None:
    """Ends the tasks that are over, and makes every goal due once another run has been merged."""
    project = context.project
    for task in CorrectiveTask.objects.filter(goal__project=project, state=State.OPEN).select_related("goal"):
        runs = _facts_of_runs(task)
        if ending := _ending(context, task):
            with rows.locked(task.goal_id) as goal:
                if _facts_of_runs(task) == runs:  # no one has started or retried it meanwhile
                    lifecycle.end(goal, task, *ending, now=context.now())
    merges = project.runs.filter(disposition=Run.Disposition.MERGED).count()
    if behind := list(project.goals.exclude(merges_seen=merges).values_list("pk", flat=True)):
        project.goals.filter(pk__in=behind).update(merges_seen=merges, due_at=timezone.now())


def _facts_of_runs(task: CorrectiveTask) -> list[tuple[int, str, str]]:
    return list(task.runs.values_list("pk", "state", "disposition"))


def _ending(context: Context, task: CorrectiveTask) -> tuple[str, str] | None:
    runs = list(task.runs)
    if any(run.is_live for run in runs):
        return None
    if _has_landed(context, task, runs):
        return State.MERGED, f"{task.change} was merged into {context.branch}."
    if runs and all(run.disposition == Run.Disposition.DISCARDED for run in runs):
        return State.DISCARDED, f"The run of {task.change} was discarded."
    if not runs and _was_deleted(context, task.change):
        return State.DISCARDED, f"{change_path(task.change)} was deleted."
    return None


def _has_landed(context: Context, task: CorrectiveTask, runs: list[Run]) -> bool:
    """Work that was merged into another branch has not reached the one that the goal is measured on."""
    repository, main = context.repository, context.branch
    if any(run.disposition == Run.Disposition.MERGED and run.base_branch in ("", main) for run in runs):
        return True
    # The branch may hold a person's commits on top of the run's, or be all a person's.
    works = [(ref, run.base_commit) for run in runs for ref in (run.tip, run.branch) if ref]
    works = works or [
        (name, base) for name in _branches_for(task.change) if (base := _start_of(context, name))
    ]
    return any(is_merged(repository, ref, main, base=base) for ref, base in works) or _is_finished_on_main(
        context, task.change
    )


def _branches_for(change: str) -> tuple[str, ...]:
    return f"zqk/{change}", change


def _start_of(context: Context, branch: str) -> str | None:
    """Where a branch was made, so that one with no work on it isn't taken for merged."""
    if not context.repository.tip(branch):
        return None
    entries = context.repository.git("log", "--walk-reflogs", "--format=%H", f"refs/heads/{branch}", "--")
    return entries.rpartition("\n")[2]


def _is_finished_on_main(context: Context, change: str) -> bool:
    """The change is archived there, or all its boxes are ticked."""
    git, tip = context.repository.git, context.tip()
    archived = git.names("ls-tree", "-z", "--name-only", tip, "--", f"{CHANGES}/{ARCHIVE}/")
    if any(re.search(rf"/(?:[0-9-]{{11}})?{re.escape(change)}$", path) for path in archived):
        return True
    checklist = git.run("cat-file", "blob", f"{tip}:{change_path(change)}/{TASKS}", ok=None)
    tasks = parse_tasks(checklist.output)
    return bool(tasks) and not open_tasks(tasks)


def _was_deleted(context: Context, change: str) -> bool:
    """A folder that is committed on some branch is only out of sight."""
    root, git = context.project.root, context.repository.git
    if change_folder(root, change).exists() or archived_folder(root, change):
        return False
    places = (change_path(change), f"{CHANGES}/{ARCHIVE}/*-{change}/*")
    return not (
        git("ls-tree", context.tip(), "--", change_path(change))
        or git("rev-list", "-1", "--branches", f"^{context.tip()}", "--", *places)
    )
