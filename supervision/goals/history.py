"""A goal's history stores what was measured, and what that says of the tasks that have ended."""

from collections.abc import Collection
from datetime import datetime

from django.db.models import F, Window
from django.db.models.functions import Mod, RowNumber

from supervision.engine.goals.numbers import format_number
from supervision.engine.goals.verdict import has_improved
from supervision.engine.text import one_line, printable
from supervision.goals import rows
from supervision.goals.measurement import MeasuredValue
from supervision.models import CorrectiveTask, Goal, Lesson, Measurement
from supervision.runs.audit import SUPERVISOR

LANDED_STATES = (CorrectiveTask.State.MERGED, CorrectiveTask.State.DONE)


def unmeasured_tasks(goal: Goal) -> list[int]:
    """Lists the tasks whose work has landed, and whose effect has yet to be measured."""
    return list(goal.tasks.filter(state__in=LANDED_STATES, value_after=None).values_list("pk", flat=True))


def store_measurement(
    goal: Goal, reading: MeasuredValue, at: datetime, unmeasured: Collection[int]
) -> Measurement:
    """The caller holds the goal. A reading speaks only for tasks that were `unmeasured` before it began."""
    last = goal.measurements.order_by("pk").last()
    measurement = goal.measurements.create(
        at=at,
        value=reading.value,
        error=printable(reading.error),
        commit=reading.commit,
        sent_by=printable(reading.sent_by),
        is_change=last is None or last.value != reading.value,
    )
    goal.checked_at = at
    if reading.value is None:
        rows.record_error(goal, reading.error)
        return measurement
    goal.value = reading.value
    goal.first_value = goal.first_value or reading.value or None
    for task in goal.tasks.filter(pk__in=unmeasured, value_after=None):
        task.value_after = reading.value
        task.save(update_fields=["value_after"])
        record_lesson(task, _describe_effect(goal, task.value_before, reading.value), at)
    return measurement


def record_lesson(task: CorrectiveTask, outcome: str, at: datetime) -> None:
    approach = f" Its approach: {one_line(task.description, 300)}" if task.model else ""
    text = f'The task "{task.name}" was {task.state}. {outcome}{approach}'
    goal = task.goal
    Lesson.objects.create(
        project=goal.project, goal=goal, task=task, text=text, author=SUPERVISOR, created_at=at
    )


def value_changes(goal: Goal, limit: int) -> list[tuple[datetime, float | None]]:
    """Lists when the value changed and to what, oldest first.

    None is an error. A long list is thinned evenly to about `limit`.
    """
    changes = goal.measurements.filter(is_change=True).order_by("at", "pk")
    step = changes.count() // limit + 1
    if step > 1:
        numbered = changes.annotate(number=Window(RowNumber(), order_by=["at", "pk"]))
        changes = numbered.annotate(rest=Mod(F("number"), step)).filter(rest=1)
    return list(changes.values_list("at", "value"))


def _describe_effect(goal: Goal, before: float, after: float) -> str:
    if after == before:
        return f"It did not move {goal.name}, which stayed at {format_number(after)}."
    way = "toward" if has_improved(goal.spec, before, after) else "away from"
    return f"It moved {goal.name} from {format_number(before)} to {format_number(after)}, {way} the target."
