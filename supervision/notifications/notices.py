"""Some kinds of audit entry become notices. Nothing in a run knows of notifications."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePath
from typing import Literal, NamedTuple

from django.db.models import QuerySet

from supervision.engine.text import one_line
from supervision.models import AuditEntry
from supervision.runs.audit_kinds import AuditKind
from supervision.runs.audit_trail import data_of

Tone = Literal["info", "success", "warning", "failure"]

_MAX_CHARACTERS = 600


class Topic(NamedTuple):
    label: str
    headline: str  # follows the name of the change or goal
    tone: Tone


TOPICS: dict[str, Topic] = {
    AuditKind.RUN_NEEDS_PERSON: Topic("A run needs a person", "needs you", "warning"),
    AuditKind.RUN_COMPLETED: Topic("A run completes", "completed", "success"),
    AuditKind.RUN_FAILED: Topic("A run fails", "failed", "failure"),
    AuditKind.RUN_OVER_BUDGET: Topic("A run hits a budget", "hit a budget", "failure"),
    AuditKind.RUN_CANCELLED: Topic("A run is cancelled", "was cancelled", "info"),
    AuditKind.GOAL_ESCALATED: Topic("A goal escalates", "was escalated", "warning"),
}


@dataclass(frozen=True)
class Notice:
    title: str
    text: str
    tone: Tone
    path: str  # of its page
    seq: int = 0
    at: datetime | None = None


def notifiable_entries(kinds: Iterable[str] = TOPICS) -> QuerySet[AuditEntry]:
    return AuditEntry.objects.filter(kind__in=list(kinds))


def latest_notices(count: int) -> list[Notice]:
    """Each kind has its own indexed query, since one for all would sort every run's entries."""
    entries = [entry for kind in TOPICS for entry in notifiable_entries([kind]).order_by("-seq")[:count]]
    return [notice_of(entry) for entry in sorted(entries, key=lambda entry: -entry.seq)[:count]]


def notice_of(entry: AuditEntry) -> Notice:
    topic = TOPICS[entry.kind]
    is_goal = entry.kind.startswith("goal-")
    subject = f"goal {data_of(entry).get('goal', '')}" if is_goal else entry.change
    project = PurePath(entry.project_path).name
    return Notice(
        title=f"{one_line(project, 40)}: {one_line(subject, 80)} {topic.headline}",
        text=one_line(entry.reason, _MAX_CHARACTERS),
        tone=topic.tone,
        path="/goals/" if is_goal else f"/runs/{entry.run_id}/",
        seq=entry.seq,
        at=entry.at,
    )
