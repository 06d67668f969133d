from datetime import date, datetime
from pathlib import Path
from typing import Any

from django.http import HttpRequest
from django.utils import timezone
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
from supervision.runs.ledgers import ledger_of
from supervision.runs.reconfiguration import daily_budgets

router = Router(tags=["projects"])


class Project(Schema):
    id: int
    name: str
    path: str
    is_demo: bool
    created_at: datetime


class Spending(Schema):
    day: date
    daily_usd: float | None = Field(description="The ceiling; null where there is none.")
    spent_usd: float = Field(description="By runs and by goals' analysis. An unknown cost adds nothing.")
    cost_is_estimate: bool = Field(description="Some of spent_usd is not an agent's own figure.")
    notional_usd: float = Field(description="The part of spent_usd that a subscription covers.")
    analysis_usd: float = Field(description="The part of spent_usd that goals' analysis took.")
    reserved_usd: float = Field(description="What running attempts hold beyond what they have spent.")
    left_usd: float | None
    daily_tokens: int | None
    spent_tokens: int
    analysis_tokens: int
    reserved_tokens: int
    left_tokens: int | None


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


@router.get("/projects/{int:project_id}/spending", response=Spending)
def get_spending(request: HttpRequest, project_id: int) -> Any:
    """What the project has spent today, has reserved, and has left of its daily ceilings."""
    daily = daily_budgets([project_of(project_id)])[project_id]
    day = timezone.localdate()
    ledger = ledger_of(project_id, day)
    return {
        "day": day,
        "daily_usd": daily.daily_usd,
        "spent_usd": ledger.spent.cost_usd or 0,
        "cost_is_estimate": ledger.spent.is_estimate,
        "notional_usd": ledger.spent.notional_usd,
        "analysis_usd": ledger.analysis.cost_usd or 0,
        "reserved_usd": ledger.reserved.cost_usd,
        "left_usd": ledger.left_usd(daily),
        "daily_tokens": daily.daily_tokens,
        "spent_tokens": ledger.spent.tokens or 0,
        "analysis_tokens": ledger.analysis.tokens or 0,
        "reserved_tokens": ledger.reserved.tokens,
        "left_tokens": ledger.left_tokens(daily),
    }


@router.patch("/projects/{int:project_id}", response=Project, auth=ADMIN_ONLY)
def move_project(request: HttpRequest, project_id: int, body: ProjectPath) -> Any:
    """Admins only. Follows a repository that was moved."""
    project = project_of(project_id)
    actions.move_project(project=project, path=body.path, actor=actor_of(request))
    return project


@router.delete("/projects/{int:project_id}", response={204: None}, auth=ADMIN_ONLY)
def remove_project(request: HttpRequest, project_id: int) -> Any:
    """Admins only. Forgets its runs and notification targets. The repository and the audit trail stay."""
    actions.remove_project(project=project_of(project_id), actor=actor_of(request))
    return Status(204, None)
