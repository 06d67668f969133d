"""Goals' rows, and the tasks that wait for them, are kept in step with zqk.toml."""

from pathlib import Path

from django.utils import timezone

from supervision.engine import settings
from supervision.engine.errors import Refused
from supervision.engine.goals.priority import format_target
from supervision.engine.goals.verdict import GoalAction
from supervision.engine.records import to_plain
from supervision.engine.text import printable
from supervision.goals import lifecycle, rows
from supervision.goals.context import GoalContext
from supervision.models import Goal, Project
from supervision.models.goals import OPEN_TASK_STATES
from supervision.runs.audit import SUPERVISOR
from supervision.workspace.config.project_settings import SETTINGS_FILE, parse_settings
from supervision.workspace.git.trees import text_in

REMOVED = "It was removed from zqk.toml"


def sync_goals(context: GoalContext, actor: str = SUPERVISOR) -> list[Goal]:
    """Returns the rows of the goals that the file declares, in order. A new or edited one is due at once."""
    project = context.project
    declared = context.settings.goals
    known = {goal.name: goal for goal in project.goals.all()}
    goals = [_sync_goal(project, spec, known.pop(printable(spec.name), None), actor) for spec in declared]
    if gone := [goal.pk for goal in known.values() if goal.is_declared]:
        Goal.objects.filter(pk__in=gone).update(is_declared=False)
    if known:
        for goal in project.goals.filter(is_declared=False, tasks__state__in=OPEN_TASK_STATES):
            if not _may_return(context, goal):
                withdraw_task(goal, REMOVED, actor)
    return goals


def _sync_goal(project: Project, spec: settings.Goal, goal: Goal | None, actor: str) -> Goal:
    name = printable(spec.name)
    wanted = {"definition": to_plain(spec) | {"name": name}, "is_declared": True}
    if goal and all(getattr(goal, field) == value for field, value in wanted.items()):
        return goal
    if goal and (goal.spec.direction, goal.spec.target) != (spec.direction, spec.target):
        withdraw_task(
            goal, f"Its target went from {format_target(goal.spec)} to {format_target(spec)}", actor
        )
    return project.goals.update_or_create(name=name, defaults=wanted | {"due_at": timezone.now()})[0]


def _may_return(context: GoalContext, goal: Goal) -> bool:
    """While the main branch declares it, a goal may only be out of sight, as on another branch."""
    git = context.repository.git
    try:
        if not git("ls-tree", "--name-only", context.tip(), "--", SETTINGS_FILE):
            return False
        committed = parse_settings(text_in(git, context.tip(), SETTINGS_FILE), Path(SETTINGS_FILE))
    except Refused:
        return True
    return any(printable(each.name) == goal.name for each in committed.goals)


def withdraw_task(goal: Goal, cause: str, actor: str) -> None:
    """The task was never tried, so the next one need not wait for a cooldown."""
    if task := goal.open_task:
        lifecycle.discard_unstarted_runs(task)
        with rows.locked_goal(goal.pk) as held:
            if lifecycle.withdraw_if_pending(held, task, cause, now=timezone.now(), actor=actor):
                held.cooling_since = None
                held.action = GoalAction.COOLDOWN
                held.reason = f"{cause}, so its task was withdrawn. The next check may raise another."
