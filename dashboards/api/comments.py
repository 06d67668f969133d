"""These routes keep comments on lines of a run's diff. The send-comments action takes them to the agent."""

from datetime import datetime
from typing import Any

from django.http import HttpRequest
from ninja import Field, Router, Schema, Status
from ninja.pagination import paginate

from dashboards.access import actor_of
from dashboards.api.bodies import Body
from dashboards.api.lookups import run_of
from dashboards.api.paging import CursorPagination
from supervision import models
from supervision.runs import actions

router = Router(tags=["comments"])


class NewComment(Body):
    file: str
    line: int
    remark: str
    code: str = Field("", description="The line's text, for the agent's prompt.")
    on_removed_line: bool = Field(False, description="Then `line` counts in the old file.")


class Comment(Schema):
    id: int
    author: str
    file: str
    line: int
    on_removed_line: bool
    remark: str
    sent_with_attempt_id: int | None
    created_at: datetime

    @staticmethod
    def resolve_sent_with_attempt_id(comment: models.Comment) -> int | None:
        return comment.sent_with_id


@router.get("/runs/{int:run_id}/comments", response=list[Comment])
@paginate(CursorPagination, key="pk")
def list_comments(request: HttpRequest, run_id: int) -> Any:
    return run_of(run_id).comments.all()


@router.post("/runs/{int:run_id}/comments", response={201: Comment})
def add_comment(request: HttpRequest, run_id: int, body: NewComment) -> Any:
    """It is kept until send-comments."""
    return Status(201, actions.add_comment(run_id=run_of(run_id).pk, actor=actor_of(request), **dict(body)))


@router.delete("/runs/{int:run_id}/comments/{int:comment_id}", response={204: None})
def delete_comment(request: HttpRequest, run_id: int, comment_id: int) -> Any:
    actions.delete_comment(run_id=run_of(run_id).pk, comment_id=comment_id, actor=actor_of(request))
    return Status(204, None)
