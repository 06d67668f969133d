"""This rule says whether a goal gets a task now, and if not, why."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import StrEnum

from supervision.engine.goals.numbers import format_number
from supervision.engine.goals.priority import format_target, shortfall
from supervision.engine.settings import Goal

MAX_INEFFECTIVE_TASKS = 3


class GoalAction(StrEnum):
    CREATED = "created"
    OPEN_TASK = "open-task"
    COOLDOWN = "cooldown"
    MET = "met"
    ESCALATED = "escalated"
    ERROR = "error"


@dataclass(frozen=True, kw_only=True)
class GoalState:
    value: float
    open_since: datetime | None = None
    cooling_since: datetime | None = None  # when a task was last raised, or last ended
    awaits_value: bool = False  # a task's work has landed, and nothing has been measured since
    is_escalated: bool = False
    # What the number was as each ended task was raised, oldest first, since it was last met or resumed.
    earlier_values: Sequence[float] = ()


@dataclass(frozen=True)
class GoalVerdict:
    action: GoalAction
    reason: str
    # The same for as long as the same cause holds, so that it is audited once.
    occasion: str = ""


def evaluate_goal(goal: Goal, state: GoalState, now: datetime) -> GoalVerdict:
    """Times are worded in the zone of `now`."""
    against = f"{format_number(state.value)} against a target of {format_target(goal)}"
    if shortfall(goal, state.value) <= 0:
        return GoalVerdict(GoalAction.MET, f"Met: {against}.")
    if since := state.open_since:
        return GoalVerdict(
            GoalAction.OPEN_TASK,
            f"No new task: task open since {format_clock_time(since, now)}.",
            str(since.timestamp()),
        )
    if not state.is_escalated:
        if (since := state.cooling_since) and now < (until := cooldown_end(goal, since)):
            return GoalVerdict(
                GoalAction.COOLDOWN,
                f"No new task: cooling down until {format_clock_time(until, now)}.",
                str(until.timestamp()),
            )
        if state.awaits_value:
            return GoalVerdict(
                GoalAction.COOLDOWN, "No new task: waiting for a fresh measurement since the last task."
            )
        if _ineffective_in_a_row(goal, state) < MAX_INEFFECTIVE_TASKS:
            return GoalVerdict(GoalAction.CREATED, f"Not met: {against}.")
    return GoalVerdict(
        GoalAction.ESCALATED,
        f"{MAX_INEFFECTIVE_TASKS} tasks in a row did not move the number: {against}. "
        "ZQK creates no more. Look into it, then resume the goal.",
    )


def cooldown_end(goal: Goal, since: datetime) -> datetime:
    return since.astimezone(UTC) + timedelta(seconds=goal.cooldown)


def has_improved(goal: Goal, before: float, after: float) -> bool:
    return shortfall(goal, after) < shortfall(goal, before)


def format_clock_time(moment: datetime, now: datetime) -> str:
    """Gives the time of day, with the date where that is not today's."""
    local = moment.astimezone(now.tzinfo)
    return f"{local:%H:%M}" if local.date() == now.date() else f"{local:%H:%M} on {local:%Y-%m-%d}"


def _ineffective_in_a_row(goal: Goal, state: GoalState) -> int:
    count = 0
    after = state.value
    for before in reversed(state.earlier_values):
        if has_improved(goal, before, after):
            break
        count += 1
        after = before
    return count
