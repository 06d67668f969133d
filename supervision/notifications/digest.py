"""A target's daily digest: the report in a few lines, made once however many workers there are."""

from datetime import datetime, timedelta

from django.db import transaction
from django.utils import timezone

from supervision.engine.text import one_line
from supervision.models import Delivery, NotificationTarget
from supervision.report.entry import ReportEntry
from supervision.report.load import Report, load_report
from supervision.runs.attention import needs_person
from supervision.runs.audit import SUPERVISOR, record
from supervision.runs.audit_kinds import AuditKind

_MOST_NAMED = 8


def next_digest_at(hour: int, after: datetime) -> datetime:
    """Returns when the server's clock next shows that hour."""
    now = timezone.localtime(after)
    today = now.replace(hour=hour, minute=0, second=0, microsecond=0, fold=0)
    return today if today > now else today + timedelta(days=1)


def create_digest_if_due(target: NotificationTarget) -> None:
    """Whoever moves the target's due time makes the digest. One digest covers all the days missed."""
    now = timezone.now()
    if target.digest_hour is None or target.digest_due_at is None or target.digest_due_at > now:
        return
    report = load_report(timezone.localtime(target.digest_due_at) - timedelta(days=1), target.project_id)
    unclaimed = NotificationTarget.objects.filter(pk=target.pk, digest_due_at=target.digest_due_at)
    with transaction.atomic():
        if unclaimed.update(digest_due_at=next_digest_at(target.digest_hour, now)) and report.entries:
            data = {"target": target.name, "headline": report.headline, "project_id": target.project_id}
            entry = record(
                SUPERVISOR, AuditKind.DIGEST_MADE, _text(report), project=target.project, data=data
            )
            Delivery.objects.create(target=target, entry_seq=entry.seq)


def _text(report: Report) -> str:
    named = [entry for entry in report.entries if needs_person(entry.run)][:_MOST_NAMED]
    lines = [f"{report.summary}.", report.counts, *map(_line, named)]
    if report.needing_person > len(named):
        lines.append(f"And {report.needing_person - len(named):,} more.")
    return "\n".join(lines)


def _line(entry: ReportEntry) -> str:
    run = entry.run
    return f"#{run.pk} {one_line(run.change.name, 40)} ({entry.status}): {one_line(entry.why, 120)}"
