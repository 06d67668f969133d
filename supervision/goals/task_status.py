"""Seeing what became of open tasks: from their runs' rows and, for work done outside ZQK, from git."""

from django.utils import timezone

from supervision.goals import lifecycle, rows
from supervision.goals.branches import Branches
from supervision.goals.context import Context
from supervision.models import CorrectiveTask, Run
from supervision.workspace.changes.read import change_path

State = CorrectiveTask.State


def follow_tasks(context: Context) -> None:
    """Ends the tasks that are over, and makes every goal due once another run has been merged."""
    project = context.project
    branches = Branches(context)
    for task in CorrectiveTask.objects.filter(goal__project=project, state=State.OPEN).select_related("goal"):
        runs = _facts_of_runs(task)
        if ending := _ending(branches, task):
            with rows.locked(task.goal_id) as goal:
                if _facts_of_runs(task) == runs:  # no one has started or retried it meanwhile
                    lifecycle.end(goal, task, *ending, now=context.now())
    merges = project.runs.filter(disposition=Run.Disposition.MERGED).count()
    if behind := list(project.goals.exclude(merges_seen=merges).values_list("pk", flat=True)):
        project.goals.filter(pk__in=behind).update(merges_seen=merges, due_at=timezone.now())


def _facts_of_runs(task: CorrectiveTask) -> list[tuple[int, str, str]]:
    return list(task.runs.values_list("pk", "state", "disposition"))


def _ending(branches: Branches, task: CorrectiveTask) -> tuple[str, str] | None:
    runs = list(task.runs)
    if any(run.is_live for run in runs):
        return None
    if _has_landed(branches, task.change, runs):
        return State.MERGED, f"{task.change} was merged into {branches.main}."
    if runs and all(run.disposition == Run.Disposition.DISCARDED for run in runs):
        return State.DISCARDED, f"The run of {task.change} was discarded."
    if not runs and branches.has_vanished(task.change):
        return State.DISCARDED, f"{change_path(task.change)} was deleted."
    return None


def _has_landed(branches: Branches, change: str, runs: list[Run]) -> bool:
    """Work that was merged into another branch has not reached the one that the goal is measured on."""
    if any(
        run.disposition == Run.Disposition.MERGED and run.base_branch in ("", branches.main) for run in runs
    ):
        return True
    # A run's branch may hold a person's commits on top of its own.
    works = [(ref, run.base_commit) for run in runs for ref in (run.tip, run.branch) if ref]
    return branches.shows_finished(change) or any(
        branches.holds(ref, base) for ref, base in works or branches.named_for(change)
    )
