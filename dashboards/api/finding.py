"""The things that addresses name."""

from dashboards.api.errors import not_found
from supervision.engine.text import one_line
from supervision.models import Project, Run
from supervision.workspace.changes import change_names
from supervision.workspace.repository import open_repository


def project_of(project_id: int) -> Project:
    if project := Project.objects.filter(pk=project_id).first():
        return project
    raise not_found(f"There is no project {project_id}. GET /api/v1/projects lists them.")


def checkout_of(project_id: int) -> Project:
    """A project whose files are to be read. Refused where its repository has gone."""
    project = project_of(project_id)
    open_repository(project.root)
    return project


def checkout_with(project_id: int, change: str) -> Project:
    project = checkout_of(project_id)
    if change not in change_names(project.root):
        raise not_found(
            f'{project.name} has no change "{one_line(change)}". '
            f"GET /api/v1/projects/{project_id}/changes lists them."
        )
    return project


def run_of(run_id: int) -> Run:
    if run := Run.objects.select_related("change").filter(pk=run_id).first():
        return run
    raise not_found(f"There is no run {run_id}. GET /api/v1/runs lists them.")
