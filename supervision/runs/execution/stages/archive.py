"""The archive stage: the finished plan moves into openspec/changes/archive/. No agent is involved."""

from django.utils import timezone

from supervision.engine.stages import StageName
from supervision.models import Event, Stage
from supervision.runs import stages
from supervision.runs.events import add_event
from supervision.runs.execution import worktree
from supervision.runs.execution.context import RunContext
from supervision.runs.execution.stages.base import (
    only_human_tasks_left,
    pass_stage,
    pause_for_human_tasks,
    start_stage,
)
from supervision.workspace.changes.archive import archive_change


def run_archive(context: RunContext, stage: Stage) -> None:
    # Someone may have edited the worktree while the run was paused, and no commit goes by without the gates.
    if worktree.changed_code(context, context.run.tip, context.run.tree):
        with context.fenced() as run:
            verify = stages.stage_of(run, StageName.VERIFY)
            stages.queue_gates_only(run, verify, "The code has changed since the gates last ran.")
        return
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
    tip = worktree.commit(context, stage)
    with context.fenced() as run:
        pass_stage(context, run, stage, tip)
