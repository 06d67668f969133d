"""The sender delivers each notice to each target once, under any number of workers.

A notice is sent until the service confirms it, since a second copy does less harm than a lost one.
"""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, timedelta

from django.db import DatabaseError, IntegrityError, InterfaceError, connection, transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from supervision.models import AuditEntry, Delivery, NotificationTarget
from supervision.notifications import transport
from supervision.notifications.digest import create_digest_if_due
from supervision.notifications.notices import (
    Notice,
    is_outdated,
    kinds_covered_by,
    notice_of,
    notifiable_entries,
)
from supervision.runs.wakeups import send_task

# The wait after each failed try: about eight hours in all, so a service can be down for a night.
BACKOFF_SECONDS = (10, 30, 120, 600, 1800, 3600, 7200, 14_400)
# A service that gave no answer may only be slow, so the next copy is not sent for ten minutes.
_FEWEST_TRIES_IF_UNANSWERED = BACKOFF_SECONDS.index(600) + 1
EXIT_SECONDS = 15.0

# A command that is about to exit starts no message later than this, so that each has time to be answered.
_LAST_START_SECONDS = 7.0
_LEASE = timedelta(seconds=4 * transport.ANSWER_SECONDS)
_LATE = timedelta(minutes=2)
_BATCH = 500

logger = logging.getLogger(__name__)


def wake_senders(queue: str) -> None:
    """This periodic job only reads the database and wakes tasks, since a service may hang."""
    for target_id in due_targets():
        send_task("send_notifications", target_id, queue=queue)


def due_targets() -> list[int]:
    """Makes deliveries of what is new in the audit trail. Returns the targets that one could go to now."""
    targets = list(NotificationTarget.objects.select_related("project"))
    if not targets:
        return []
    for target in targets:
        _create_deliveries(target)
        create_digest_if_due(target)
    now = timezone.now()
    in_flight = Delivery.objects.filter(
        target=OuterRef("target"), state=Delivery.State.SENDING, due_at__gt=now
    )
    due = Delivery.objects.filter(~Exists(in_flight), due_at__lte=now)
    return list(due.values_list("target", flat=True).distinct())


def send_due(target_id: int, should_stop: Callable[[], bool] = lambda: False) -> None:
    while not should_stop() and (delivery := _claim_delivery(target_id)):
        _deliver(delivery, transport.ANSWER_SECONDS)


def stop_backing_off(target_id: int) -> None:
    """The service has just taken a message, so those that waited for it to come back go now."""
    Delivery.objects.filter(target=target_id, state=Delivery.State.PENDING).update(due_at=timezone.now())


def send_before_exit() -> None:
    """Sends for a command that has no server behind it. What is left waits for the next worker."""
    began = time.monotonic()
    deadline = began + EXIT_SECONDS

    def send(target_id: int) -> None:
        try:
            while time.monotonic() < began + _LAST_START_SECONDS and (delivery := _claim_delivery(target_id)):
                # The wait ends before the command does, so that its outcome is recorded.
                _deliver(delivery, deadline - time.monotonic() - 1)
        except (DatabaseError, InterfaceError) as error:
            logger.warning("Notifications wait for the next worker: %s", error)
        finally:
            connection.close()

    try:
        threads = [threading.Thread(target=send, args=[each], daemon=True) for each in due_targets()]
    except (DatabaseError, InterfaceError) as error:
        logger.warning("Notifications wait for the next worker: %s", error)
        return
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(max(deadline - time.monotonic(), 0))


def _create_deliveries(target: NotificationTarget) -> None:
    """Whoever moves the target's cursor makes the deliveries, in the same transaction."""
    entries = notifiable_entries(kinds_covered_by(target.kinds)).filter(seq__gt=target.cursor)
    if target.project:
        entries = entries.filter(project_path=target.project.path)
    found = list(entries.order_by("seq").values_list("seq", flat=True)[:_BATCH])
    if not found:
        return
    with transaction.atomic():
        if NotificationTarget.objects.filter(pk=target.pk, cursor=target.cursor).update(cursor=found[-1]):
            Delivery.objects.bulk_create(Delivery(target=target, entry_seq=seq) for seq in found)


def _claim_delivery(target_id: int) -> Delivery | None:
    """Claims a delivery whose sender died, or else the oldest that is due."""
    now = timezone.now()
    due = Delivery.objects.filter(target=target_id, due_at__lte=now).select_related("target")
    delivery = due.filter(state=Delivery.State.SENDING).first() or due.order_by("entry_seq").first()
    if delivery is None:
        return None
    unclaimed = Delivery.objects.filter(pk=delivery.pk, tries=delivery.tries, due_at__lte=now)
    delivery.tries += 1
    try:
        with transaction.atomic():
            won = unclaimed.update(
                state=Delivery.State.SENDING, tries=delivery.tries, tried_at=now, due_at=now + _LEASE
            )
    except IntegrityError:
        return None  # another worker is sending to this target
    return delivery if won else None


def _deliver(delivery: Delivery, answer_seconds: float) -> None:
    try:
        entry = AuditEntry.objects.get(seq=delivery.entry_seq)
        if is_outdated(entry, delivery.target.kinds):
            outcome = transport.SendResult(Delivery.State.OUTDATED)
        else:
            outcome = transport.send(_dated_if_late(entry), delivery.target.url, answer_seconds)
    except Exception as error:  # a plugin's message may quote the address, so only its kind is kept
        outcome = transport.SendResult(Delivery.State.FAILED, f"Sending failed with {type(error).__name__}.")
    _record_outcome(delivery, outcome)
    if outcome.state == Delivery.State.SENT:
        stop_backing_off(delivery.target_id)


def _dated_if_late(entry: AuditEntry) -> Notice:
    """After an outage, newer messages may have gone ahead of this one."""
    notice = notice_of(entry)
    if timezone.now() - entry.at < _LATE:
        return notice
    return replace(notice, text=f"Delayed since {entry.at.astimezone(UTC):%d %b, %H:%M} UTC. {notice.text}")


def _record_outcome(delivery: Delivery, outcome: transport.SendResult) -> None:
    ours = Delivery.objects.filter(pk=delivery.pk, tries=delivery.tries)
    state, problem = outcome
    if state in (Delivery.State.SENT, Delivery.State.OUTDATED):
        ours.update(state=state, due_at=None, problem=problem)
        return
    tries = delivery.tries
    if state == Delivery.State.UNANSWERED:
        tries = max(tries, _FEWEST_TRIES_IF_UNANSWERED)
    if tries > len(BACKOFF_SECONDS):
        ours.update(state=state, due_at=None, problem=problem)
        logger.warning("Gave up notifying %s of entry %d: %s", delivery.target, delivery.entry_seq, problem)
        return
    if state == Delivery.State.FAILED:
        state = Delivery.State.PENDING
    due_at = timezone.now() + timedelta(seconds=BACKOFF_SECONDS[tries - 1])
    ours.update(state=state, tries=tries, due_at=due_at, problem=problem)
