"""These routes do what `zqk new --each` and `zqk run --all` do."""

from dataclasses import asdict
from typing import Annotated, Any

from django.http import HttpRequest
from ninja import Field, Router, Schema, Status
from pydantic import Strict

from dashboards.access import actor_of
from dashboards.api import run_shapes
from dashboards.api.bodies import Body, MaybeText
from dashboards.api.lookups import project_of, readable_project
from supervision.engine.harness.presets import Preset
from supervision.engine.work_list import read_list
from supervision.runs import actions
from supervision.runs.actions import lists
from supervision.runs.config import registry_for

router = Router(tags=["changes"])


class NewList(Body):
    text: str = Field(description="The list, as plain text or Markdown.")
    agent: str | None = Field(None, description="By default zqk.toml or the global harness says.")
    preset: Annotated[Preset, Strict(False)] | None = Field(
        None, description="By default zqk.toml says, or it is overnight."
    )
    dry_run: bool = Field(False, description="Say how the list is read, and write nothing.")


class ListItem(Schema):
    line: int
    title: str
    notes: MaybeText
    heading: MaybeText
    change: MaybeText = Field(description="Its change's name. In a dry run, a new item has none.")
    is_new: bool
    remark: MaybeText


class LeftOutLine(Schema):
    line: int
    text: str
    why: str


class ReadList(Schema):
    items: list[ListItem]
    left_out: list[LeftOutLine]


class RunAll(Body):
    in_order: bool = Field(False, description="Start each from the one before, once that has passed.")
    dry_run: bool = Field(False, description="Give the changes and the ceilings, and start nothing.")


class StartedRuns(Schema):
    changes: list[str]
    ceilings: list[str] = Field(description="What the runs may spend, in sentences.")
    runs: list[run_shapes.RunDetail]


@router.post("/projects/{int:project_id}/lists", response={200: ReadList, 201: ReadList})
def create_changes(request: HttpRequest, project_id: int, body: NewList) -> Any:
    """Writes a change for each open item that has none. 201 if it wrote any. It starts no run."""
    project = project_of(project_id)
    found = read_list(body.text, "The list")
    if body.dry_run:
        listed = lists.preview_changes(project, found.items)
    else:
        listed = lists.create_changes(
            project=project, items=found.items, actor=actor_of(request), agent=body.agent, preset=body.preset
        )
    items = [
        asdict(each.item) | {"change": each.name, "is_new": each.is_new, "remark": each.remark}
        for each in listed
    ]
    has_written = not body.dry_run and any(each.is_new for each in listed)
    return Status(201 if has_written else 200, {"items": items, "left_out": found.left_out})


@router.post("/projects/{int:project_id}/run-all", response={200: StartedRuns, 201: StartedRuns})
def run_all(request: HttpRequest, project_id: int, body: RunAll) -> Any:
    """Queues every open change that has never run, except goals' tasks. 201 if it queued any."""
    project = readable_project(project_id)
    names = lists.never_run(project)
    plans = actions.plan_runs(project.root, names, registry_for(project)) if names else []
    ceilings = lists.ceilings_of(project, plans)
    runs = []
    if not body.dry_run:
        runs = actions.start_runs(
            project=project, plans=plans, actor=actor_of(request), in_order=body.in_order
        )
    return Status(201 if runs else 200, {"changes": names, "ceilings": ceilings, "runs": runs})
