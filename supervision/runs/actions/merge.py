"""What becomes of a run's branch: merged, here or elsewhere, or discarded."""

from supervision.engine.errors import Refused
from supervision.models import Project, Run
from supervision.runs import states
from supervision.runs.actions.availability import Act, locked_for_action, require
from supervision.runs.audit import SUPERVISOR
from supervision.runs.branch import sync_with_branch
from supervision.runs.config import branch_of, settings_of
from supervision.runs.locking import locked
from supervision.workspace.git import merge
from supervision.workspace.git.repository import Repository, open_repository


def merge_run(*, run_id: int, actor: str) -> Run:
    """Merges the run into the branch that it started from, unless that would overwrite someone's work."""
    with locked(run_id) as run:
        require(run, Act.MERGE)
    run = sync_with_branch(run_id)
    branch = branch_of(run)
    into = _target_branch(run, branch.repository)
    # Git runs outside a transaction, because with SQLite one would hold up every other run.
    commit = merge.merge(
        branch,
        into,
        f"Merge {run.branch}: {run.change.title or run.change.name}",
        base=run.base_commit,
        start_tree=run.start_tree,
    )
    with locked_for_action(run_id, Act.MERGE) as run:
        reason = f"{actor} merged {run.branch} into {into}, at {commit[:10]}."
        states.dispose(run, Run.Disposition.MERGED, reason, actor)
    return run


def discard(*, run_id: int, actor: str) -> Run:
    """Discards the run's work. Its worktree and its branch are removed, and its record stays."""
    with locked_for_action(run_id, Act.DISCARD) as run:
        if run.is_live:
            states.cancel(run, actor)
        was_at = f" Its last commit was {run.tip}." if run.tip else ""
        states.dispose(run, Run.Disposition.DISCARDED, f"{actor} discarded {run.branch}.{was_at}", actor)
    return run


def notice_merges(project: Project) -> list[Run]:
    """Marks the completed runs whose work was merged outside ZQK, by a squash too, and returns them."""
    unmerged = project.runs.filter(state=Run.State.COMPLETED, disposition="").exclude(tip="")
    candidates = list(unmerged.only("project_id", "tip", "base_commit", "base_branch", "settings"))
    if not candidates:
        return []
    repository = open_repository(project.root)
    return [run for candidate in candidates if (run := _mark_if_merged(candidate, repository))]


def _mark_if_merged(candidate: Run, repository: Repository) -> Run | None:
    try:
        into = _target_branch(candidate, repository)
    except Refused:
        return None
    if not merge.is_merged(repository, candidate.tip, into, base=candidate.base_commit):
        return None
    with locked(candidate.pk) as run:
        if (run.state, run.disposition, run.tip) != (Run.State.COMPLETED, "", candidate.tip):
            return None
        states.dispose(run, Run.Disposition.MERGED, f"{run.branch} was merged into {into}.", SUPERVISOR)
    return run


def _target_branch(run: Run, repository: Repository) -> str:
    if run.base_branch and repository.tip(run.base_branch):
        return run.base_branch
    return repository.main_branch(settings_of(run).main_branch)
