"""These reports are what `zqk goals check --json` prints of goals and tasks."""

from typing import Any

from supervision.engine.goals.numbers import as_json
from supervision.engine.goals.priority import Priority
from supervision.engine.goals.verdict import GoalAction
from supervision.goals.validator import CheckOutcome
from supervision.models import CorrectiveTask


def outcome_report(outcome: CheckOutcome) -> dict[str, Any]:
    """An error has no value: the last good one would pass for today's."""
    goal = outcome.goal
    task = outcome.goal.open_task
    is_known = outcome.action is not GoalAction.ERROR
    return {
        "goal": goal.name,
        "value": as_json(goal.value) if is_known else None,
        "target": as_json(goal.spec.target),
        "gap": as_json(goal.gap) if is_known else None,
        "action": outcome.action.value,
        "reason": outcome.reason,
        "task": task and _task_report(task),
    }


def _task_report(task: CorrectiveTask) -> dict[str, Any]:
    return {
        "change": task.change,
        "priority": Priority(task.priority).label,
        "name": task.name or None,
        "role": task.role or None,
        "written_by": task.written_by or None,
        "run": task.runs.values_list("pk", flat=True).last(),
    }
