"""These lookups find the row that an address names, or answer 404."""

from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from dashboards.numbers import whole_number
from supervision.goals.rows import declared_goals
from supervision.models import CorrectiveTask, Goal, Project


def goal_of(goal_id: int) -> Goal:
    return get_object_or_404(declared_goals(), pk=goal_id)


def task_of(task_id: int) -> CorrectiveTask:
    return get_object_or_404(CorrectiveTask.objects.select_related("goal__project"), pk=task_id)


def chosen_project(request: HttpRequest) -> Project | None:
    """Returns the project that ?project= names."""
    chosen = request.GET.get("project")
    return get_object_or_404(Project, pk=whole_number(chosen)) if chosen else None
