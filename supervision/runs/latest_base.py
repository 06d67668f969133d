"""Where proven runs land by themselves, a run that waited its turn starts from what has landed by then."""

from supervision.models import Event, Run
from supervision.runs.config import settings_of
from supervision.runs.events import add_event
from supervision.workspace.git.run_branch import RunBranch


def later_base(run: Run, branch: RunBranch) -> str | None:
    """Returns the target's tip, if the run has not begun and the tip holds all that it was to start from."""
    if run.issue_id:
        return None  # It starts from the forge's branch, whatever has landed here.
    if run.tree or not run.base_branch or settings_of(run).merge.auto != "proven" or branch.kept("base"):
        return None
    tip = branch.repository.tip(run.base_branch)
    if tip is None or tip == run.base_commit:
        return None
    # A squash leaves the earlier run's commit out of the target's history, though its work is there.
    follows_landed = run.after is not None and run.after.disposition == Run.Disposition.MERGED
    return tip if follows_landed or branch.repository.is_ancestor(run.base_commit, tip) else None


def start_from(run: Run, commit: str) -> None:
    """The caller holds the run."""
    run.base_commit = commit
    add_event(run, Event.Kind.PROGRESS, f"Starting from {commit[:10]}, where {run.base_branch} is now.")
