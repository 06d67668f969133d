"""A route for each row of the table of actions. Each answers with the run as it then is."""

from collections.abc import Callable
from typing import Any

from django.http import HttpRequest
from ninja import Router, Status

from dashboards.access import actor_of
from dashboards.api.lookups import run_of
from dashboards.api.run_shapes import RunDetail
from supervision.runs.actions import RUN_ACTIONS, Act, RunAction

router = Router(tags=["run actions"])


def _view_for(act: Act, action: RunAction) -> Callable[..., Any]:
    """Builds a view whose body is the action's arguments. The body is optional if all of them are."""
    schema = action.arguments
    is_required = any(field.is_required() for field in schema.model_fields.values())
    default: Any = ... if is_required else schema()

    def view(request: HttpRequest, run_id: int, body: schema = default) -> Any:  # type: ignore[valid-type]
        action.perform(run_id=run_of(run_id).pk, actor=actor_of(request), arguments=body)
        run = run_of(run_id)
        is_still_to_land = act is Act.MERGE and not run.disposition
        return Status(202 if is_still_to_land else 200, run)

    return view


for act, action in RUN_ACTIONS.items():
    router.post(
        f"/runs/{{int:run_id}}/{action.route}",
        response={200: RunDetail, 202: RunDetail} if act is Act.MERGE else RunDetail,
        operation_id=act.value,
        url_name=act.value,
        summary=act.replace("_", " ").title(),
        description=action.function.__doc__ or "",
    )(_view_for(act, action))
