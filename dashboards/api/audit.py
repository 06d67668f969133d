from datetime import datetime
from typing import Any

from django.http import HttpRequest
from ninja import Field, Router, Schema
from ninja.pagination import paginate

from dashboards.api.bodies import MaybeText
from dashboards.api.lookups import project_of
from dashboards.api.paging import CursorPagination, without_none
from supervision import models
from supervision.runs import audit_trail

router = Router(tags=["audit"])


class AuditEntry(Schema):
    seq: int = Field(description="From 1, with no gaps. It is also a cursor.")
    at: datetime
    actor: str
    kind: str
    reason: str
    project_path: MaybeText
    change: MaybeText
    run_id: int | None
    stage: MaybeText
    data: dict[str, Any]
    previous_hash: MaybeText
    hash: str

    @staticmethod
    def resolve_data(entry: models.AuditEntry) -> dict[str, Any]:
        return audit_trail.data_of(entry)


class Verification(Schema):
    entries: int = Field(description="How many were found whole.")
    head: MaybeText = Field(description="The hash of the last of them.")
    problem: MaybeText = Field(description="Null where the trail is whole.")


@router.get("/audit", response=list[AuditEntry])
@paginate(CursorPagination, key="seq")
def list_audit_entries(
    request: HttpRequest,
    project_id: int | None = None,
    change: str | None = None,
    run_id: int | None = None,
    actor: str | None = None,
    kind: str | None = None,
    q: str = "",
) -> Any:
    """Oldest first. To follow the trail, keep sending the last `next_cursor`. `q` is words to find."""
    path = None if project_id is None else project_of(project_id).path
    filters = without_none(project_path=path, change=change, run_id=run_id, actor=actor, kind=kind)
    return audit_trail.search(models.AuditEntry.objects.filter(**filters), q)


@router.get("/audit/verification", response=Verification)
def verify_audit_trail(request: HttpRequest) -> Any:
    """Walks the whole hash chain."""
    return audit_trail.verify()
