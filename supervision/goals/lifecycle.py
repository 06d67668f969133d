"""These functions start and end a corrective task."""

from contextlib import suppress
from datetime import datetime

from django.utils import timezone

from supervision.engine.errors import Refused
from supervision.engine.text import one_line
from supervision.goals import change_files, history, rows
from supervision.goals.context import GoalContext
from supervision.goals.task_agents import why_it_would_fail
from supervision.models import CorrectiveTask, Goal, Run
from supervision.models.goals import OPEN_TASK_STATES
from supervision.runs import actions
from supervision.runs.audit import SUPERVISOR
from supervision.runs.audit_kinds import AuditKind

State = CorrectiveTask.State

_AUDIT_KINDS = {
    State.MERGED: AuditKind.GOAL_TASK_MERGED,
    State.DONE: AuditKind.GOAL_TASK_DONE,
    State.DISCARDED: AuditKind.GOAL_TASK_DISCARDED,
    State.WITHDRAWN: AuditKind.GOAL_TASK_WITHDRAWN,
}


def start_task_run(context: GoalContext, task: CorrectiveTask, actor: str) -> Run:
    """Starts the task's one run from the main branch, where the goal is measured."""
    return actions.start_run(
        project=context.project,
        change=task.change,
        actor=actor,
        base=f"refs/heads/{context.branch}",
        priority=task.priority,
        idempotency_key=f"corrective-task-{task.pk}",
    )


def start_if_automatic(context: GoalContext, goal: Goal) -> None:
    task = goal.open_task
    if not (goal.spec.auto_start and task and task.state == State.OPEN) or task.person or task.runs.exists():
        return
    try:
        problem = one_line(why_it_would_fail(task), 1000)
        if not problem:
            start_task_run(context, task, SUPERVISOR)
    except Refused as refusal:
        problem = one_line(str(refusal), 1000)
    if problem != task.start_problem:
        with rows.locked_goal(goal.pk) as goal:
            goal.tasks.filter(pk=task.pk).update(start_problem=problem)
            if problem:
                rows.audit_goal(
                    goal, AuditKind.GOAL_ERROR, f"Could not start {task.change}. {problem}", task=task
                )


def end_task(
    goal: Goal, task: CorrectiveTask, state: str, why: str, *, now: datetime, actor: str = SUPERVISOR
) -> None:
    """The caller holds the goal. A task that has ended already is left as it is."""
    if not goal.tasks.filter(pk=task.pk, state__in=OPEN_TASK_STATES).update(state=state, ended_at=now):
        return
    task.refresh_from_db()
    goal.cooling_since = now
    goal.due_at = timezone.now()
    if state != State.MERGED:
        with suppress(Refused):
            why += change_files.remove_task_change(task)
    if state == State.DISCARDED:
        failed = task.runs.filter(state=Run.State.FAILED).last()
        outcome = f"Its run failed: {one_line(failed.reason, 300)}" if failed else "Its work was not merged."
        history.record_lesson(task, outcome, now)
    rows.audit_goal(goal, _AUDIT_KINDS[State(state)], why, actor=actor, task=task)


def withdraw_if_pending(
    goal: Goal, task: CorrectiveTask, cause: str, *, now: datetime, actor: str = SUPERVISOR
) -> bool:
    """The caller holds the goal. A task with a run stays, for a person to merge or discard."""
    if task.runs.exclude(disposition=Run.Disposition.DISCARDED).exists():
        return False
    end_task(goal, task, State.WITHDRAWN, f"{cause}, so {task.change} is withdrawn.", now=now, actor=actor)
    return True


def discard_unstarted_runs(task: CorrectiveTask) -> None:
    """A run that no worker has touched is as pending as a task that waits for its click."""
    for run_id in task.runs.filter(state=Run.State.QUEUED, host="").values_list("pk", flat=True):
        with suppress(Refused):
            actions.cancel(run_id=run_id, actor=SUPERVISOR)
            actions.discard(run_id=run_id, actor=SUPERVISOR)
