"""A snapshot is a cheap reading of all that live pages follow. When two differ, there is news."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from django.db import connection
from django.db.models import OuterRef, Subquery

from supervision.models import Event, Run
from supervision.models.runs import LIVE_STATES
from supervision.runs.audit_trail import last_seq
from supervision.runs.merge_queue.entries import open_entries

_SHOWN_FIELDS = (
    "pk",
    "token",
    "state",
    "need",
    "order",
    "stage",
    "attempt_number",
    "cost_usd",
    "disposition",
    "waits_for_gates",
)


@dataclass(frozen=True)
class Snapshot:
    audit: int = 0
    board: int = 0
    last_lines: dict[int, str] = field(default_factory=dict)  # of the runs that are running
    run_versions: dict[int, int] = field(default_factory=dict)  # each a hash of the page, less its output
    last_seqs: dict[int, int] = field(default_factory=dict)

    @property
    def expects_lines(self) -> bool:
        """Says whether a run that someone follows is running."""
        return not self.last_seqs.keys().isdisjoint(self.last_lines)

    def by_topic(self, run_id: int | None) -> dict[str, Any]:
        run_version = self.run_versions.get(run_id) if run_id else None
        return {"audit": self.audit, "board": self.board, "lines": self.last_lines, "run": run_version}


def read_snapshot(followed_runs: Collection[int]) -> Snapshot:
    audit = last_seq()
    live = list(Run.objects.filter(state__in=LIVE_STATES).values_list("last_line", *_SHOWN_FIELDS))
    own_events = Event.objects.filter(run=OuterRef("pk"), is_output=False)
    last_own_seq = own_events.order_by("-seq").values("seq")[:1]
    followed = list(
        Run.objects.filter(pk__in=followed_runs).values_list(
            "last_seq", *_SHOWN_FIELDS, Subquery(last_own_seq)
        )
    )
    # A queued run's page shows the entries around it too, and they change with no event of its own.
    queued = tuple(open_entries().values_list("run_id", "state", "reason"))
    queued_runs = {run_id for run_id, *_ in queued}
    return Snapshot(
        audit=audit,
        board=hash((audit, queued, frozenset(row[1:] for row in live))),
        last_lines={pk: line for line, pk, _, state, *_ in live if state == Run.State.RUNNING},
        run_versions={row[1]: hash((row[1:], row[1] in queued_runs and queued)) for row in followed},
        last_seqs={row[1]: row[0] for row in followed},
    )


def read_last_seqs(followed_runs: Collection[int]) -> dict[int, int]:
    """The SQL is written out because it is asked a hundred times a second, and the ORM builds it slowly."""
    slots = ", ".join(["%s"] * len(followed_runs))
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT id, last_seq FROM {Run._meta.db_table} WHERE id IN ({slots})", [*followed_runs]
        )
        return dict(cursor.fetchall())
