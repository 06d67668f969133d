"""A person does these to goals, from a page, the API or the terminal."""

from django.utils import timezone

from supervision.engine.errors import Refused
from supervision.engine.goals.numbers import MAX_VALUE, format_number
from supervision.engine.goals.verdict import GoalAction
from supervision.goals import history, lifecycle, rows, validator
from supervision.goals.context import GoalContext
from supervision.goals.measurement import MeasuredValue
from supervision.goals.sync import sync_goals
from supervision.models import CorrectiveTask, Goal, Measurement, Project, Run
from supervision.runs.audit import SUPERVISOR
from supervision.runs.audit_kinds import AuditKind

State = CorrectiveTask.State


def goals_of(project: Project, actor: str = SUPERVISOR) -> list[Goal]:
    """Returns the project's goals as zqk.toml has them at this moment."""
    return sync_goals(GoalContext(project), actor)


def request_check(*, goal: Goal, actor: str) -> None:
    """Makes the goal due, so that a worker checks it within seconds."""
    with rows.locked_goal(goal.pk) as held:
        held.due_at = timezone.now()
        rows.audit_goal(held, AuditKind.GOAL_CHECK_ASKED, f"{actor} asked for a check.", actor=actor)


def record_value(*, goal: Goal, value: float, actor: str) -> Measurement:
    """Stores a value for a goal with no command. A worker validates it within seconds."""
    if not abs(value) <= MAX_VALUE:
        raise Refused(f"The value must be a finite number, {MAX_VALUE:g} at most. Send it in a larger unit.")
    with rows.locked_goal(goal.pk) as held:
        if held.spec.command:
            raise Refused(f"{held.name} is measured by its command. Remove `command` from it to send values.")
        now = held.due_at = timezone.now()
        measurement = history.store_measurement(
            held, MeasuredValue(value, sent_by=actor), now, history.unmeasured_tasks(held)
        )
        if measurement.is_change:
            rows.audit_goal(
                held,
                AuditKind.GOAL_VALUE_SENT,
                f"{actor} sent the value {format_number(value)}.",
                actor=actor,
            )
    return measurement


def resume(*, goal: Goal, actor: str) -> None:
    """Lets an escalated goal raise tasks again."""
    with rows.locked_goal(goal.pk) as held:
        if not held.is_escalated:
            raise Refused(f"{held.name} is not escalated, so there is nothing to resume.")
        validator.reset_escalation(held)
        held.due_at = timezone.now()
        held.audited = ""
        held.action = GoalAction.COOLDOWN
        held.reason = "Resumed: the next check may raise a task."
        rows.audit_goal(held, AuditKind.GOAL_RESUMED, f"{actor} resumed it.", actor=actor)


def start_task(*, task: CorrectiveTask, actor: str) -> Run:
    _require_open(task)
    if task.person:
        raise Refused(f"{task.change} is for {task.person}, not for an agent. Do it, then mark it done.")
    return lifecycle.start_task_run(GoalContext(task.goal.project), task, actor)


def mark_done(*, task: CorrectiveTask, actor: str) -> None:
    _end_by_hand(task, State.DONE, f"{actor} marked {task.change} as done.", actor)


def discard_task(*, task: CorrectiveTask, actor: str) -> None:
    _end_by_hand(task, State.DISCARDED, f"{actor} discarded {task.change}.", actor)


def _end_by_hand(task: CorrectiveTask, state: str, why: str, actor: str) -> None:
    with rows.locked_goal(task.goal_id) as goal:
        task.refresh_from_db()
        _require_open(task)
        if run := task.runs.filter(disposition="").last():
            raise Refused(
                f"{task.change} has run {run.pk} ({run.status}). Merge or discard that run instead."
            )
        lifecycle.end_task(goal, task, state, why, now=timezone.now(), actor=actor)


def _require_open(task: CorrectiveTask) -> None:
    if task.state != State.OPEN:
        state = "still being written" if task.state == State.DRAFTING else f"already {task.state}"
        raise Refused(f"The task {task.change} is {state}. Reload the goal to see where it stands.")
