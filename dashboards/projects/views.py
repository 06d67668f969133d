from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from dashboards.access import Role, actor_of, requires
from dashboards.form_pages import form_page, posted
from dashboards.htmx import is_htmx
from dashboards.projects.forms import PathForm
from dashboards.projects.issues import issue_context
from dashboards.projects.pages import project_page
from dashboards.projects.queries import change_rows, gate_setup_of, project_cards, recent_runs
from dashboards.refusals import refusals_on
from supervision.models import Project
from supervision.runs import actions
from supervision.runs.actions import lists
from supervision.workspace.code.exemplars import resolve_categories
from supervision.workspace.config.project_settings import declared_settings, load_settings
from supervision.workspace.forge.checkup import check_forge
from supervision.workspace.git.repository import open_project


@require_safe
def project_list(request: HttpRequest) -> HttpResponse:
    return render(request, "projects/list.html", {"cards": project_cards()})


@require_http_methods(["GET", "HEAD", "POST"])
@requires(Role.ADMIN)
def add_project(request: HttpRequest) -> HttpResponse:
    form = PathForm(posted(request))
    if form.is_valid():
        with refusals_on(form, "path"):
            project = actions.add_project(path=form.cleaned_data["path"], actor=actor_of(request))
            return redirect("projects:detail", project.pk)
    return form_page(request, "projects/add.html", {"form": form})


@project_page()
def project_detail(request: HttpRequest, project: Project) -> HttpResponse:
    rows = change_rows(project)
    can_start = {row.change.name for row in rows if row.can_start}
    never_run = [name for name in lists.never_run(project) if name in can_start] if rows else []
    context = {"project": project, "rows": rows, "never_run": never_run, "runs": recent_runs(project=project)}
    context |= issue_context(project)
    if is_htmx(request):
        return render(request, "projects/parts/work.html", context)
    return render(request, "projects/detail.html", context | {"gate_setup": gate_setup_of(project)})


@require_POST
@project_page(posting=Role.ADMIN)
def test_forge(request: HttpRequest, project: Project) -> HttpResponse:
    findings = check_forge(open_project(project.root), declared_settings(project.root).forge)
    if is_htmx(request):
        return render(request, "projects/parts/forge_findings.html", {"findings": findings})
    tell = {"ok": messages.success, "warning": messages.warning, "problem": messages.error}
    for finding in findings:
        tell[finding.verdict](request, f"{finding.subject}: {finding.text}")
    return redirect("projects:detail", project.pk)


@project_page()
def exemplars(request: HttpRequest, project: Project) -> HttpResponse:
    resolutions = resolve_categories(project.root, load_settings(project.root).exemplars)
    context = {
        "project": project,
        "resolved": [each for each in resolutions if each.exemplar or each.declared],
        "unresolved": [each for each in resolutions if not (each.exemplar or each.declared)],
    }
    return render(request, "projects/exemplars.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
@requires(Role.ADMIN)
def move_project(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_object_or_404(Project, pk=project_id)
    form = PathForm(posted(request), initial={"path": project.path})
    if form.is_valid():
        with refusals_on(form, "path"):
            actions.move_project(project=project, path=form.cleaned_data["path"], actor=actor_of(request))
            messages.success(request, f"{project.name} is now at {project.path}.")
            return redirect("projects:detail", project.pk)
        project.refresh_from_db()
    context = {"project": project, "form": form, "targets": actions.targets_of(project)}
    return form_page(request, "projects/location.html", context)


@require_POST
@requires(Role.ADMIN)
def remove_project(request: HttpRequest, project_id: int) -> HttpResponse:
    project = get_object_or_404(Project, pk=project_id)
    targets = actions.remove_project(project=project, actor=actor_of(request))
    messages.success(request, f"Removed {project.name}. Its repository and branches are as they were.")
    if targets:
        names = ", ".join(target.name for target in targets)
        messages.warning(request, f"Its notification targets went with it: {names}.")
    return redirect("projects:list")
