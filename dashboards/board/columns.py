"""The board sorts runs into five columns. No query reads more runs than a column holds.

A run that is in a merge queue is shown there, and has a card only while it needs a person.
"""

from dataclasses import dataclass
from operator import itemgetter

from django.db.models import Q, QuerySet

from dashboards.runs.status import RunStatus, statuses_of
from supervision.models import Run
from supervision.models.merges import OPEN_STATES
from supervision.runs.agent_work import prefetch_work
from supervision.runs.attention import ASKS, AWAITS_REVIEW, FAILURE_IS_OPEN, MERGE_IS_HELD_UP

State = Run.State

_NOT_QUEUED = ~Q(merge_state__in=OPEN_STATES)
# Over several states at once, the database would search and sort all of history.
_DONE = (
    Q(state=State.COMPLETED) & ~Q(disposition="") & _NOT_QUEUED,
    Q(state=State.FAILED) & ~FAILURE_IS_OPEN & _NOT_QUEUED,
    Q(state=State.CANCELLED) & _NOT_QUEUED,
)
_WORKING = Q(state=State.RUNNING, need="")


@dataclass(frozen=True)
class Column:
    key: str
    title: str
    tone: str
    when_empty: str
    size: int
    # Each condition's runs are read in the order of the state index.
    conditions: tuple[Q, ...]
    is_mixed: bool = False  # Otherwise a condition's runs come after those of the one before.


COLUMNS = (
    Column(
        "needs-you",
        "Needs you",
        "warn",
        "Nothing needs you.",
        24,
        (ASKS, MERGE_IS_HELD_UP, FAILURE_IS_OPEN),
    ),
    Column("running", "Running", "busy", "No agent is at work.", 60, (_WORKING & Q(waits_for_gates=False),)),
    Column(
        "waiting",
        "Waiting",
        "wait",
        "Nothing is waiting.",
        30,
        (_WORKING & Q(waits_for_gates=True), Q(state__in=[State.WAITING, State.QUEUED])),
    ),
    Column("review", "To review", "accent", "No work awaits review.", 24, (AWAITS_REVIEW,)),
    Column("done", "Done", "good", "No run is merged or closed yet.", 24, _DONE, is_mixed=True),
)


@dataclass(frozen=True)
class ColumnCards:
    column: Column
    cards: list[RunStatus]
    has_more: bool

    @property
    def count(self) -> str:
        return f"{len(self.cards)}{'+' if self.has_more else ''}"


def load_columns(columns: list[Column], runs: QuerySet[Run], page: int = 1) -> list[ColumnCards]:
    ids_by_column = {column.key: _run_ids(column, runs, page) for column in columns}
    shown_ids = [pk for column in columns for pk in ids_by_column[column.key][: column.size]]
    shown = Run.objects.filter(pk__in=shown_ids).select_related("project", "change").defer("settings")
    statuses = {
        status.run.pk: status for status in statuses_of(list(shown.prefetch_related(prefetch_work())))
    }
    loaded = []
    for column in columns:
        ids = ids_by_column[column.key]
        # A run that moved between two of these queries is shown once, where it was first seen.
        cards = [statuses.pop(pk) for pk in ids[: column.size] if pk in statuses]
        loaded.append(ColumnCards(column, cards, has_more=len(ids) > column.size))
    return loaded


def _run_ids(column: Column, runs: QuerySet[Run], page: int) -> list[int]:
    """Returns the ids of a page of the column, and one more if there is a next page."""
    end = page * column.size + 1
    newest = runs.order_by("-state_since").values_list("state_since", "pk")
    found = [row for condition in column.conditions for row in newest.filter(condition)[:end]]
    if column.is_mixed:
        found.sort(key=itemgetter(0), reverse=True)
    return [pk for _, pk in found[(page - 1) * column.size : end]]
