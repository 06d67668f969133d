"""Waking a worker. The database says what is due, so a message that is lost only costs a moment."""

import logging

from django.conf import settings
from django.db import transaction
from django.utils.module_loading import import_string

from supervision.models import Run

SHARED_QUEUE = "runs"

logger = logging.getLogger(__name__)


def host_queue(host: str) -> str:
    return f"host-{host}"


def send_task(name: str, *args: object, queue: str = SHARED_QUEUE) -> None:
    """Sends one of `supervision.tasks` once the current transaction has committed."""

    def send() -> None:
        try:
            import_string(settings.ZQK_CELERY_APP).send_task(name, args, queue=queue, ignore_result=True)
        except Exception as error:
            logger.warning("Could not reach the broker, so %s waits for the reconciler: %s", name, error)

    transaction.on_commit(send)


def wake(run: Run) -> None:
    send_task("drive_run", run.pk, queue=host_queue(run.host) if run.host else SHARED_QUEUE)
