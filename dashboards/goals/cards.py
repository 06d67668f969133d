"""Cards hold goals and tasks as pages show them."""

from dataclasses import dataclass
from functools import cached_property

from django.utils import timezone

from dashboards.goals.chart import Chart, build_chart
from supervision.engine.goals.numbers import format_number
from supervision.engine.goals.priority import Priority, format_gap, format_target
from supervision.engine.goals.verdict import GoalAction
from supervision.engine.settings import Goal as Spec
from supervision.goals.history import value_changes
from supervision.goals.task_agents import why_it_would_fail
from supervision.models import CorrectiveTask, Goal, Run

_MAX_POINTS = 400
_MAX_TASKS = 50
_BADGES = {
    GoalAction.CREATED: ("task raised", "warn"),
    GoalAction.OPEN_TASK: ("task open", "warn"),
    GoalAction.COOLDOWN: ("cooling down", "wait"),
    GoalAction.MET: ("met", "good"),
    GoalAction.ESCALATED: ("needs you", "bad"),
    GoalAction.ERROR: ("error", "bad"),
}
_PRIORITY_TONES = {
    Priority.CRITICAL: "bad",
    Priority.HIGH: "warn",
    Priority.MEDIUM: "busy",
    Priority.LOW: "plain",
}


@dataclass
class TaskCard:
    row: CorrectiveTask
    run: Run | None

    @property
    def priority(self) -> tuple[str, str]:
        priority = Priority(self.row.priority)
        return f"{priority.label} priority", _PRIORITY_TONES[priority]

    @property
    def is_pending(self) -> bool:
        """A pending task waits for a click, or for its person."""
        return self.row.state == CorrectiveTask.State.OPEN and self.run is None

    @cached_property
    def obstacle(self) -> str:
        """Says what would stop it if it were started now."""
        return why_it_would_fail(self.row) if self.is_pending and not self.row.person else ""

    @property
    def status(self) -> str:
        if self.row.state != CorrectiveTask.State.OPEN:
            return self.row.state
        return self.run.status if self.run else "pending"

    @property
    def effect(self) -> str:
        before = self.row.value_before
        after = self.row.value_after
        return "" if after is None else f"{format_number(before)} → {format_number(after)}"


@dataclass
class GoalCard:
    row: Goal

    @cached_property
    def spec(self) -> Spec:
        return self.row.spec

    @property
    def awaits_first_value(self) -> bool:
        return not self.spec.command and self.row.value is None

    @property
    def badge(self) -> tuple[str, str]:
        if not self.row.action or self.awaits_first_value:
            return "no value yet", "plain"
        return _BADGES[GoalAction(self.row.action)]

    @property
    def value(self) -> str:
        return "–" if self.row.value is None else format_number(self.row.value)

    @property
    def target(self) -> str:
        return format_target(self.spec)

    @property
    def gap(self) -> str:
        gap = self.row.gap
        if gap is None:
            return "–"
        return format_gap(gap) if gap else "none"

    @property
    def is_due(self) -> bool:
        return self.row.due_at <= timezone.now()

    @cached_property
    def tasks(self) -> list[TaskCard]:
        """Lists the latest tasks, newest first."""
        tasks = list(self.row.tasks.order_by("-pk")[:_MAX_TASKS])
        runs = self.row.project.runs.filter(change__name__in=[task.change for task in tasks])
        latest = {run.change.name: run for run in runs.select_related("change").order_by("pk")}
        return [TaskCard(task, latest.get(task.change)) for task in tasks]

    @property
    def open_task(self) -> TaskCard | None:
        return next((task for task in self.tasks if task.row.ended_at is None), None)

    @cached_property
    def chart(self) -> Chart | None:
        last = self.row.measurements.order_by("pk").values_list("at", "value").last()
        if last is None or self.row.value is None:
            return None
        points = sorted([*value_changes(self.row, _MAX_POINTS), last], key=lambda point: point[0])
        return build_chart(self.spec, points, [task.row for task in self.tasks])
