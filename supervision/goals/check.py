"""A check of a project's goals updates their open tasks, measures them, then validates them."""

import math
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from supervision.engine.errors import Refused
from supervision.goals import history, rows
from supervision.goals.context import GoalContext
from supervision.goals.measurement import measure
from supervision.goals.sync import sync_goals
from supervision.goals.task_status import update_task_states
from supervision.goals.validator import CheckOutcome, error_outcome, validate
from supervision.models import Goal, Project
from supervision.processes.locks import hold_lock
from supervision.runs.merge_queue.closing import notice_merges

_RETRY_SECONDS = 300  # how soon a check that was killed halfway is made again, at the latest


def check_goals(context: GoalContext, *, only_due: bool = False) -> Iterator[CheckOutcome]:
    """Yields an outcome for each goal, in the order of zqk.toml. Raises Refused and Stopped."""
    notice_merges(context.project)  # `zqk goals check` may have no worker to have done it
    goals = sync_goals(context)
    if not goals:
        return
    update_task_states(context)
    with hold_lock(context.folder / "measuring.lock", should_stop=context.should_stop, lock_wait=math.inf):
        goals = [goal for goal in goals if _claim_goal(goal, only_due)]
        errors = _measure(context, [goal for goal in goals if goal.spec.command])
    for goal in goals:
        taken_until = goal.due_at
        goal.refresh_from_db()
        if not goal.is_declared:  # It was removed while it was being measured.
            continue
        yield _validate_or_report(context, goal, errors.get(goal.pk))
        # Unless something has made it due again meanwhile.
        Goal.objects.filter(pk=goal.pk, due_at=taken_until).update(due_at=_seconds_from_now(goal.spec.every))


def due_goals() -> QuerySet[Goal]:
    return rows.declared_goals().filter(due_at__lte=timezone.now())


def fail_goals(project: Project, error: str) -> None:
    """Records a fault that keeps all of a project's goals from being checked."""
    for goal_id in rows.declared_goals().filter(project=project).values_list("pk", flat=True):
        with rows.locked_goal(goal_id) as goal:
            goal.due_at = _seconds_from_now(min(goal.spec.every, _RETRY_SECONDS))
            rows.record_error(goal, error)


def _claim_goal(goal: Goal, only_due: bool) -> bool:
    """Of the workers that find a goal due, one measures it."""
    goal.due_at = _seconds_from_now(min(goal.spec.every, _RETRY_SECONDS))
    return bool(
        (due_goals() if only_due else Goal.objects.all()).filter(pk=goal.pk).update(due_at=goal.due_at)
    )


def _measure(context: GoalContext, goals: Sequence[Goal]) -> dict[int, str]:
    """Stores each reading, and returns the errors by goal."""
    unmeasured = {goal.pk: history.unmeasured_tasks(goal) for goal in goals}
    errors = {}
    for goal, reading in measure(context, goals):
        with rows.locked_goal(goal.pk) as held:
            history.store_measurement(held, reading, context.now(), unmeasured[goal.pk])
        if reading.error:
            errors[goal.pk] = reading.error
    return errors


def _validate_or_report(context: GoalContext, goal: Goal, error: str | None) -> CheckOutcome:
    """One goal's fault doesn't keep the others from being validated."""
    if error:
        return error_outcome(context, goal, error)
    try:
        return validate(context, goal)
    except Refused as refusal:
        with rows.locked_goal(goal.pk) as held:
            rows.record_error(held, str(refusal))
        return error_outcome(context, held, str(refusal))


def _seconds_from_now(seconds: float) -> datetime:
    return timezone.now() + timedelta(seconds=seconds)
