"""Cleaning up after a run that has ended. Work that is not merged is never removed without being asked."""

import shutil
from contextlib import suppress

from supervision.engine.errors import Refused
from supervision.models import Run
from supervision.processes.environment import child_environment
from supervision.processes.guard import evict
from supervision.processes.locks import LockBusy, hold_lock
from supervision.runs import config
from supervision.runs.events import add_warning
from supervision.runs.issues.commits import tree_to_commit
from supervision.runs.issues.standing import pull_of
from supervision.runs.locking import locked
from supervision.workspace.commands.environment import folder_environment
from supervision.workspace.commands.sandbox import for_folder, project_sandbox
from supervision.workspace.commands.shell import Shell
from supervision.workspace.files.remove import remove_with_state
from supervision.workspace.git.objects import tree_of
from supervision.workspace.git.plans import without_ignored_plans
from supervision.workspace.git.repository import Repository
from supervision.workspace.git.upgrade import convert_linked_worktree
from supervision.workspace.git.worktree import Worktree


def clean_up_run(run_id: int) -> None:
    """This is safe to call twice, and beside a retry, which takes the same lock and remakes the worktree."""
    lock = config.worktree_lock(run_id)
    due = Run.objects.select_related("project").filter(pk=run_id, needs_tidying=True)
    if not due.exists():
        return
    evict(lock, only_if_paused=True)
    with suppress(LockBusy), hold_lock(lock, lock_wait=2):
        run = due.first()
        if run is None:
            return
        problems: list[str] = []
        try:
            _remove_files(run, problems)
        except (Refused, OSError) as error:
            problems.append(f"Could not clean up after the run: {error}")
        shutil.rmtree(config.scratch_folder(run_id), ignore_errors=True)
        with locked(run_id) as now:
            for problem in problems:
                add_warning(now, problem)
            if not now.is_live and not config.worktree_folder(run_id).exists():
                now.worktree = ""
            if (now.token, now.disposition) == (run.token, run.disposition):
                now.needs_tidying = False


def _remove_files(run: Run, problems: list[str]) -> None:
    pull = pull_of(run) if run.issue_id else None
    # Whoever ends a pull request on the forge can't see what a person has done here, so that stays.
    ended_on_forge = pull if pull and pull.has_ended else None
    is_discarded = run.disposition == Run.Disposition.DISCARDED and not ended_on_forge
    if is_discarded and not run.project.root.exists():
        remove_with_state(config.worktree_folder(run.pk))
        return
    branch = config.branch_of(run)
    worktree = config.worktree_of(run, branch)
    convert_linked_worktree(worktree)
    if worktree.exists():
        if not is_discarded and run.start_tree and _holds_uncommitted_work(run, worktree):
            return
        problems += _tear_down(run, worktree)
    worktree.remove()
    if ended_on_forge and _has_unpushed_hand_commits(run, branch.repository, ended_on_forge.head):
        problems.append(f"{run.branch} was kept, since it has commits by hand that were never pushed.")
        return
    # A branch that someone has added to since the merge holds work of its own.
    if is_discarded or (run.disposition and branch.repository.tip(run.branch) in (run.tip, None)):
        branch.delete()


def _has_unpushed_hand_commits(run: Run, repository: Repository, pushed: str) -> bool:
    return any(not pushed or not repository.is_ancestor(each["commit"], pushed) for each in run.hand_commits)


def _holds_uncommitted_work(run: Run, worktree: Worktree) -> bool:
    """That includes the files for want of which the last attempt failed on the clean checkout."""
    if run.attempts.values_list("left_out", flat=True).last():
        return True
    git = worktree.repository.git
    tree = worktree.snapshot()
    if tree in (tree_of(git, worktree.head), run.start_tree):
        return False
    if tree != run.tree:
        return True
    if run.issue_id:
        if run.disposition:
            return False  # It ended in the middle of a round, whose work is no longer wanted.
        tree = tree_to_commit(run, worktree.repository, worktree.head)
    # An ignored plan is never committed. The run's own tree has it, and that is kept.
    return without_ignored_plans(git, tree, worktree.head) != tree_of(git, worktree.head)


def _tear_down(run: Run, worktree: Worktree) -> list[str]:
    settings = config.settings_of(run)
    if not settings.teardown:
        return []
    root = run.project.root
    env = child_environment(run_id=run.pk, repo=root)
    env = folder_environment(env, repo=root, folder=worktree.folder, setup=settings.setup)
    sandbox = for_folder(project_sandbox(worktree.repository, settings), worktree.folder)
    warning = Shell(
        worktree.folder, env, config.masker_for(run.project, settings), sandbox=sandbox
    ).tear_down(settings.teardown)
    return [warning] if warning else []
