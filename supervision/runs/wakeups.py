"""Waking a worker. The database says what is due, so a message that is lost only costs a moment."""

import logging
import time
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils.module_loading import import_string

from supervision.models import Run, Worker
from supervision.runs.connections import OUTAGES, note_outage

SHARED_QUEUE = "runs"

# For a queue that only this process reads: how to start one of its tasks while the broker is down.
shortcuts: dict[str, Callable[[str, int], None]] = {}

# A queue in here has no broker behind it: its tasks go straight to this process's threads.
in_process_queues: dict[str, Callable[[str, int], None]] = {}

_BROKER_REST_SECONDS = 10.0
_broker_failed_at = float("-inf")

logger = logging.getLogger(__name__)


def host_queue(host: str) -> str:
    return f"host-{host}"


def worker_queue(worker_name: str) -> str:
    return f"worker-{worker_name}"


def send_task(name: str, row_id: int, *, queue: str = SHARED_QUEUE) -> None:
    """Sends one of `supervision.tasks` once the current transaction has committed."""

    def send() -> None:
        if submit := in_process_queues.get(queue):
            submit(name, row_id)
        elif queue in shortcuts or _has_reader():
            is_sent = _on_broker(lambda app: app.send_task(name, [row_id], queue=queue, ignore_result=True))
            if not is_sent and queue in shortcuts:
                shortcuts[queue](name, row_id)

    transaction.on_commit(send)


def wake(run: Run) -> None:
    send_task("drive_run", run.pk, queue=host_queue(run.host) if run.host else SHARED_QUEUE)


def delete_queue(name: str) -> bool:
    """False where the broker is down."""

    def delete(app: Any) -> None:
        with app.connection_for_write() as broker:
            queue = app.amqp.queues.new_missing(name).bind(broker.default_channel)
            queue.declare()  # a process can delete only a queue that it knows
            queue.delete()

    return _on_broker(delete)


def _has_reader() -> bool:
    """With no worker on the broker a message would only pile up, since one that starts finds what is due."""
    try:
        return any(worker.reads_broker for worker in Worker.objects.only("only_runs"))
    except OUTAGES as error:  # What was committed stands, so this must not fail its caller.
        note_outage(error)
        return True


def _on_broker(use: Callable[[Any], object]) -> bool:
    """After a failure it is left alone for a while, so that not every caller waits for its timeout."""
    global _broker_failed_at
    if time.monotonic() - _broker_failed_at < _BROKER_REST_SECONDS:
        return False
    try:
        use(import_string(settings.ZQK_CELERY_APP))
    except Exception as error:
        _broker_failed_at = time.monotonic()
        logger.warning("Can't use the broker, so workers find their work in the database: %s", error)
        return False
    return True
