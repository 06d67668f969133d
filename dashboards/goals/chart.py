"""A goal's chart is drawn in percentages, so that it fits any width with no script."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils import timezone

from supervision.engine.goals.numbers import format_number
from supervision.engine.settings import Goal
from supervision.models import CorrectiveTask

Point = tuple[datetime, float | None]

_SHORTEST_SPAN = timedelta(minutes=10)
_MAX_ERRORS = 40


@dataclass(frozen=True)
class Marker:
    x: float = 0
    y: float = 0
    label: str = ""
    tone: str = ""


@dataclass(frozen=True)
class Chart:
    path: str
    latest: Marker | None
    target: Marker
    deadline: Marker | None
    levels: list[Marker]
    times: list[Marker]
    tasks: list[Marker]
    errors: list[Marker]


@dataclass(frozen=True)
class _Scale:
    low: float
    high: float

    def __call__(self, value: float) -> float:
        return round(100 * (value - self.low) / (self.high - self.low), 2) + 0.0  # never -0.0


def build_chart(goal: Goal, points: Sequence[Point], tasks: Sequence[CorrectiveTask]) -> Chart:
    """`points` are oldest first, and not empty. A value holds until the next; None is an error."""
    values = [value for _, value in points if value is not None]
    levels = _round_levels(min([goal.target, *values]), max([goal.target, *values]))
    moments = [at for at, _ in points] + [task.raised_at for task in tasks]
    first = min(*moments, goal.deadline or moments[0])
    last = max(*moments, goal.deadline or first, first + _SHORTEST_SPAN)
    across = _Scale(first.timestamp(), last.timestamp())
    y = _Scale(levels[-1], levels[0])

    def x(moment: datetime) -> float:
        return across(moment.timestamp())

    errors = [Marker(x(at), label=f"Error at {_format_time(at)}") for at, value in points if value is None]
    at, value = points[-1]
    return Chart(
        path=_step_path([(x(at), None if value is None else y(value)) for at, value in points]),
        latest=None
        if value is None
        else Marker(x(at), y(value), f"{format_number(value)} at {_format_time(at)}"),
        target=Marker(y=y(goal.target)),
        deadline=Marker(x(goal.deadline), label=_format_time(goal.deadline)) if goal.deadline else None,
        levels=[Marker(y=y(level), label=_level_label(level, levels)) for level in levels],
        times=_time_markers(first, last),
        tasks=[_task_marker(task, x(task.raised_at), y(task.value_before)) for task in tasks],
        errors=errors[-_MAX_ERRORS:],
    )


def _step_path(places: Sequence[tuple[float, float | None]]) -> str:
    """An error breaks the line: it is never drawn as a zero."""
    path = ""
    is_drawing = False
    for x, y in places:
        if is_drawing:
            path += f"H{x}"
        if y is not None:
            path += f"V{y}" if is_drawing else f"M{x} {y}"
        is_drawing = y is not None
    return path


def _round_levels(low: float, high: float) -> list[float]:
    """Returns three to six round numbers that take in both ends."""
    if math.isclose(low, high, rel_tol=1e-9, abs_tol=1e-12):
        margin = max(abs(low) / 10, 1)
        low = low - margin if low else 0
        high = high + margin
    rough = (high - low) / 4
    size = 10 ** math.floor(math.log10(rough))
    step = next(size * factor for factor in (1, 2, 5, 10) if size * factor >= rough)
    if high - low >= 1:
        step = max(step, 1)  # most goals count things
    return [number * step for number in range(math.floor(low / step), math.ceil(high / step) + 1)]


def _level_label(level: float, levels: Sequence[float]) -> str:
    largest = max(map(abs, levels))
    for size, suffix in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")):
        if level and 10 * size <= largest < 1e15:
            return f"{level / size:.6g}{suffix}"
    return f"{level + 0.0:,.6g}"


def _time_markers(first: datetime, last: datetime) -> list[Marker]:
    span = last - first
    if span < timedelta(days=3):
        form = "%-d %b, %H:%M"
    elif span < timedelta(days=300):
        form = "%-d %b"
    else:
        form = "%b %Y"
    return [
        Marker(share, label=f"{timezone.localtime(first + span * share / 100):{form}}")
        for share in (0, 50, 100)
    ]


def _task_marker(task: CorrectiveTask, x: float, y: float) -> Marker:
    label = f"{task.name or 'A task'}: raised {_format_time(task.raised_at)}, {task.state}"
    return Marker(x, min(max(y, 0), 100), label, "plain" if task.ended_at else "warn")


def _format_time(moment: datetime) -> str:
    return f"{timezone.localtime(moment):%Y-%m-%d %H:%M %Z}"
