"""These functions add, test and remove targets. The audit trail never gets a target's URL."""

from collections.abc import Sequence

from django.db import IntegrityError, transaction

from supervision.engine.errors import Refused
from supervision.engine.text import one_line
from supervision.models import NotificationTarget, Project
from supervision.notifications import transport
from supervision.notifications.notices import TOPICS, Notice
from supervision.runs.audit import record
from supervision.runs.audit_kinds import AuditKind
from supervision.runs.audit_trail import last_seq

MAX_NAME_CHARACTERS = 80


def add_target(
    *, name: str, url: str, actor: str, kinds: Sequence[str] = tuple(TOPICS), project: Project | None = None
) -> NotificationTarget:
    """Adds a target, which is told of what happens from now on."""
    name = one_line(name, MAX_NAME_CHARACTERS)
    url = url.strip()
    if "://" in name:
        raise Refused(
            "The name looks like an address, and names are shown. Say where it goes, such as #builds."
        )
    service = transport.service_of(url)
    try:
        with transaction.atomic():
            target = NotificationTarget.objects.create(
                name=name, service=service, url=url, kinds=list(kinds), project=project, cursor=last_seq()
            )
            _audit_target(target, actor, AuditKind.NOTIFICATION_TARGET_ADDED)
    except IntegrityError as error:
        raise Refused(f'There is a target called "{name}" already. Choose another name.') from error
    return target


@transaction.atomic
def remove_target(*, target: NotificationTarget, actor: str) -> None:
    """Removes a target, and drops what was still waiting for it."""
    target.delete()
    _audit_target(target, actor, AuditKind.NOTIFICATION_TARGET_REMOVED)


def send_test(*, target: NotificationTarget, actor: str) -> None:
    notice = Notice(
        "ZQK: a test", f"{actor} is checking that notifications arrive.", "info", "/notifications/"
    )
    _audit_target(target, actor, AuditKind.NOTIFICATION_TARGET_TESTED)
    if problem := transport.send(notice, target.url):
        raise Refused(
            f"The test did not reach {target.name}. {problem} If its address is wrong, add it anew."
        )


def _audit_target(target: NotificationTarget, actor: str, kind: AuditKind) -> None:
    verb = kind.verb
    record(
        actor,
        kind,
        f'{actor} {verb} the notification target "{target.name}" ({target.service}).',
        project=target.project,
        data={"name": target.name, "service": target.service, "kinds": target.kinds},
    )
