"""What may land next: entries go in the order queued, and a run never before the one that it began on."""

from django.utils import timezone

from supervision.models import MergeEntry, Run
from supervision.models.merges import OPEN_STATES
from supervision.runs.merge_queue.entries import open_entries, open_entry


def unlanded_before(run: Run) -> list[Run]:
    """Lists the runs that this one was started after, and whose work is still to land, oldest first."""
    found = []
    earlier = run.after
    while earlier is not None:
        if not earlier.disposition:
            found.append(earlier)
        earlier = earlier.after
    return found[::-1]


def next_entry(queue_id: int) -> MergeEntry | None:
    waiting = open_entries().filter(queue_id=queue_id).select_related("queue", "run__project", "run__change")
    for entry in waiting:
        # An earlier run that was taken out and queued again stands behind its followers.
        if not any(earlier.merge_state in OPEN_STATES for earlier in unlanded_before(entry.run)):
            return entry
    return None


def blocker_of(run: Run) -> MergeEntry | None:
    """Returns the entry that holds the run up, having just found the checkout in its way."""
    entry = open_entry(run)
    first = next_entry(entry.queue_id) if entry else None
    if first and first.state == MergeEntry.State.WAITING and first.due_at > timezone.now():
        return first
    return None


def landed_rival(run: Run) -> Run | None:
    """Returns another run of the same change that has landed on the same target since this one began."""
    merged = run.change.runs.filter(disposition=Run.Disposition.MERGED, base_branch=run.base_branch)
    return merged.filter(state_since__gt=run.created_at).exclude(pk=run.pk).first()
