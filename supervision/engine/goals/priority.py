"""These rules say how far a goal falls short, and how urgent that is."""

from datetime import datetime, timedelta
from enum import IntEnum

from supervision.engine.goals.numbers import MAX_VALUE, format_number
from supervision.engine.settings import Goal

_LAST_DAY = timedelta(days=1)
_LAST_DAYS_SHARE = 0.04  # at most, so that a short timeline's last day is as pressing as a long one's


class Priority(IntEnum):
    LOW = 0
    MEDIUM = 1
    HIGH = 2
    CRITICAL = 3

    @property
    def label(self) -> str:
        return self.name.lower()


# The least pace for each: the gap, over the share of the timeline that is left.
_PACES = {Priority.CRITICAL: 2.0, Priority.HIGH: 0.3, Priority.MEDIUM: 0.05}


def shortfall(goal: Goal, value: float) -> float:
    """The shortfall is zero or less where the goal is met."""
    return goal.target - value if goal.direction == "at-least" else value - goal.target


def gap_of(goal: Goal, value: float, first_value: float | None) -> float:
    """The gap is the shortfall as a share of the target or, for a target of 0, of the first nonzero value."""
    short = shortfall(goal, value)
    if short <= 0:
        return 0.0
    return float(f"{min(short / abs(goal.target or first_value or value), MAX_VALUE):.9g}")


def priority_of(goal: Goal, gap: float, now: datetime, first_checked: datetime) -> Priority:
    """`first_checked` stands in for a start that the goal doesn't give."""
    left = _share_left(goal, now, first_checked)
    return next((level for level, pace in _PACES.items() if min(gap, 1) >= pace * left), Priority.LOW)


def clamp_to_one_step(wanted: Priority, rule: Priority) -> Priority:
    return Priority(min(max(wanted, rule - 1), rule + 1))


def format_target(goal: Goal) -> str:
    return f"{goal.direction.replace('-', ' ')} {format_number(goal.target)}"


def format_gap(gap: float) -> str:
    return "under 0.1%" if 0 < gap < 0.001 else f"{format_number(round(gap * 100, 1))}%"


def _share_left(goal: Goal, now: datetime, first_checked: datetime) -> float:
    if goal.deadline is None:
        return 1
    left = goal.deadline - now
    if left <= timedelta():
        return 0
    whole = goal.deadline - goal.start if goal.start else max(goal.deadline - first_checked, 2 * _LAST_DAY)
    share = left / max(whole, left)
    return min(share, _LAST_DAYS_SHARE) if left <= _LAST_DAY < whole else share
