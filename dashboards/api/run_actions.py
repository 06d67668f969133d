"""What a person can do to a run. Each answers with the run as it then is."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest
from ninja import Field, Router

from dashboards.access import actor_of
from dashboards.api.bodies import Body
from dashboards.api.lookups import run_of
from dashboards.api.run_shapes import RunDetail
from supervision.runs import actions
from supervision.runs.actions import Act

router = Router(tags=["run actions"])


class Nothing(Body):
    pass


class RunNote(Body):
    note: str = ""


class Retry(Body):
    agent: str | None = Field(None, description="Another agent for the stage.")
    note: str = Field("", description="For the agent's prompt.")


class PermissionAnswer(Body):
    request_id: int = Field(description="The `permission_request` that this answers.")
    granted: bool


class HumanTask(Body):
    task: str = Field(description="One of the run's `human_tasks`.")


_BODIES: dict[Act, type[Body]] = {
    Act.REJECT: RunNote,
    Act.SEND_COMMENTS: RunNote,
    Act.RETRY: Retry,
    Act.ANSWER_PERMISSION: PermissionAnswer,
    Act.TICK_TASK: HumanTask,
}


def _route(action: Callable[..., object], shape: type[Body]) -> Callable[..., Any]:
    is_optional = not any(field.is_required() for field in shape.model_fields.values())
    default: Any = shape() if is_optional else ...

    def route(request: HttpRequest, run_id: int, body: shape = default) -> Any:  # type: ignore[valid-type]
        action(run_id=run_of(run_id).pk, actor=actor_of(request), **dict(body))
        return run_of(run_id)

    return route


for act in Act:
    action = getattr(actions, f"{act}_run" if act in ("retry", "merge") else act)
    router.post(
        f"/runs/{{int:run_id}}/{act.replace('_', '-')}",
        response=RunDetail,
        operation_id=act.value,
        url_name=act.value,
        summary=act.replace("_", " ").title(),
        description=action.__doc__ or "",
    )(_route(action, _BODIES.get(act, Nothing)))
