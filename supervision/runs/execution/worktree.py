"""A run's files: making its worktree, keeping what an attempt did, undoing leftovers, and committing."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from supervision.engine.errors import Refused
from supervision.engine.forge_text import defuse
from supervision.engine.text import printable
from supervision.models import Attempt, Run, RunDiff, Stage
from supervision.processes.guard import evict
from supervision.runs import branch, latest_base
from supervision.runs.events import add_warning
from supervision.runs.execution.context import RunContext
from supervision.runs.execution.forbidden_edits import EditRules, revert_forbidden_edits
from supervision.runs.execution.leaks import refuse_to_commit_leaks, undo_leaks
from supervision.runs.issues.commits import tree_to_commit
from supervision.workspace.changes.read import change_path, set_tasks
from supervision.workspace.commands.shell import SetupFailed
from supervision.workspace.files.paths import is_under, listed
from supervision.workspace.gates.missing import Missing
from supervision.workspace.gates.recipes import setup_recipe
from supervision.workspace.gates.siblings import missed_siblings
from supervision.workspace.git.diffs import diff
from supervision.workspace.git.plans import PLANS, code_id_of
from supervision.workspace.git.run_branch import BranchInUse
from supervision.workspace.git.upgrade import convert_linked_worktree


def open_worktree(context: RunContext) -> None:
    """Makes the worktree, or finds it as the last worker or a person left it."""
    if later := latest_base.later_base(context.run, context.branch):
        with context.fenced() as run:
            latest_base.start_from(run, later)
    run = context.run
    if run.worktree:
        context.lease.confirm()
        evict(context.lock)  # This ends the agent of a worker that was paused or cut off past its lease.
    with context.locked_worktree() as worktree:
        convert_linked_worktree(worktree)
        tree = worktree.create(
            run.base_commit,
            change_folder=change_path(run.change.name),
            tip=branch.last_seen_tip(run, context.branch),
            tree=run.tree or None,
        )
    with record_tree(context, run.restore_to or tree) as run:
        run.worktree = str(context.worktree.path)
        run.start_tree = run.start_tree or tree
    restore_pending_tree(context)


def adopt_commits_made_in_worktree(context: RunContext) -> None:
    """No agent or command has been there since HEAD was last put back, so these commits are a person's."""
    with context.locked_worktree() as worktree:
        worktree.include_forced_files()
        worktree.adopt_private_commits()
        tree = worktree.snapshot()
    if tree != context.run.tree:
        with record_tree(context, tree):
            pass


def follow_branch(context: RunContext) -> None:
    """Makes the commits that a person has put on the branch a part of the run's files and of its record."""
    with context.locked_worktree() as worktree:
        was_at = worktree.head
        overridden = worktree.follow_branch()
        tip = worktree.head
        is_known = tip == (context.run.tip or context.first_commit)
        if is_known and tip == was_at:
            return
        tree = worktree.snapshot()
    adoption = branch.read_adoption(context.run, context.branch, tip)
    with record_tree(context, tree, adoption.base) as run:
        branch.record_adoption(run, adoption)
        if overridden:
            kept = f"{context.branch.hidden}/trees/before-{tip[:10]}"
            add_warning(
                run,
                f"Uncommitted edits to {listed(overridden)} conflicted with commits on {run.branch}, which "
                f"were kept. `git diff {tip[:10]} {kept}` shows the edits.",
            )
    context.branch.keep("tip", tip)


def prepare(context: RunContext) -> None:
    """Does `copy` and `setup` where they are due, and writes down the tasks that a person has ticked."""
    refuse_to_commit_leaks(context)  # It is better said before an agent is paid.
    recipe = setup_recipe(context.worktree.repository, context.settings)
    done = context.worktree.setup_recipe()
    if done not in (recipe, ""):  # A worktree from 0.1.0 was set up with no note of how.
        _set_up(context, recipe, is_repeat=done is not None)
    if context.run.ticked_tasks:
        _write_ticks(context)


@dataclass(frozen=True)
class Saving:
    run: Run
    has_edited: bool  # Edits that were undone count too.
    leak: str  # It says which secrets the attempt wrote, if any.


