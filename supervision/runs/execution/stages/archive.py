"""The archive stage: the finished plan moves into openspec/changes/archive/. No agent is involved."""

from django.utils import timezone

from supervision.models import Event, Stage
from supervision.runs.events import add_event
from supervision.runs.execution import proof, worktree
from supervision.runs.execution.context import RunContext
from supervision.runs.execution.stages.base import (
    only_human_tasks_left,
    pass_stage,
    pause_for_human_tasks,
    start_stage,
)
from supervision.workspace.changes.archive import archive_change


def run_archive(context: RunContext, stage: Stage) -> None:
    if tasks := only_human_tasks_left(context):
        with context.fenced() as run:
            pause_for_human_tasks(run, stage, tasks)
        return

    start_stage(context, stage)
    with context.locked_worktree() as files:
        archived = archive_change(context.shell(), context.run.change.name, timezone.localdate())
        tree = files.snapshot()
    with worktree.record_tree(context, tree) as run:
        add_event(run, Event.Kind.PROGRESS, archived.message)
    proof.stands(context)  # This carries the pass and the proof over to the archived plan.
    tip = worktree.commit_stage(context, stage)
    with context.fenced() as run:
        pass_stage(context, run, stage, tip)
