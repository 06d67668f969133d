"""Appending to the audit trail."""

import json
from typing import Any

from django.db import transaction
from django.utils import timezone

from supervision.engine.text import printable
from supervision.models import AuditEntry, AuditHead, Event, NotificationTarget, Project, Run
from supervision.runs.announcements import AUDIT_GROUP, announce
from supervision.runs.audit_kinds import AuditKind
from supervision.runs.events import add_event

SUPERVISOR = "supervisor"


def lock_audit_head() -> AuditHead:
    """Locks the trail's head. Rows are locked in one order: project, run, this head, an agent's health.

    Whoever reserves under a daily ceiling holds it too, since the project can't be locked after a run.
    """
    return AuditHead.objects.select_for_update().get_or_create(pk=1)[0]


@transaction.atomic(savepoint=False)
def record(
    actor: str,
    kind: AuditKind,
    reason: str,
    *,
    project: Project | None = None,
    change: str = "",
    run_id: int | None = None,
    stage: str = "",
    data: dict[str, Any] | None = None,
) -> AuditEntry:
    """Call this in the transaction that makes the change, after taking any other row lock."""
    head = lock_audit_head()
    entry = AuditEntry(
        seq=head.seq + 1,
        at=timezone.now(),
        actor=printable(actor),
        kind=kind,
        project_path=project.path if project else "",
        change=printable(change),
        run_id=run_id,
        stage=stage,
        reason=printable(reason),
        data_json=json.dumps(data or {}, default=str),
        previous_hash=head.hash,
    )
    entry.hash = entry.compute_hash()
    entry.save()
    AuditHead.objects.filter(pk=1).update(seq=entry.seq, hash=entry.hash)
    announce(AUDIT_GROUP)
    return entry


def record_on_run(
    run: Run, actor: str, kind: AuditKind, reason: str, *, stage: str = "", data: dict[str, Any] | None = None
) -> None:
    """An entry about a run that the caller holds. It also goes out on the run's live log."""
    entry = record(
        actor,
        kind,
        reason,
        project=run.project,
        change=run.change.name,
        run_id=run.pk,
        stage=stage or run.stage,
        data=data,
    )
    add_event(run, Event.Kind.AUDIT, reason, data={"entry": entry.seq, "actor": entry.actor, "kind": kind})


def record_on_target(target: NotificationTarget, actor: str, kind: AuditKind) -> AuditEntry:
    """An entry about a notification target never holds its address."""
    return record(
        actor,
        kind,
        f'{actor} {kind.verb} the notification target "{target.name}" ({target.service}).',
        project=target.project,
        data={"name": target.name, "service": target.service, "kinds": target.kinds},
    )


def record_action(
    run: Run, actor: str, kind: AuditKind, reason: str, data: dict[str, Any] | None = None
) -> None:
    """What a person did to a run: a progress line and an audit entry."""
    add_event(run, Event.Kind.PROGRESS, reason)
    record_on_run(run, actor, kind, reason, data=data)
