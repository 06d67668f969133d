from datetime import datetime
from pathlib import Path
from typing import Any

from django.http import HttpRequest
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate
from pydantic import field_validator

from dashboards.access import actor_of
from dashboards.api.auth import ADMIN_ONLY
from dashboards.api.bodies import Body
from dashboards.api.lookups import project_of
from dashboards.api.paging import CursorPagination
from supervision import models
from supervision.runs import actions

router = Router(tags=["projects"])


class Project(Schema):
    id: int
    name: str
    path: str
    is_demo: bool
    created_at: datetime


class ProjectPath(Body):
    path: str = Field(description="A git repository on the server, as an absolute path.")

    @field_validator("path")
    @classmethod
    def _is_absolute(cls, path: str) -> str:
        if not (Path(path).is_absolute() or path.startswith("~")):
            raise ValueError("write the whole path, such as /srv/shop")
        return path


@router.get("/projects", response=list[Project])
@paginate(CursorPagination, key="pk")
def list_projects(request: HttpRequest) -> Any:
    return models.Project.objects.all()


@router.post("/projects", response={201: Project}, auth=ADMIN_ONLY)
def add_project(request: HttpRequest, body: ProjectPath) -> Any:
    """Admins only. A repository that is a project already is returned as it is."""
    return Status(201, actions.add_project(path=body.path, actor=actor_of(request)))


@router.get("/projects/{int:project_id}", response=Project)
def get_project(request: HttpRequest, project_id: int) -> Any:
    return project_of(project_id)


@router.patch("/projects/{int:project_id}", response=Project, auth=ADMIN_ONLY)
def move_project(request: HttpRequest, project_id: int, body: ProjectPath) -> Any:
    """Admins only. Follows a repository that was moved."""
    project = project_of(project_id)
    actions.move_project(project=project, path=body.path, actor=actor_of(request))
    return project


@router.delete("/projects/{int:project_id}", response={204: None}, auth=ADMIN_ONLY)
def remove_project(request: HttpRequest, project_id: int) -> Any:
    """Admins only. Forgets its runs. The repository, its branches and the audit trail stay."""
    actions.remove_project(project=project_of(project_id), actor=actor_of(request))
    return Status(204, None)
