"""What the pages say about a run's entry in a merge queue, and about the queues themselves."""

from dataclasses import dataclass
from itertools import groupby

from django.db.models import Q

from supervision.models import MergeEntry, MergeQueue, Run
from supervision.runs.attention import unmet_entries
from supervision.runs.merge_queue.entries import is_current, open_entries, with_places

State = MergeEntry.State
Problem = MergeEntry.Problem

# The label and the tone of each state that an entry can be shown in.
_BADGES = {
    State.QUEUED: ("queued to merge", "wait"),
    State.TESTING: ("being tested", "busy"),
    State.LANDING: ("landing", "busy"),
    State.WAITING: ("waiting to land", "warn"),
    State.TAKEN_OUT: ("taken out of the queue", "warn"),
}
_FIXED_BY_AN_UPDATE = (Problem.CONFLICT, Problem.RED_GATES)
_OVERRIDDEN_BY_ANYWAY = (Problem.RED_GATES, Problem.RED_TARGET)


@dataclass(frozen=True)
class MergeStatus:
    """This is a request to merge that is still to be met: it is in the queue, or the queue took it out."""

    run: Run
    entry: MergeEntry

    @property
    def target(self) -> str:
        return self.entry.queue.target

    @property
    def is_blocked(self) -> bool:
        """Says whether this very work was taken out, and nothing has been done about it since."""
        return self.entry.state == State.TAKEN_OUT and is_current(self.entry, self.run)

    @property
    def has_come_back(self) -> bool:
        """Says whether the run is complete again, with other work than was queued."""
        is_complete = self.run.state == Run.State.COMPLETED
        return self.entry.state == State.TAKEN_OUT and is_complete and not self.is_blocked

    @property
    def needs_update(self) -> bool:
        return self.is_blocked and self.entry.problem in _FIXED_BY_AN_UPDATE

    @property
    def needs_sides(self) -> bool:
        return self.is_blocked and self.entry.problem == Problem.UNMARKED_CONFLICT

    @property
    def may_merge_anyway(self) -> bool:
        return self.is_blocked and self.entry.problem in _OVERRIDDEN_BY_ANYWAY

    @property
    def label(self) -> str:
        return "back for review" if self.has_come_back else _BADGES[State(self.entry.state)][0]

    @property
    def tone(self) -> str:
        return _BADGES[State(self.entry.state)][1]

    @property
    def why(self) -> str:
        """The entry's reason, less the first sentence, which the label has said."""
        return self.entry.reason.partition(f"{self.target}. ")[2] or self.entry.reason


@dataclass(frozen=True)
class QueueView:
    queue: MergeQueue
    statuses: list[MergeStatus]


def merge_statuses(runs: list[Run]) -> dict[int, MergeStatus]:
    """Returns, by the run's id, the status of each run that has one. It makes one query."""
    by_id = {run.pk: run for run in runs}
    entries = with_places(unmet_entries().filter(run__in=by_id)).select_related("queue")
    return {entry.run_id: MergeStatus(by_id[entry.run_id], entry) for entry in entries}


def load_queues(condition: Q) -> list[QueueView]:
    """Returns each queue that has open entries among those that meet the condition. It makes one query."""
    entries = (
        with_places(open_entries().filter(condition))
        .select_related("queue__project", "run__change")
        .defer("run__harness", "run__settings")
        .order_by("queue_id", "pk")
    )
    return [
        QueueView(queue, [MergeStatus(entry.run, entry) for entry in of_queue])
        for queue, of_queue in groupby(entries, lambda entry: entry.queue)
    ]
