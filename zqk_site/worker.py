"""The two kinds of worker. Each runs tasks on threads, with the lease keeper and the schedule beside them.

`shared_worker` takes any run, through Celery's broker. `CommandWorker` takes only the runs that one
command follows. Nothing else sends to it, so it reads no broker and stops without waiting for one.
"""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from celery import signals
from django.conf import settings
from django.db import connection

# Celery's `include` would import from the current folder, which is the user's repository.
import supervision.tasks  # noqa: F401
from supervision.runs import wakeups
from supervision.runs.presence import present
from supervision.runs.worker_process import WorkerProcess
from supervision.schedule import run_schedule
from zqk_site.celery import app

# Runs can't take these threads, so goal checks, notifications and clean-up never wait for a slot.
_SPARE_THREADS = 8
_STOPPING_SECONDS = 20.0
_POLL_SECONDS = 0.02
_NOT_RELEASED = "Could not release every run in time. The next worker picks them up."

logger = logging.getLogger(__name__)


@signals.task_postrun.connect
def _close_connection(**_: object) -> None:
    connection.close()


@contextmanager
def shared_worker(slots: int | None = None) -> Iterator[WorkerProcess]:
    """Works in the background for the length of the block, then stops its agents and releases its runs."""
    from celery.worker import state as celery_state  # It is slow to import, and `zqk run` doesn't need it.

    worker_process = app.worker_process = WorkerProcess(slots=slots or settings.ZQK_WORKER_SLOTS)
    controller = app.WorkController(
        hostname=worker_process.worker.name,
        pool_cls="threads",
        concurrency=worker_process.worker.slots + _SPARE_THREADS,
        queues=[worker_process.queue, wakeups.SHARED_QUEUE, wakeups.host_queue(settings.ZQK_HOST_ID)],
        without_mingle=True,
        without_gossip=True,
        without_heartbeat=True,
    )
    wakeups.shortcuts[worker_process.queue] = lambda name, args: controller.pool.apply_async(
        app.tasks[name].apply, [args], callback=lambda _: None
    )

    def consume() -> None:
        try:
            controller.start()
        finally:
            worker_process.stop()

    celery_state.should_stop = None
    with _keeping_leases(worker_process):
        consumer = _start_thread("celery", consume)
        schedule = _start_thread("schedule", run_schedule, worker_process)
        try:
            yield worker_process
        finally:
            worker_process.stop()
            celery_state.should_stop = 0
            _join_or_exit([consumer, schedule])


class CommandWorker:
    """A command's own worker. It works from when it is made until `close`."""

    def __init__(self, run_ids: Sequence[int]) -> None:
        self._process = app.worker_process = WorkerProcess(slots=settings.ZQK_WORKER_SLOTS, only_runs=run_ids)
        self._pool = ThreadPoolExecutor(settings.ZQK_WORKER_SLOTS + _SPARE_THREADS)
        self._exits = ExitStack()
        self._exits.enter_context(_keeping_leases(self._process))
        wakeups.in_process_queues[self._process.queue] = self.submit
        self._schedule = _start_thread("schedule", run_schedule, self._process)

    def submit(self, task: str, args: tuple[object, ...]) -> None:
        self._pool.submit(app.tasks[task].apply, args)

    def release_runs(self) -> None:
        """Takes no more work, stops its agents, and waits until their runs are free for another worker."""
        self._process.stop()
        deadline = time.monotonic() + _STOPPING_SECONDS
        while self._process.held and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)

    def close(self, keep_waiting: Callable[[float], bool]) -> bool:
        """Lets the tasks under way end, such as a teardown, and returns whether they did.

        `keep_waiting` is given the seconds waited so far. After False the caller must end the process.
        """
        if not self._process.stopping.is_set():
            self.release_runs()
        if self._process.held:
            logger.warning(_NOT_RELEASED)
            return False
        began = time.monotonic()
        closing = _start_thread("closing", self._wait_for_tasks)
        while True:
            closing.join(_POLL_SECONDS)
            if not closing.is_alive():
                break
            if not keep_waiting(time.monotonic() - began):
                return False
        del wakeups.in_process_queues[self._process.queue]
        self._exits.close()
        return True

    def _wait_for_tasks(self) -> None:
        self._schedule.join()
        self._pool.shutdown()


@contextmanager
def _keeping_leases(worker_process: WorkerProcess) -> Iterator[None]:
    """Shows the worker as alive, and renews its leases, for the length of the block."""
    finished = threading.Event()
    with present(worker_process.worker):
        keeper = _start_thread("leases", worker_process.keep_leases, finished)
        try:
            yield
        finally:
            finished.set()
            keeper.join(_STOPPING_SECONDS)


def _start_thread(name: str, target: Callable[..., None], *args: object) -> threading.Thread:
    thread = threading.Thread(target=target, args=args, name=name, daemon=True)
    thread.start()
    return thread


def _join_or_exit(threads: list[threading.Thread]) -> None:
    """A thread may be waiting for a database that is down. Ending as in a crash is always safe."""
    deadline = time.monotonic() + _STOPPING_SECONDS
    for thread in threads:
        thread.join(max(deadline - time.monotonic(), 0))
        if thread.is_alive():
            logger.warning(_NOT_RELEASED)
            os._exit(1)
