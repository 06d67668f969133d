from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from dashboards.access import Role, actor_of, requires
from dashboards.changes.documents import render_document
from dashboards.changes.forms import NewChangeForm, StartForm
from dashboards.changes.lookups import find_change
from dashboards.changes.start_preview import gate_warnings, preview_start
from dashboards.form_pages import form_page, posted
from dashboards.htmx import is_htmx
from dashboards.projects.pages import project_page
from dashboards.projects.queries import recent_runs
from dashboards.refusals import refusals_on
from supervision.engine.harness.presets import Preset
from supervision.models import Project
from supervision.runs import actions

_TASKS_SHOWN = 300


@requires(Role.OPERATOR)
@project_page(posting=Role.OPERATOR)
def new_change(request: HttpRequest, project: Project) -> HttpResponse:
    form = NewChangeForm(project, posted(request))
    if form.is_valid():
        with refusals_on(form):
            change = actions.create_change(
                project=project,
                actor=actor_of(request),
                title=form.cleaned_data["title"],
                description=form.cleaned_data["description"],
                agent=form.cleaned_data["agent"] or None,
                preset=Preset(form.cleaned_data["preset"] or form.initial["preset"]),
            )
            messages.success(request, f"Wrote {change.name}. Nothing runs until you start it.")
            return redirect("changes:detail", project.pk, change.name)
    return form_page(request, "changes/new.html", {"project": project, "form": form})


@project_page(posting=Role.OPERATOR)
def change_detail(request: HttpRequest, project: Project, name: str) -> HttpResponse:
    """Shows the change's page, whose form starts a run."""
    change = find_change(project, name)
    runs = recent_runs(change=change.row) if change.row else []
    context = {"project": project, "change": change, "runs": runs}
    if request.method == "GET" and is_htmx(request):
        return render(request, "changes/parts/runs.html", context)
    form = StartForm(project, posted(request))
    if form.is_valid():
        with refusals_on(form):
            return _start_run(request, project, name, form)
    tasks = change.files.tasks
    context |= {
        "form": form,
        "preview": preview_start(project, name) if change.is_open else None,
        "gate_warnings": gate_warnings(project) if change.is_open else [],
        "proposal": render_document(change.files.proposal),
        "design": render_document(change.files.design),
        "tasks": tasks[:_TASKS_SHOWN],
        "tasks_done": sum(task.done for task in tasks),
        "tasks_total": len(tasks),
    }
    return form_page(request, "changes/detail.html", context)


def _start_run(request: HttpRequest, project: Project, name: str, form: StartForm) -> HttpResponse:
    run = actions.start_run(
        project=project,
        change=name,
        actor=actor_of(request),
        base=form.cleaned_data["base"] or "HEAD",
        after=form.cleaned_data["after"],
        priority=form.cleaned_data["priority"],
        idempotency_key=f"page:{form.cleaned_data['key']}",
    )
    return redirect("runs:log", run.pk)
