"""The worker that takes any run, through Celery's broker."""

import logging
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from celery.worker import state as celery_state
from django.conf import settings

from supervision.runs import wakeups
from supervision.runs.worker_process import WorkerProcess
from supervision.schedule import run_schedule
from supervision.tasks import TASKS, run_task
from zqk_site.celery import app
from zqk_site.workers.threads import (
    NOT_RELEASED,
    SPARE_THREADS,
    STOPPING_SECONDS,
    keeping_leases,
    start_thread,
)

logger = logging.getLogger(__name__)


@contextmanager
def shared_worker(slots: int | None = None) -> Iterator[WorkerProcess]:
    """Works in the background for the length of the block, then stops its agents and releases its runs."""
    worker_process = WorkerProcess(slots=slots or settings.ZQK_WORKER_SLOTS)
    for name in TASKS:
        _register(name, worker_process)
    controller = app.WorkController(
        hostname=worker_process.worker.name,
        pool_cls="threads",
        concurrency=worker_process.worker.slots + SPARE_THREADS,
        queues=[worker_process.queue, wakeups.SHARED_QUEUE, wakeups.host_queue(settings.ZQK_HOST_ID)],
        without_mingle=True,
        without_gossip=True,
        without_heartbeat=True,
    )
    wakeups.shortcuts[worker_process.queue] = lambda name, row_id: controller.pool.apply_async(
        run_task, [worker_process, name, row_id], callback=lambda _: None
    )

    def consume() -> None:
        try:
            controller.start()
        finally:
            worker_process.stop()

    celery_state.should_stop = None
    with keeping_leases(worker_process):
        consumer = start_thread("celery", consume)
        schedule = start_thread("schedule", run_schedule, worker_process)
        try:
            yield worker_process
        finally:
            worker_process.stop()
            celery_state.should_stop = 0
            _join_or_exit([consumer, schedule])


def _register(name: str, worker_process: WorkerProcess) -> None:
    @app.task(name=name, shared=False, lazy=False)
    def task(row_id: int) -> None:
        run_task(worker_process, name, row_id)


def _join_or_exit(threads: list[threading.Thread]) -> None:
    """A thread may be waiting for a database that is down. Ending as in a crash is always safe."""
    deadline = time.monotonic() + STOPPING_SECONDS
    for thread in threads:
        thread.join(max(deadline - time.monotonic(), 0))
        if thread.is_alive():
            logger.warning(NOT_RELEASED)
            os._exit(1)
