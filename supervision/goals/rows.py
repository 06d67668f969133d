"""Goals' rows are changed under `locked_goal`, and audited."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from supervision.engine.goals.verdict import GoalAction, GoalVerdict
from supervision.engine.text import printable
from supervision.models import CorrectiveTask, Goal
from supervision.runs.audit import SUPERVISOR, record
from supervision.runs.audit_kinds import AuditKind

_AUDIT_KINDS = {
    GoalAction.OPEN_TASK: AuditKind.GOAL_OPEN_TASK,
    GoalAction.COOLDOWN: AuditKind.GOAL_COOLDOWN,
    GoalAction.MET: AuditKind.GOAL_MET,
    GoalAction.ESCALATED: AuditKind.GOAL_ESCALATED,
    GoalAction.ERROR: AuditKind.GOAL_ERROR,
}


def declared_goals() -> QuerySet[Goal]:
    return Goal.objects.filter(is_declared=True).select_related("project")


@contextmanager
def locked_goal(goal_id: int) -> Iterator[Goal]:
    """Locks the goal and its tasks for the block, and saves what is set on the goal."""
    with transaction.atomic():
        goal = (
            Goal.objects.select_for_update(of=["self"], no_key=True).select_related("project").get(pk=goal_id)
        )
        yield goal
        goal.save()


def record_verdict(goal: Goal, verdict: GoalVerdict) -> None:
    """Stores a verdict on a goal that the caller holds. Each occasion is audited once."""
    goal.action = verdict.action
    goal.reason = printable(verdict.reason)
    occasion = f"{verdict.action} {verdict.occasion}"
    if occasion != goal.audited:
        goal.audited = occasion
        audit_goal(goal, _AUDIT_KINDS[verdict.action], verdict.reason, task=goal.open_task)


def record_error(goal: Goal, error: str) -> None:
    """A spell of errors is audited once, whatever each one says."""
    if goal.action != GoalAction.ERROR:
        audit_goal(goal, AuditKind.GOAL_ERROR, error)
    goal.action = GoalAction.ERROR
    goal.reason = printable(error)


def audit_goal(
    goal: Goal,
    kind: AuditKind,
    reason: str,
    *,
    actor: str = SUPERVISOR,
    task: CorrectiveTask | None = None,
    **data: Any,
) -> None:
    record(
        actor,
        kind,
        f"Goal {goal.name}: {reason}",
        project=goal.project,
        change=task.change if task else "",
        data={"goal": goal.name, "value": goal.value, **data},
    )
