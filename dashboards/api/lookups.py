"""These lookups find the row that an address names, or answer 404."""

from typing import TypeVar

from django.db.models import Model, QuerySet

from dashboards.api.errors import ApiError, not_found
from supervision.engine.text import one_line
from supervision.models import Project, Run
from supervision.workspace.changes.read import change_names
from supervision.workspace.git.repository import open_repository

Row = TypeVar("Row", bound=Model)


def row_or_404(rows: QuerySet[Row], pk: int, noun: str, listing: str) -> Row:
    if row := rows.filter(pk=pk).first():
        return row
    raise not_found(f"There is no {noun} {pk}. GET /api/v1{listing} lists them.")


def project_of(project_id: int) -> Project:
    return row_or_404(Project.objects.all(), project_id, "project", "/projects")


def run_of(run_id: int) -> Run:
    return row_or_404(Run.objects.select_related("change", "project"), run_id, "run", "/runs")


def readable_project(project_id: int) -> Project:
    """Returns a project whose files are to be read, and refuses one whose repository has gone."""
    project = project_of(project_id)
    open_repository(project.root)
    return project


def project_with_change(project_id: int, change: str) -> Project:
    project = readable_project(project_id)
    if change not in change_names(project.root):
        raise no_such_change(project, change)
    return project


def no_such_change(project: Project, change: str) -> ApiError:
    return not_found(
        f'{project.name} has no change "{one_line(change)}". '
        f"GET /api/v1/projects/{project.pk}/changes lists them."
    )
