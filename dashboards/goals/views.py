from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from dashboards.access import Role, actor_of, requires
from dashboards.goals.cards import GoalCard
from dashboards.goals.lookups import chosen_project, goal_of, task_of
from dashboards.refusals import back
from supervision.engine.errors import Refused
from supervision.engine.goals.numbers import Unreadable, format_number, read_number
from supervision.engine.text import one_line
from supervision.goals import actions, lessons
from supervision.goals.rows import declared_goals
from supervision.models import Project

_PAGE_SIZE = 20
_CHANGES_SHOWN = 12


@require_safe
def goal_list(request: HttpRequest) -> HttpResponse:
    project = chosen_project(request)
    goals = declared_goals().filter(project=project) if project else declared_goals()
    page = Paginator(goals.order_by("project__name", "project", "pk"), _PAGE_SIZE).get_page(
        request.GET.get("page")
    )
    context = {"project": project, "projects": Project.objects.all(), "page": page}
    return render(request, "goals/list.html", context | {"goals": [GoalCard(goal) for goal in page]})


@require_safe
def goal_page(request: HttpRequest, goal_id: int) -> HttpResponse:
    goal = goal_of(goal_id)
    changes = goal.measurements.filter(is_change=True).order_by("-at", "-pk")[:_CHANGES_SHOWN]
    context = {
        "goal": GoalCard(goal),
        "lessons": lessons.lessons_for_goal(goal),
        "changes": [(each, "" if each.value is None else format_number(each.value)) for each in changes],
    }
    return render(request, "goals/goal.html", context)


@require_POST
@requires(Role.OPERATOR)
def check(request: HttpRequest, goal_id: int) -> HttpResponse:
    goal = goal_of(goal_id)
    actions.request_check(goal=goal, actor=actor_of(request))
    messages.success(request, f"A worker will check {goal.name} in a moment.")
    return back(request, "/goals/")


@require_POST
@requires(Role.OPERATOR)
def resume(request: HttpRequest, goal_id: int) -> HttpResponse:
    actions.resume(goal=goal_of(goal_id), actor=actor_of(request))
    return back(request, "/goals/")


@require_POST
@requires(Role.OPERATOR)
def send_value(request: HttpRequest, goal_id: int) -> HttpResponse:
    goal = goal_of(goal_id)
    typed = request.POST.get("value", "")
    try:
        value = read_number(typed)
    except Unreadable:
        raise Refused(f'"{one_line(typed, 60)}" is not one clear number. Write it as 1234.5.') from None
    actions.record_value(goal=goal, value=value, actor=actor_of(request))
    messages.success(request, f"Recorded {format_number(value)}.")
    return redirect("goals:goal", goal.pk)


@require_POST
@requires(Role.OPERATOR)
def start_task(request: HttpRequest, task_id: int) -> HttpResponse:
    return redirect("runs:log", actions.start_task(task=task_of(task_id), actor=actor_of(request)).pk)


@require_POST
@requires(Role.OPERATOR)
def finish_task(request: HttpRequest, task_id: int) -> HttpResponse:
    actions.mark_done(task=task_of(task_id), actor=actor_of(request))
    return back(request, "/goals/")


@require_POST
@requires(Role.OPERATOR)
def discard_task(request: HttpRequest, task_id: int) -> HttpResponse:
    actions.discard_task(task=task_of(task_id), actor=actor_of(request))
    return back(request, "/goals/")
