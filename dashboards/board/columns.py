"""Which runs the board shows where. No query reads more runs than a column holds."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db.models import Count, Q, QuerySet, Sum
from django.utils import timezone

from dashboards.runs.status import SUPERSEDED, RunStatus, statuses_of
from supervision.models import Attempt, Run

State = Run.State

_UNRESOLVED_FAILURE = Q(state=State.FAILED, disposition="") & ~Q(SUPERSEDED)


@dataclass(frozen=True)
class Column:
    key: str
    title: str
    tone: str
    when_empty: str
    size: int
    # Each part is read in the order of the state index, and shown after the one before.
    parts: tuple[Q, ...]


COLUMNS = (
    Column(
        "needs-you",
        "Needs you",
        "warn",
        "Nothing needs you.",
        24,
        (Q(state__in=[State.RUNNING, State.PAUSED]) & ~Q(need=""), _UNRESOLVED_FAILURE),
    ),
    Column("running", "Running", "busy", "No agent is at work.", 60, (Q(state=State.RUNNING, need=""),)),
    Column(
        "waiting", "Waiting", "wait", "Nothing is waiting.", 30, (Q(state__in=[State.WAITING, State.QUEUED]),)
    ),
    Column(
        "done",
        "Done",
        "good",
        "No run has ended yet.",
        24,
        (Q(state__in=[State.COMPLETED, State.FAILED, State.CANCELLED]) & ~_UNRESOLVED_FAILURE,),
    ),
)


@dataclass(frozen=True)
class Filled:
    column: Column
    cards: list[RunStatus]
    has_more: bool

    @property
    def count(self) -> str:
        return f"{len(self.cards)}{'+' if self.has_more else ''}"


def fill(columns: list[Column], runs: QuerySet[Run], page: int = 1) -> list[Filled]:
    ids = [_ids(column, runs, page) for column in columns]
    wanted = [pk for column, found in zip(columns, ids, strict=True) for pk in found[: column.size]]
    shown = Run.objects.filter(pk__in=wanted).select_related("project", "change").defer("settings")
    cards = {card.run.pk: card for card in statuses_of(list(shown))}
    # A run that moved between two of these queries is shown once, where it was first seen.
    return [
        Filled(
            column, [cards.pop(pk) for pk in found[: column.size] if pk in cards], len(found) > column.size
        )
        for column, found in zip(columns, ids, strict=True)
    ]


def _ids(column: Column, runs: QuerySet[Run], page: int) -> list[int]:
    end = page * column.size + 1
    newest = runs.order_by("-state_since").values_list("pk", flat=True)
    found = [pk for part in column.parts for pk in newest.filter(part)[:end]]
    return found[(page - 1) * column.size : end]


def last_day(project_id: int | None) -> dict[str, Any]:
    # Not in the WHERE clause, where it would have the database start from all the project's runs.
    ours = Q(run__project_id=project_id) if project_id else Q()
    return Attempt.objects.filter(started_at__gte=timezone.now() - timedelta(days=1)).aggregate(
        runs=Count("run_id", distinct=True, filter=ours),
        cost=Sum("cost_usd", filter=ours),
        unreported=Count("run_id", distinct=True, filter=ours & Q(run__has_unknown_cost=True)),
        rescued=Count("run_id", distinct=True, filter=ours & Q(run__rescued=True)),
    )
