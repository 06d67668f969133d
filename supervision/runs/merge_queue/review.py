"""What to look at again in a run that came back from the queue."""

from supervision.engine.errors import Refused
from supervision.models import MergeEntry, Run
from supervision.runs.config import masker_for, settings_of
from supervision.workspace.git.diffs import diff
from supervision.workspace.git.plans import with_plans_of
from supervision.workspace.git.repository import open_project
from supervision.workspace.git.trees import changed_paths, entries_of, graft, merge_three_way


def reviewed_entry(run: Run) -> MergeEntry | None:
    """Returns the entry that a person last queued, if the run's work has changed since."""
    if run.merge_state != MergeEntry.State.TAKEN_OUT:
        return None
    entry = run.merge_entries.last()
    if entry is None or entry.tip == run.tip:
        return None
    return entry


def changes_since_queued(run: Run) -> str:
    """Returns the patch from the work that was queued to the work as it is, without what an update brought.

    The queued work is first put on today's base, so a resolved conflict shows as its markers going.
    """
    entry = run.merge_entries.last()
    if entry is None:
        raise Refused(f"Run {run.pk} was never queued to merge, so there is nothing to compare it with.")
    repository = open_project(run.project.root)
    git = repository.git
    queued = merge_three_way(git, base=entry.base, ours=run.base_commit, theirs=entry.tip)
    # Where git can't mark a conflict it keeps one side, and that may not be the side that was queued.
    unmarked = changed_paths(git, entry.base, entry.tip).intersection(queued.unmarked)
    tree = graft(git, queued.tree, entries_of(git, entry.tip, unmarked), unmarked)
    patch = diff(repository, with_plans_of(git, tree, run.tip), run.tip)
    return masker_for(run.project, settings_of(run)).mask(patch)
