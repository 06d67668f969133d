"""Some kinds of audit entry become notices. Nothing in a run knows of notifications."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePath
from typing import Literal, NamedTuple

from django.db.models import QuerySet

from supervision.engine.text import one_line
from supervision.models import AuditEntry, Goal, Run
from supervision.runs import attention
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
    AuditKind.RUN_OVER_BUDGET: Topic("A run hits a budget", "hit a budget and failed", "failure"),
    AuditKind.RUN_CANCELLED: Topic("A run is cancelled", "was cancelled", "info"),
    AuditKind.GOAL_ESCALATED: Topic("A goal escalates", "was escalated", "warning"),
}

# A target that chose one of these topics hears of each kind that it covers.
_COVERED_KINDS: dict[str, tuple[str, ...]] = {
    AuditKind.RUN_NEEDS_PERSON: attention.NEEDS_PERSON_KINDS,
    AuditKind.RUN_FAILED: attention.FAILURE_KINDS,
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
    """A run that was taken over is in a person's hands already, so no one is called to it."""
    return AuditEntry.objects.filter(kind__in=list(kinds)).exclude(
        kind=AuditKind.RUN_NEEDS_PERSON, data_json__contains=f'"need": "{Run.Need.TAKEN_OVER}"'
    )


def kinds_covered_by(topics: Iterable[str]) -> set[str]:
    return {kind for topic in topics for kind in _COVERED_KINDS.get(topic, (topic,))}


def is_outdated(entry: AuditEntry, topics: Collection[str] = TOPICS) -> bool:
    """A call for a person is outdated once it has been answered. How a run ended is always news."""
    if entry.kind == AuditKind.DIGEST_MADE:
        return False
    if entry.kind == AuditKind.GOAL_ESCALATED:
        goal = Goal.objects.filter(project__path=entry.project_path, name=data_of(entry).get("goal"))
        return not goal.filter(is_declared=True, is_escalated=True).exists()
    if entry.kind in kinds_covered_by(set(topics) - {AuditKind.RUN_NEEDS_PERSON}):
        return False
    later_calls = AuditEntry.objects.filter(
        run_id=entry.run_id, seq__gt=entry.seq, kind__in=attention.NEEDS_PERSON_KINDS
    )
    calling = Run.objects.filter(attention.NEEDS_PERSON, pk=entry.run_id or 0)
    return later_calls.exists() or not calling.exists()


def latest_notices(count: int) -> list[Notice]:
    """Each kind has its own indexed query, since one for all would sort every run's entries."""
    entries = [entry for kind in TOPICS for entry in notifiable_entries([kind]).order_by("-seq")[:count]]
    return [notice_of(entry) for entry in sorted(entries, key=lambda entry: -entry.seq)[:count]]


def notice_of(entry: AuditEntry) -> Notice:
    if entry.kind == AuditKind.DIGEST_MADE:
        return _digest_notice(entry)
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


def _digest_notice(entry: AuditEntry) -> Notice:
    data = data_of(entry)
    path = f"/report/?project={data['project_id']}" if data["project_id"] else "/report/"
    return Notice(f"ZQK's report: {data['headline']}", entry.reason, "info", path, entry.seq, entry.at)
