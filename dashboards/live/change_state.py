"""A small reading of the database for each thing that pages follow. When it differs, there is news."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from django.db.models import OuterRef, Subquery

from supervision.models import Event, Run
from supervision.models.runs import LIVE_STATES
from supervision.runs.audit_trail import last_seq

_SHOWN = ("pk", "token", "state", "need", "order", "stage", "attempt_number", "cost_usd", "disposition")


@dataclass(frozen=True)
class Marks:
    audit: int = 0
    board: int = 0
    last_lines: dict[int, str] = field(default_factory=dict)  # of the runs that are running
    stories: dict[int, int] = field(default_factory=dict)  # by run: all that its page shows but output
    last_seqs: dict[int, int] = field(default_factory=dict)

    def news(self, run_id: int | None) -> dict[str, Any]:
        """By topic."""
        story = self.stories.get(run_id) if run_id else None
        return {"audit": self.audit, "board": self.board, "lines": self.last_lines, "run": story}


def read_marks(followed_runs: Collection[int]) -> Marks:
    audit = last_seq()
    live = list(Run.objects.filter(state__in=LIVE_STATES).values_list("last_line", *_SHOWN))
    story = Event.objects.filter(run=OuterRef("pk"), is_output=False).order_by("-seq").values("seq")[:1]
    followed = list(
        Run.objects.filter(pk__in=followed_runs).values_list("last_seq", *_SHOWN, Subquery(story))
    )
    return Marks(
        audit=audit,
        board=hash((audit, frozenset(row[1:] for row in live))),
        last_lines={pk: line for line, pk, _, state, *_ in live if state == Run.State.RUNNING},
        stories={row[1]: hash(row[1:]) for row in followed},
        last_seqs={row[1]: row[0] for row in followed},
    )
