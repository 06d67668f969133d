"""These routes read changes from the project's checkout, since its files are the truth."""

from typing import Annotated, Any

from django.http import HttpRequest
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate
from pydantic import Strict

from dashboards.access import actor_of
from dashboards.api.bodies import Body, MaybeText
from dashboards.api.lookups import no_such_change, project_of, readable_project
from dashboards.api.paging import CursorPagination
from dashboards.changes.lookups import find_change
from dashboards.projects.pages import NoSuchChange
from supervision.engine.harness.presets import Preset
from supervision.runs import actions
from supervision.workspace.changes import read

router = Router(tags=["changes"])


class NewChange(Body):
    title: str
    description: str = ""
    name: str | None = Field(None, description="By default it is made from the title.")
    agent: str | None = Field(None, description="By default zqk.toml or the global harness says.")
    preset: Annotated[Preset, Strict(False)] | None = Field(None, description="By default zqk.toml says.")


class Change(Schema):
    name: str
    title: str
    tasks_done: int
    tasks_total: int
    problem: MaybeText = Field(description="Why its files can't be read.")


class Task(Schema):
    text: str
    done: bool
    human_only: bool
    delegated_to: str | None


class ChangeDetail(Schema):
    name: str
    title: str
    proposal: MaybeText
    design: MaybeText
    tasks: list[Task]
    first_stage: str = Field(description="Where a run would begin.")


@router.get("/projects/{int:project_id}/changes", response=list[Change])
@paginate(CursorPagination, key="name")
def list_changes(request: HttpRequest, project_id: int) -> Any:
    return read.list_changes(readable_project(project_id).root)


@router.post("/projects/{int:project_id}/changes", response={201: ChangeDetail})
def create_change(request: HttpRequest, project_id: int, body: NewChange) -> Any:
    """Writes its files, as `zqk new` does. It starts no run."""
    change = actions.create_change(project=project_of(project_id), actor=actor_of(request), **dict(body))
    return Status(201, change)


@router.get("/projects/{int:project_id}/changes/{change}", response=ChangeDetail)
def get_change(request: HttpRequest, project_id: int, change: str) -> Any:
    """A change that has been merged or archived is still found."""
    try:
        return find_change(readable_project(project_id), change).files
    except NoSuchChange as refusal:
        raise no_such_change(project_of(project_id), change) from refusal
