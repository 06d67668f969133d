"""The validator's rule: whether a goal gets a task now, and why not."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import StrEnum

from supervision.engine.goals.numbers import spelled
from supervision.engine.goals.priority import shortfall, target_words
from supervision.engine.settings import Goal

FRUITLESS_TASKS = 3


class Action(StrEnum):
    CREATED = "created"
    OPEN_TASK = "open-task"
    COOLDOWN = "cooldown"
    MET = "met"
    ESCALATED = "escalated"
    ERROR = "error"


@dataclass(frozen=True, kw_only=True)
class Standing:
    value: float
    open_since: datetime | None = None
    cooling_since: datetime | None = None  # when a task was last raised, or last ended
    awaits_value: bool = False  # a task's work has landed, and nothing has been measured since
    is_escalated: bool = False
    # What the number was as each ended task was raised, oldest first, since it was last met or resumed.
    earlier_values: Sequence[float] = ()


@dataclass(frozen=True)
class Verdict:
    action: Action
    reason: str
    # The same for as long as the same cause holds, so that it is audited once.
    occasion: str = ""


def judge(goal: Goal, standing: Standing, now: datetime) -> Verdict:
    """Times are worded in the zone of `now`."""
    against = f"{spelled(standing.value)} against a target of {target_words(goal)}"
    if shortfall(goal, standing.value) <= 0:
        return Verdict(Action.MET, f"Met: {against}.")
    if since := standing.open_since:
        return Verdict(
            Action.OPEN_TASK, f"No new task: task open since {clock(since, now)}.", str(since.timestamp())
        )
    if not standing.is_escalated:
        if (since := standing.cooling_since) and now < (until := cooled_at(goal, since)):
            return Verdict(
                Action.COOLDOWN,
                f"No new task: cooling down until {clock(until, now)}.",
                str(until.timestamp()),
            )
        if standing.awaits_value:
            return Verdict(Action.COOLDOWN, "No new task: waiting for a value from after the last one.")
        if _fruitless_in_a_row(goal, standing) < FRUITLESS_TASKS:
            return Verdict(Action.CREATED, f"Short: {against}.")
    return Verdict(
        Action.ESCALATED,
        f"{FRUITLESS_TASKS} tasks in a row did not move the number: {against}. "
        "No more are raised until a person has looked, and resumed the goal.",
    )


def cooled_at(goal: Goal, since: datetime) -> datetime:
    return since.astimezone(UTC) + timedelta(seconds=goal.cooldown)


def has_improved(goal: Goal, before: float, after: float) -> bool:
    return shortfall(goal, after) < shortfall(goal, before)


def clock(moment: datetime, now: datetime) -> str:
    """The time of day, with the date where that is not today's."""
    local = moment.astimezone(now.tzinfo)
    return f"{local:%H:%M}" if local.date() == now.date() else f"{local:%H:%M} on {local:%Y-%m-%d}"


def _fruitless_in_a_row(goal: Goal, standing: Standing) -> int:
    count = 0
    after = standing.value
    for before in reversed(standing.earlier_values):
        if has_improved(goal, before, after):
            break
        count = count + 1
        after = before
    return count
