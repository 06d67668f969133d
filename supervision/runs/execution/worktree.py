"""A run's files: making its worktree, keeping what an attempt did, undoing leftovers, and committing."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager

from supervision.engine.errors import Refused
from supervision.engine.text import printable
from supervision.models import Attempt, Run, RunDiff, Stage
from supervision.processes.guard import evict
from supervision.runs.events import add_warning
from supervision.runs.execution.context import RunContext
from supervision.runs.execution.forbidden_edits import EditRules, revert_forbidden_edits
from supervision.workspace.changes.read import change_path, set_tasks
from supervision.workspace.commands.shell import SetupFailed
from supervision.workspace.files.paths import is_under
from supervision.workspace.git.diffs import diff
from supervision.workspace.git.plans import PLANS


def open_worktree(context: RunContext) -> None:
    """Makes the worktree, or finds it as the last worker or a person left it."""
    run = context.run
    if run.worktree:
        context.lease.confirm()
        evict(context.lock)  # This ends the agent of a worker that was paused or cut off past its lease.
    with context.locked_worktree() as worktree:
        tree = worktree.create(
            run.base_commit,
            change_folder=change_path(run.change.name),
            copy=context.settings.copy,
            tree=run.tree or None,
        )
    with record_tree(context, run.restore_to or tree) as run:
        run.worktree = str(context.folder)
        run.start_tree = run.start_tree or tree
    restore_pending_tree(context)


def prepare(context: RunContext) -> None:
    """Runs `setup` where it is due, and writes down the tasks that a person has ticked."""
    if context.settings.setup and context.worktree.needs_setup():
        _set_up(context, context.settings.setup)
    if context.run.ticked_tasks:
        _write_ticks(context)


@contextmanager
def saving_attempt(context: RunContext, attempt: Attempt, rules: EditRules) -> Iterator[Run]:
    """Stores the attempt with its tree and diff, in one transaction with whatever the block writes."""
    with context.locked_worktree() as worktree:
        attempt.tree, warnings = revert_forbidden_edits(context, attempt, worktree, rules)
        if attempt.tree != attempt.tree_before:
            worktree.keep(attempt.tree, f"{attempt.stage.name}-{attempt.number}")
            attempt.diff = _patch(context, attempt.tree_before, attempt.tree)
    with record_tree(context, attempt.tree) as run:
        yield run
        for warning in warnings:
            add_warning(run, warning)
        attempt.save()


@contextmanager
def record_tree(context: RunContext, tree: str, base: str = "") -> Iterator[Run]:
    """Opens a fenced write that also records `tree`, with its diff from the base, as the run's work."""
    base = base or context.run.base_commit
    is_stored = RunDiff.objects.filter(run=context.run, tree=tree, base=base).exists()
    patch = None if is_stored else _patch(context, base, tree)
    with context.fenced() as run:
        run.base_commit = base
        run.tree = tree
        if patch is not None:
            RunDiff(run=run, base=base, tree=tree, patch=patch).save()
        yield run


@contextmanager
def restoring_worktree(context: RunContext) -> Iterator[None]:
    """Undoes what the block's commands leave behind. It is noted first, so that a crash is undone too."""
    with context.fenced() as run:
        run.restore_to = run.tree
    yield
    restore_pending_tree(context)


def restore_pending_tree(context: RunContext) -> None:
    tree = context.run.restore_to
    if not tree:
        return
    with context.locked_worktree() as worktree:
        worktree.restore(tree)
    with record_tree(context, tree) as run:
        run.restore_to = ""


def commit(context: RunContext, stage: Stage) -> str:
    """Commits the run's tree, and returns the branch's tip."""
    change = context.run.change
    subject = f"{change.title or change.name}: {stage.name}"
    message = f"{subject}\n\nThe {stage.name} stage of the change {change.name}."
    with context.locked_worktree() as worktree:
        return worktree.commit(context.run.tree, message) or worktree.settle_branch()


def changed_code(context: RunContext, before: str, after: str) -> list[str]:
    """Lists the paths outside openspec/ that differ between two trees."""
    if before == after:
        return []
    changes = context.worktree.changed_files(before, after)
    return [change.path for change in changes if not is_under(change.path, [PLANS])]


def code_id(context: RunContext, tree: str) -> str:
    entries = context.worktree.repository.git.names("ls-tree", "-z", tree)
    code = "\0".join(entry for entry in entries if entry.partition("\t")[2] != PLANS)
    return hashlib.sha256(code.encode(errors="replace")).hexdigest()


def _patch(context: RunContext, before: str, after: str) -> str:
    return context.masker.mask(diff(context.worktree.repository, before, after))


def _set_up(context: RunContext, command: str) -> None:
    context.log(f"Setting the worktree up: {command}")
    with restoring_worktree(context):
        try:
            with context.logged_shell() as shell:
                shell.set_up(command)
        except SetupFailed as failure:
            raise Refused(
                f"setup failed, so no attempt was spent: {failure.problem} "
                "Fix it, or `setup` in zqk.toml, then retry."
            ) from failure
        with context.locked_worktree() as worktree:
            worktree.finish_setup(context.run.tree)


def _write_ticks(context: RunContext) -> None:
    with context.locked_worktree() as worktree:
        tasks = context.change_files().tasks
        ticked = [task for task in tasks if printable(task.text) in context.run.ticked_tasks]
        set_tasks(context.folder, context.run.change.name, {task.line: True for task in ticked})
        tree = worktree.snapshot()
    with record_tree(context, tree) as run:
        run.ticked_tasks = []