@contextmanager
def saving_attempt(context: RunContext, attempt: Attempt, rules: EditRules) -> Iterator[Saving]:
    """Stores the attempt with its tree and diff, in one transaction with whatever the block writes."""
    with context.locked_worktree() as worktree:
        worktree.include_forced_files()
        as_left = worktree.snapshot()
        attempt.tree, warnings = revert_forbidden_edits(context, attempt, worktree, rules, as_left)
        if leak := undo_leaks(context, attempt, worktree):  # No ref may keep a tree with a secret.
            warnings.append(f"{attempt.agent} {leak}.")
        worktree.forget_private_commits()
        if attempt.tree != attempt.tree_before:
            context.branch.keep_tree(attempt.tree, f"{attempt.stage.name}-{attempt.number}")
            attempt.diff = _patch(context, attempt.tree_before, attempt.tree)
    with record_tree(context, attempt.tree) as run:
        yield Saving(run, as_left != attempt.tree_before, leak)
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
        worktree.forget_private_commits()
    with record_tree(context, tree) as run:
        run.restore_to = ""


def commit(context: RunContext, step: str) -> str:
    """Commits the run's tree, and returns the commit that its files are then based on. Raises BranchInUse."""
    run = context.run
    subject = f"{run.change.title or run.change.name}: {step}"
    with context.locked_worktree() as worktree:
        refuse_to_commit_leaks(context)
        tree = run.tree
        if run.issue_id:
            context.branch.keep_tree(tree, "work")
            tree = tree_to_commit(run, worktree.repository, worktree.head)
            subject = defuse(subject)
        return worktree.commit(tree, f"{subject}\n\nChange: {run.change.name}", base=run.base_commit)


def commit_stage(context: RunContext, stage: Stage) -> str:
    """While the user's checkout holds the branch back, the work waits for the run's last commit."""
    with suppress(BranchInUse):
        return commit(context, stage.name)
    return context.worktree.head


def changed_code(context: RunContext, before: str, after: str) -> list[str]:
    """Lists the paths outside openspec/ that differ between two trees."""
    if before == after:
        return []
    changes = context.worktree.changed_files(before, after)
    return [change.path for change in changes if not is_under(change.path, [PLANS])]


def code_id(context: RunContext, tree: str) -> str:
    return code_id_of(context.worktree.repository.git, tree).code


def _patch(context: RunContext, before: str, after: str) -> str:
    return context.masker.mask(diff(context.worktree.repository, before, after))


def setup_refusal(context: RunContext, failure: SetupFailed) -> Refused:
    fix = "Fix it, or `setup` in zqk.toml, then retry."
    if siblings := missed_siblings(context.worktree.repository, context.run.base_commit, failure.result.tail):
        fix = f"{Missing(siblings=siblings).advice(context.settings, None)} Then start the change again."
    return Refused(f"setup failed, so no attempt was spent: {failure.problem} {fix}")


def _set_up(context: RunContext, recipe: str, *, is_repeat: bool) -> None:
    settings = context.settings
    with context.locked_worktree() as worktree:
        worktree.copy(settings.copy)
    if not settings.setup:
        context.worktree.note_setup(recipe)
        return
    context.log(f"Setting the worktree up: {settings.setup}")
    with restoring_worktree(context):
        try:
            with context.logged_shell() as shell:
                if is_repeat and settings.teardown:
                    shell.tear_down(settings.teardown)
                shell.set_up(settings.setup)
        except SetupFailed as failure:
            raise setup_refusal(context, failure) from failure
        with context.locked_worktree() as worktree:
            worktree.finish_setup(context.run.tree, recipe)


def _write_ticks(context: RunContext) -> None:
    with context.locked_worktree() as worktree:
        tasks = context.change_files().tasks
        ticked = [task for task in tasks if printable(task.text) in context.run.ticked_tasks]
        set_tasks(context.folder, context.run.change.name, {task.line: True for task in ticked})
        tree = worktree.snapshot()
    with record_tree(context, tree) as run:
        run.ticked_tasks = []
