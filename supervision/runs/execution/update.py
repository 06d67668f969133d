"""Updating a run from its target branch."""

from supervision.engine.text import printable
from supervision.models import Attempt, Event
from supervision.runs.events import add_event
from supervision.runs.execution import worktree
from supervision.runs.execution.context import RunContext
from supervision.workspace.files.paths import listed
from supervision.workspace.git.update_from_base import unresolved, update_from_base


def merge_target(context: RunContext) -> None:
    with context.locked_worktree() as files:
        update = update_from_base(files, context.run.base_branch)
    outcome = f"It conflicts in {listed(update.conflicts)}." if update.conflicts else "Nothing conflicts."
    merged = f"Merged {context.run.base_branch} ({update.base[:10]}) into the worktree. {outcome}"
    base = context.run.base_commit if update.up_to_date else update.base
    with worktree.record_tree(context, update.tree, base) as run:
        add_event(run, Event.Kind.PROGRESS, "The run is up to date." if update.up_to_date else merged)


def unresolved_conflicts(context: RunContext) -> list[str]:
    if not context.run.attempts.filter(purpose=Attempt.Purpose.UPDATE).exists():
        return []
    with context.locked_worktree() as files:
        return [printable(path) for path in unresolved(files)]
