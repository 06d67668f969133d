"""These functions add, test and remove targets. The audit trail never gets a target's URL."""

from collections.abc import Sequence
from contextlib import suppress

from django.db import IntegrityError, transaction
from django.utils import timezone

from supervision.engine.errors import Refused
from supervision.engine.text import one_line
from supervision.models import NotificationTarget, Project
from supervision.notifications import transport
from supervision.notifications.digest import next_digest_at
from supervision.notifications.notices import TOPICS, Notice
from supervision.notifications.sender import stop_backing_off
from supervision.notifications.services import service_of
from supervision.runs.audit import record_on_target
from supervision.runs.audit_kinds import AuditKind
from supervision.runs.audit_trail import last_seq

MAX_NAME_CHARACTERS = 80


def add_target(
    *,
    name: str,
    url: str,
    actor: str,
    kinds: Sequence[str] = tuple(TOPICS),
    project: Project | None = None,
    digest_hour: int | None = None,
) -> NotificationTarget:
    """Adds a target, which is told of what happens from now on."""
    name = one_line(name, MAX_NAME_CHARACTERS)
    url = url.strip()
    if "://" in name:
        raise Refused("That name looks like a URL. Names are visible to all, so use a label such as #builds.")
    if not kinds and digest_hour is None:
        raise Refused("It would be sent nothing. Choose at least one event, or an hour for the digest.")
    service = service_of(url)
    try:
        with transaction.atomic():
            target = NotificationTarget.objects.create(
                name=name,
                service=service,
                url=url,
                kinds=list(kinds),
                project=project,
                cursor=last_seq(),
                digest_hour=digest_hour,
                digest_due_at=None if digest_hour is None else next_digest_at(digest_hour, timezone.now()),
            )
            record_on_target(target, actor, AuditKind.NOTIFICATION_TARGET_ADDED)
    except IntegrityError as error:
        raise Refused(f'There is a target called "{name}" already. Choose another name.') from error
    return target


@transaction.atomic
def remove_target(*, target: NotificationTarget, actor: str) -> None:
    """Removes a target, and drops what was still waiting for it."""
    target.delete()
    record_on_target(target, actor, AuditKind.NOTIFICATION_TARGET_REMOVED)


def send_test(*, target: NotificationTarget, actor: str) -> None:
    """A test is a delivery like any other, except that it is tried only once."""
    notice = Notice(
        "ZQK: a test", f"{actor} is checking that notifications arrive.", "info", "/notifications/"
    )
    entry = record_on_target(target, actor, AuditKind.NOTIFICATION_TARGET_TESTED)
    state, problem = transport.send(notice, target.url)
    with suppress(IntegrityError), transaction.atomic():  # The target may have been removed meanwhile.
        target.deliveries.create(
            entry_seq=entry.seq, state=state, problem=problem, tries=1, tried_at=timezone.now(), due_at=None
        )
    if problem:
        raise Refused(f"The test of {target.name} failed. {problem} To change its URL, remove and add it.")
    stop_backing_off(target.pk)
