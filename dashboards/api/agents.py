from datetime import datetime
from typing import Any

from django.http import HttpRequest
from ninja import Field, Router, Schema
from ninja.pagination import paginate

from dashboards.api.bodies import MaybeText
from dashboards.api.paging import CursorPagination
from supervision.agents.registry import load_registry
from supervision.engine.profiles import AgentProfile
from supervision.models import AgentHealth

router = Router(tags=["agents"])


class AgentFailure(Schema):
    cause: str
    evidence: MaybeText
    fix: MaybeText
    failed_at: datetime


class Agent(Schema):
    id: str
    provider: str
    reports_cost: bool
    installed: bool | None = Field(description="As last checked; null where it never was.")
    version: MaybeText
    checked_at: datetime | None
    down_until: datetime | None = Field(description="Until then, runs don't start it.")
    last_success_at: datetime | None
    last_failure: AgentFailure | None


@router.get("/agents", response=list[Agent])
@paginate(CursorPagination, key="id")
def list_agents(request: HttpRequest) -> Any:
    """Every agent that a harness may name, and what is known of it. Nothing is started to find out."""
    known = AgentHealth.objects.in_bulk()
    return [_agent(each, known.get(each.id, AgentHealth())) for each in load_registry().profiles.values()]


def _agent(profile: AgentProfile, health: AgentHealth) -> Agent:
    probe = health.probe or {}
    return Agent(
        id=profile.id,
        provider=profile.provider,
        reports_cost=profile.reports_cost,
        installed=probe.get("installed"),
        version=probe.get("version"),
        checked_at=health.probed_at,
        down_until=health.back_at if health.is_down else None,
        last_success_at=health.succeeded_at,
        last_failure=AgentFailure.from_orm(health) if health.failed_at else None,
    )
