from datetime import datetime
from typing import Any

from django.http import HttpRequest
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from dashboards.access import actor_of
from dashboards.api.bodies import Body, MaybeText
from dashboards.api.lookups import project_of, row_or_404
from dashboards.api.paging import CursorPagination, without_none
from supervision import models
from supervision.engine.goals.priority import Priority
from supervision.engine.text import one_line
from supervision.goals import actions, lessons
from supervision.goals.rows import declared_goals

router = Router(tags=["goals"])


class CorrectiveTask(Schema):
    id: int
    change: str
    state: str = Field(description="drafting, open, merged, done, discarded or withdrawn.")
    priority: str
    name: MaybeText
    root_cause: MaybeText
    role: MaybeText
    person: MaybeText
    written_by: MaybeText = Field(description="model or rule.")
    why_no_model: MaybeText
    raised_at: datetime
    ended_at: datetime | None
    value_before: float
    value_after: float | None

    @staticmethod
    def resolve_priority(task: models.CorrectiveTask) -> str:
        return Priority(task.priority).label


class Goal(Schema):
    id: int
    project_id: int
    name: str
    description: str = Field(validation_alias="spec.description")
    command: str | None = Field(validation_alias="spec.command")
    target: float = Field(validation_alias="spec.target")
    direction: str = Field(validation_alias="spec.direction")
    deadline: datetime | None = Field(validation_alias="spec.deadline")
    value: float | None = Field(description="The last one that could be read.")
    gap: float | None
    checked_at: datetime | None
    action: MaybeText = Field(description="created, open-task, cooldown, met, escalated or error.")
    reason: MaybeText
    open_task: CorrectiveTask | None


class Measurement(Schema):
    id: int
    at: datetime
    value: float | None
    error: MaybeText
    commit: MaybeText
    sent_by: MaybeText


class Lesson(Schema):
    id: int
    text: str
    author: str
    goal_id: int | None
    task_id: int | None
    created_at: datetime


class StartedTask(Schema):
    run_id: int


class Value(Body):
    value: float = Field(allow_inf_nan=False)


class Note(Body):
    text: str


@router.get("/goals", response=list[Goal])
@paginate(CursorPagination, key="pk")
def list_goals(request: HttpRequest, project_id: int | None = None, name: str | None = None) -> Any:
    return declared_goals().filter(**without_none(project_id=project_id, name=name and one_line(name)))


@router.get("/goals/{int:goal_id}", response=Goal)
def get_goal(request: HttpRequest, goal_id: int) -> Any:
    return _goal(goal_id)


@router.get("/goals/{int:goal_id}/values", response=list[Measurement])
@paginate(CursorPagination, key="-pk")
def list_values(request: HttpRequest, goal_id: int) -> Any:
    """Every measurement, newest first."""
    return _goal(goal_id).measurements.all()


@router.post("/goals/{int:goal_id}/values", response={201: Measurement})
def send_value(request: HttpRequest, goal_id: int, body: Value) -> Any:
    """For a goal with no command. A worker validates it within seconds."""
    return Status(201, actions.record_value(goal=_goal(goal_id), value=body.value, actor=actor_of(request)))


@router.post("/goals/{int:goal_id}/check", response={202: Goal})
def check_goal(request: HttpRequest, goal_id: int) -> Any:
    """A worker checks it within seconds."""
    actions.request_check(goal=_goal(goal_id), actor=actor_of(request))
    return Status(202, _goal(goal_id))


@router.post("/goals/{int:goal_id}/resume", response=Goal)
def resume_goal(request: HttpRequest, goal_id: int) -> Any:
    """Lets an escalated goal raise tasks again."""
    actions.resume(goal=_goal(goal_id), actor=actor_of(request))
    return _goal(goal_id)


@router.get("/goals/{int:goal_id}/tasks", response=list[CorrectiveTask])
@paginate(CursorPagination, key="-pk")
def list_corrective_tasks(request: HttpRequest, goal_id: int) -> Any:
    return _goal(goal_id).tasks.all()


@router.post("/corrective-tasks/{int:task_id}/start", response={201: StartedTask})
def start_corrective_task(request: HttpRequest, task_id: int) -> Any:
    return Status(201, {"run_id": actions.start_task(task=_task(task_id), actor=actor_of(request)).pk})


@router.post("/corrective-tasks/{int:task_id}/done", response=CorrectiveTask)
def mark_corrective_task_done(request: HttpRequest, task_id: int) -> Any:
    """For work that was done outside ZQK."""
    actions.mark_done(task=_task(task_id), actor=actor_of(request))
    return _task(task_id)


@router.post("/corrective-tasks/{int:task_id}/discard", response=CorrectiveTask)
def discard_corrective_task(request: HttpRequest, task_id: int) -> Any:
    actions.discard_task(task=_task(task_id), actor=actor_of(request))
    return _task(task_id)


@router.get("/projects/{int:project_id}/lessons", response=list[Lesson])
@paginate(CursorPagination, key="-pk")
def list_lessons(request: HttpRequest, project_id: int) -> Any:
    """Notes, and what corrective tasks did. Hypotheses are not listed."""
    return project_of(project_id).lessons.all()


@router.post("/projects/{int:project_id}/lessons", response={201: Lesson})
def add_lesson(request: HttpRequest, project_id: int, body: Note) -> Any:
    return Status(
        201, lessons.add_note(project=project_of(project_id), text=body.text, actor=actor_of(request))
    )


def _goal(goal_id: int) -> models.Goal:
    return row_or_404(declared_goals(), goal_id, "goal", "/goals")


def _task(task_id: int) -> models.CorrectiveTask:
    return row_or_404(models.CorrectiveTask.objects.all(), task_id, "corrective task", "/goals/{id}/tasks")
