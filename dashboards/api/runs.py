"""These routes start runs and read them."""

from typing import Any, Literal

from django.db.models import Prefetch, QuerySet
from django.http import HttpRequest
from ninja import Field, Router, Status
from ninja.pagination import paginate

from dashboards.access import actor_of
from dashboards.api import run_shapes as shapes
from dashboards.api.bodies import Body
from dashboards.api.errors import not_found
from dashboards.api.lookups import project_of, run_of
from dashboards.api.paging import CursorPagination, without_none
from supervision.models import Attempt, Decision, GateResult, MergeEntry, Run, RunDiff
from supervision.models.runs import RunState
from supervision.runs import actions
from supervision.runs.agent_work import prefetch_work
from supervision.runs.attention import NEEDS_PERSON, with_needs_person
from supervision.runs.branch import synced
from supervision.runs.merge_queue.entries import with_places

router = Router(tags=["runs"])


class NewRun(Body):
    project_id: int
    change: str
    base: str = Field("HEAD", description="The branch or commit to start from.")
    after_run_id: int | None = Field(None, description="Start from that run's branch, once it has passed.")
    priority: Literal["low", "medium", "high", "critical"] = "medium"


@router.get("/runs", response=list[shapes.Run])
@paginate(CursorPagination, key="-pk")
def list_runs(
    request: HttpRequest,
    project_id: int | None = None,
    change: str | None = None,
    state: RunState | None = None,
    needs_person: bool | None = None,
) -> Any:
    """Newest first."""
    runs = Run.objects.filter(**without_none(project__pk=project_id, change__name=change, state=state))
    if needs_person is not None:
        runs = runs.filter(NEEDS_PERSON if needs_person else ~NEEDS_PERSON)
    entries = Prefetch("merge_entries", with_places(MergeEntry.objects.select_related("queue")))
    runs = runs.select_related("change", "project").prefetch_related(entries, prefetch_work())
    return with_needs_person(runs).defer("harness", "settings")


@router.post("/runs", response={201: shapes.RunDetail})
def start_run(request: HttpRequest, body: NewRun) -> Any:
    """Queues a run. 409 where the change already has a live one."""
    run = actions.start_run(
        project=project_of(body.project_id),
        change=body.change,
        actor=actor_of(request),
        base=body.base,
        after=None if body.after_run_id is None else run_of(body.after_run_id),
        priority=Run.Priority[body.priority.upper()],
    )
    return Status(201, run)


@router.get("/runs/{int:run_id}", response=shapes.RunDetail)
def get_run(request: HttpRequest, run_id: int) -> Any:
    return synced(run_of(run_id))


@router.get("/runs/{int:run_id}/events", response=list[shapes.Event])
@paginate(CursorPagination, key="seq")
def list_events(request: HttpRequest, run_id: int, output: bool = True) -> Any:
    """The run's log, oldest first. To follow it, keep sending the last `next_cursor`."""
    events = run_of(run_id).events.all()
    return events if output else events.filter(is_output=False)


@router.get("/runs/{int:run_id}/attempts", response=list[shapes.Attempt])
@paginate(CursorPagination, key="pk")
def list_attempts(request: HttpRequest, run_id: int) -> Any:
    return _attempts_of(run_id).defer("prompt", "diff", "last_words")


@router.get("/runs/{int:run_id}/attempts/{int:attempt_id}", response=shapes.AttemptDetail)
def get_attempt(request: HttpRequest, run_id: int, attempt_id: int) -> Any:
    if attempt := _attempts_of(run_id).filter(pk=attempt_id).first():
        return attempt
    raise not_found(
        f"Run {run_id} has no attempt {attempt_id}. GET /api/v1/runs/{run_id}/attempts lists them."
    )


@router.get("/runs/{int:run_id}/diff", response=shapes.Diff)
def get_diff(request: HttpRequest, run_id: int) -> Any:
    return RunDiff.objects.filter(run=synced(run_of(run_id))).first() or {"patch": ""}


@router.get("/decisions", response=list[shapes.Decision])
@paginate(CursorPagination, key="-pk")
def list_decisions(request: HttpRequest, run_id: int | None = None, project_id: int | None = None) -> Any:
    """What the supervisor did about each failure, and why. Newest first."""
    filters = without_none(run__pk=run_id, run__project__pk=project_id)
    return Decision.objects.filter(**filters).select_related("stage")


def _attempts_of(run_id: int) -> QuerySet[Attempt]:
    results = Prefetch("gate_results", GateResult.objects.defer("compressed_log", "log_tail"))
    return run_of(run_id).attempts.select_related("stage").prefetch_related(results)
