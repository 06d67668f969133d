"""Keeping goals' rows in step with zqk.toml, and the one way that a row changes."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from supervision.engine.goals.verdict import Action, Verdict
from supervision.engine.records import to_plain
from supervision.engine.settings import ProjectSettings
from supervision.engine.text import printable
from supervision.models import CorrectiveTask, Goal, Project
from supervision.runs.audit import SUPERVISOR, record
from supervision.runs.audit_kinds import AuditKind

_AUDIT_KINDS = {
    Action.OPEN_TASK: AuditKind.GOAL_OPEN_TASK,
    Action.COOLDOWN: AuditKind.GOAL_COOLDOWN,
    Action.MET: AuditKind.GOAL_MET,
    Action.ESCALATED: AuditKind.GOAL_ESCALATED,
    Action.ERROR: AuditKind.GOAL_ERROR,
}


def declared_goals() -> QuerySet[Goal]:
    return Goal.objects.filter(is_declared=True).select_related("project")


def sync(project: Project, settings: ProjectSettings) -> list[Goal]:
    """The rows of the goals that the file declares, in its order. A new or edited one is due at once."""
    known = {goal.name: goal for goal in project.goals.all()}
    goals = []
    for spec in settings.goals:
        name = printable(spec.name)
        wanted = {"definition": to_plain(spec) | {"name": name}, "is_declared": True}
        goal = known.pop(name, None)
        if goal is None or any(getattr(goal, field) != value for field, value in wanted.items()):
            goal, _ = project.goals.update_or_create(name=name, defaults=wanted | {"due_at": timezone.now()})
        goals.append(goal)
    if gone := [goal.pk for goal in known.values() if goal.is_declared]:
        Goal.objects.filter(pk__in=gone).update(is_declared=False)
    return goals


@contextmanager
def locked(goal_id: int) -> Iterator[Goal]:
    """The goal as it is now. It and its tasks are the block's alone, and what is set on it is saved."""
    with transaction.atomic():
        goal = (
            Goal.objects.select_for_update(of=["self"], no_key=True).select_related("project").get(pk=goal_id)
        )
        yield goal
        goal.save()


def say(goal: Goal, verdict: Verdict) -> None:
    """The validator's word on a goal that the caller holds. The audit trail hears each occasion once."""
    goal.action = verdict.action
    goal.reason = printable(verdict.reason)
    occasion = f"{verdict.action} {verdict.occasion}"
    if occasion != goal.audited:
        goal.audited = occasion
        audit(goal, _AUDIT_KINDS[verdict.action], verdict.reason, task=goal.open_task)


def say_error(goal: Goal, error: str) -> None:
    """A spell of errors is audited once, whatever each one says."""
    if goal.action != Action.ERROR:
        audit(goal, AuditKind.GOAL_ERROR, error)
    goal.action = Action.ERROR
    goal.reason = printable(error)


def audit(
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
