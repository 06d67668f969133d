"""A route for each row of the table of actions. Each answers with the run as it then is."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest
from ninja import Router

from dashboards.access import actor_of
from dashboards.api.lookups import run_of
from dashboards.api.run_shapes import RunDetail
from supervision.runs.actions import RUN_ACTIONS, RunAction

router = Router(tags=["run actions"])


def _view_for(action: RunAction) -> Callable[..., Any]:
    """Builds a view whose body is the action's arguments. The body is optional if all of them are."""
    schema = action.arguments
    is_required = any(field.is_required() for field in schema.model_fields.values())
    default: Any = ... if is_required else schema()

    def view(request: HttpRequest, run_id: int, body: schema = default) -> Any:  # type: ignore[valid-type]
        action.perform(run_id=run_of(run_id).pk, actor=actor_of(request), arguments=body)
        return run_of(run_id)

    return view


for act, action in RUN_ACTIONS.items():
    router.post(
        f"/runs/{{int:run_id}}/{action.route}",
        response=RunDetail,
        operation_id=act.value,
        url_name=act.value,
        summary=act.replace("_", " ").title(),
        description=action.function.__doc__ or "",
    )(_view_for(action))
