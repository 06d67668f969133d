"""These pages write a goal into zqk.toml."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from dashboards.access import Role, actor_of, requires
from dashboards.form_pages import form_page, posted
from dashboards.goals.forms import GoalForm
from dashboards.goals.lookups import chosen_project, goal_of
from dashboards.refusals import refusals_on
from supervision.engine.errors import Refused
from supervision.engine.text import printable
from supervision.goals import declarations
from supervision.goals.context import GoalContext
from supervision.models import Goal, Project
from supervision.workspace.config.project_settings import SETTINGS_FILE
from supervision.workspace.files.save import fingerprint


@requires(Role.ADMIN)
def new_goal(request: HttpRequest) -> HttpResponse:
    projects = Project.objects.all()
    project = chosen_project(request) or (projects[0] if len(projects) == 1 else None)
    if project is None:
        return render(request, "goals/choose_project.html", {"projects": projects})
    return _edit(request, project, None)


@requires(Role.ADMIN)
def edit_goal(request: HttpRequest, goal_id: int) -> HttpResponse:
    goal = goal_of(goal_id)
    return _edit(request, goal.project, goal)


@require_POST
@requires(Role.ADMIN)
def remove_goal(request: HttpRequest, goal_id: int) -> HttpResponse:
    goal = goal_of(goal_id)
    declarations.remove_goal(goal=goal, actor=actor_of(request))
    messages.success(request, f"Removed {goal.name} from zqk.toml.")
    if task := goal.open_task:
        messages.warning(request, f"Work on {task.change} has begun, so it stays. Merge or discard its run.")
    return redirect("goals:list")


def _edit(request: HttpRequest, project: Project, goal: Goal | None) -> HttpResponse:
    on_disk = fingerprint(project.root / SETTINGS_FILE)
    settings = GoalContext(project).settings
    spec = next((each for each in settings.goals if goal and printable(each.name) == goal.name), None)
    if goal and spec is None:
        raise Refused(f"zqk.toml no longer has the goal {goal.name}. Add it again, if you want it.")
    form = GoalForm(posted(request), settings, spec)
    context: dict[str, Any] = {"project": project, "goal": goal, "fingerprint": on_disk}
    if form.is_bound and request.POST.get("fingerprint") != on_disk:
        if goal and not form.unsaved():  # The file has these edits already, as after a Save sent twice.
            return _saved(request, goal)
        context |= {"is_stale": True, "disk_edits": form.disk_edits()}
        form = GoalForm(form.laid_over_the_file(), settings, spec)
    elif form.is_valid():
        with refusals_on(form):
            saved = declarations.save_goal(
                project=project,
                name=form.cleaned_data["name"],
                values=form.changed_values(),
                is_new=goal is None,
                fingerprint=on_disk,
                actor=actor_of(request),
            )
            return _saved(request, saved)
    return form_page(request, "goals/form.html", context | {"form": form})


def _saved(request: HttpRequest, goal: Goal) -> HttpResponse:
    messages.success(request, f"Saved {goal.name} in zqk.toml.")
    return redirect("goals:goal", goal.pk)
