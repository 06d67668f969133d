"""What became of an open task is read from its runs' rows and, for work done outside ZQK, from git."""

import re
from functools import cached_property

from django.utils import timezone

from supervision.engine.tasklist import open_tasks, parse_tasks
from supervision.goals import lifecycle, rows
from supervision.goals.context import GoalContext
from supervision.models import CorrectiveTask, Run
from supervision.workspace.changes.read import (
    ARCHIVE,
    CHANGES,
    TASKS,
    archived_folder,
    change_folder,
    change_path,
)
from supervision.workspace.git.landed import is_merged
from supervision.workspace.git.trees import text_in

State = CorrectiveTask.State


def update_task_states(context: GoalContext) -> None:
    """Ends the tasks that are over, and makes every goal due once another run has been merged."""
    project = context.project
    repository = _RepositoryState(context)
    for task in CorrectiveTask.objects.filter(goal__project=project, state=State.OPEN).select_related("goal"):
        runs = _run_states(task)
        if final_state := _final_state(repository, task):
            with rows.locked_goal(task.goal_id) as goal:
                if _run_states(task) == runs:  # no one has started or retried it meanwhile
                    lifecycle.end_task(goal, task, *final_state, now=context.now())
    merges = project.runs.filter(disposition=Run.Disposition.MERGED).count()
    if behind := list(project.goals.exclude(merges_seen=merges).values_list("pk", flat=True)):
        project.goals.filter(pk__in=behind).update(merges_seen=merges, due_at=timezone.now())


def _run_states(task: CorrectiveTask) -> list[tuple[int, str, str]]:
    return list(task.runs.values_list("pk", "state", "disposition"))


def _final_state(repository: "_RepositoryState", task: CorrectiveTask) -> tuple[str, str] | None:
    runs = list(task.runs)
    if any(run.is_live for run in runs):
        return None
    if _has_landed(repository, task.change, runs):
        return State.MERGED, f"{task.change} was merged into {repository.main}."
    if runs and all(run.disposition == Run.Disposition.DISCARDED for run in runs):
        return State.DISCARDED, f"The run of {task.change} was discarded."
    if not runs and repository.has_vanished(task.change):
        return State.DISCARDED, f"{change_path(task.change)} was deleted."
    return None


def _has_landed(repository: "_RepositoryState", change: str, runs: list[Run]) -> bool:
    """Work that was merged into another branch has not reached the one that the goal is measured on."""
    if any(
        run.disposition == Run.Disposition.MERGED and run.base_branch in ("", repository.main) for run in runs
    ):
        return True
    # A run's branch may hold a person's commits on top of its own.
    works = [(ref, run.base_commit) for run in runs for ref in (run.tip, run.branch) if ref]
    return repository.shows_finished(change) or any(
        repository.is_merged(ref, base) for ref, base in works or repository.branches_of(change)
    )


class _RepositoryState:
    """This is the repository at one moment. Git is asked only once something needs it."""

    def __init__(self, context: GoalContext) -> None:
        self._context = context
        self._repository = context.repository
        self._git = context.repository.git

    @property
    def main(self) -> str:
        return self._context.branch

    def is_merged(self, ref: str, base: str) -> bool:
        """Says whether the main branch has the work that `ref` has done since `base`."""
        return is_merged(self._repository, ref, self.main, base=base)

    def branches_of(self, change: str) -> list[tuple[str, str]]:
        """Pairs each branch with the commit that it began at, so an empty one isn't taken for merged."""
        found = [name for name in (f"zqk/{change}", change) if name in self._names]
        logs = [
            self._git("log", "--walk-reflogs", "--format=%H", f"refs/heads/{name}", "--") for name in found
        ]
        return [(name, log.split()[-1]) for name, log in zip(found, logs, strict=True) if log]

    def shows_finished(self, change: str) -> bool:
        """The change is archived on the main branch, or all its boxes are ticked there."""
        archived = re.compile(rf"{CHANGES}/{ARCHIVE}/(?:[0-9-]{{11}})?{re.escape(change)}")
        if any(map(archived.fullmatch, self._folders)):
            return True
        if change_path(change) not in self._folders:
            return False
        tasks = parse_tasks(text_in(self._git, self._tip, f"{change_path(change)}/{TASKS}"))
        return bool(tasks) and not open_tasks(tasks)

    def has_vanished(self, change: str) -> bool:
        """A folder that is committed on some branch is only out of sight."""
        root = self._repository.root
        path = change_path(change)
        if change_folder(root, change).exists() or archived_folder(root, change) or path in self._folders:
            return False
        places = (path, f"{CHANGES}/{ARCHIVE}/*-{change}/*")
        return not self._git("rev-list", "-1", "--branches", f"^{self._tip}", "--", *places)

    @cached_property
    def _tip(self) -> str:
        return self._context.tip()

    @cached_property
    def _names(self) -> list[str]:
        return self._repository.branches()

    @cached_property
    def _folders(self) -> list[str]:
        """Lists the changes on the main branch, archived ones included."""
        return self._git.names(
            "ls-tree", "-z", "--name-only", self._tip, "--", f"{CHANGES}/", f"{CHANGES}/{ARCHIVE}/"
        )
