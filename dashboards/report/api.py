"""These routes give the report, and merge what it finds proven."""

from typing import Any

from django.http import HttpRequest
from ninja import Field, Router, Schema, Status
from pydantic import PositiveInt

from dashboards.access import actor_of
from dashboards.api.bodies import Body
from dashboards.api.lookups import project_of
from dashboards.report import shapes
from supervision.report import merge_proven as merging
from supervision.report.load import DEFAULT_SINCE, load_report, parse_since

router = Router(tags=["report"])


class ProvenRuns(Body):
    project_id: int | None = None
    run_ids: list[int] | None = Field(default=None, description="Only these, such as the report's `proven`.")


class QueuedRuns(Schema):
    runs: list[int] = Field(description="Those that were queued, in order.")
    refused: dict[int, str] = Field(description="By run, why it was not.")


_ALL = ProvenRuns()


@router.get("/report", response=shapes.Report)
def get_report(
    request: HttpRequest, since: str = DEFAULT_SINCE, project_id: int | None = None, page: PositiveInt = 1
) -> Any:
    """The runs that ended within `since`, such as 12h, and every run that is unfinished or awaits review."""
    return load_report(parse_since(since), _existing(project_id), page)


@router.post("/report/merge-proven", response={202: QueuedRuns})
def merge_proven(request: HttpRequest, body: ProvenRuns = _ALL) -> Any:
    """Queues each run that awaits review, is proven, and has no concern."""
    project_id = _existing(body.project_id)
    return Status(
        202, merging.merge_proven(actor=actor_of(request), project_id=project_id, only=body.run_ids)
    )


def _existing(project_id: int | None) -> int | None:
    return None if project_id is None else project_of(project_id).pk
