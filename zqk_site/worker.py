"""A Celery worker on threads, with the lease keeper and the schedule beside it."""

import logging
import os
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from celery import signals
from celery.worker import state as celery_state
from django.conf import settings
from django.db import connection

# Not Celery's `include`, which would import from the current folder: the user's repository.
import supervision.tasks  # noqa: F401
from supervision.runs import wakeups
from supervision.runs.presence import present
from supervision.runs.worker_process import WorkerProcess
from supervision.schedule import run_schedule
from zqk_site.celery import app

# Threads that runs can't take, so that goal checks, notifications and tidying never wait for a slot.
_SPARE_THREADS = 8
_STOPPING_SECONDS = 20.0

logger = logging.getLogger(__name__)


@signals.task_postrun.connect
def _close_connection(**_: object) -> None:
    connection.close()


@contextmanager
def working(*, slots: int | None = None, only_runs: Sequence[int] = ()) -> Iterator[WorkerProcess]:
    """Works in the background for the length of the block, then stops its agents and puts its runs down."""
    worker_process = app.worker_process = WorkerProcess(
        slots=slots or settings.ZQK_WORKER_SLOTS, only_runs=only_runs
    )
    shared = [] if only_runs else [wakeups.SHARED_QUEUE, wakeups.host_queue(settings.ZQK_HOST_ID)]
    controller = app.WorkController(
        hostname=worker_process.worker.name,
        pool_cls="threads",
        concurrency=worker_process.worker.slots + _SPARE_THREADS,
        queues=[worker_process.queue, *shared],
        without_mingle=True,
        without_gossip=True,
        without_heartbeat=True,
    )
    wakeups.shortcuts[worker_process.queue] = lambda name, args: controller.pool.apply_async(
        app.tasks[name].apply, [args], callback=lambda _: None
    )
    finished = threading.Event()

    def consume() -> None:
        try:
            controller.start()
        finally:
            worker_process.stop()

    threads = [
        threading.Thread(target=consume, name="celery", daemon=True),
        threading.Thread(target=run_schedule, args=[worker_process], name="schedule", daemon=True),
    ]
    celery_state.should_stop = None
    with present(worker_process.worker):
        keeper = threading.Thread(
            target=worker_process.keep_leases, args=[finished], name="leases", daemon=True
        )
        for thread in (*threads, keeper):
            thread.start()
        try:
            yield worker_process
        finally:
            worker_process.stop()
            celery_state.should_stop = 0
            _join_or_exit(threads)
            finished.set()
            _join_or_exit([keeper])


def _join_or_exit(threads: list[threading.Thread]) -> None:
    """A thread may be waiting for a database that is down. Ending as in a crash is always safe."""
    deadline = time.monotonic() + _STOPPING_SECONDS
    for thread in threads:
        thread.join(max(deadline - time.monotonic(), 0))
        if thread.is_alive():
            logger.warning("Could not put every run down in time. The next worker picks them up.")
            os._exit(1)
