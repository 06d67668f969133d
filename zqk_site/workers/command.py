"""The worker of a command that follows runs. It takes only those runs.

Nothing else sends to it, so it needs no Celery, and stops without waiting for a broker.
"""

import logging
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from django.conf import settings

from supervision.runs import wakeups
from supervision.runs.worker_process import WorkerProcess
from supervision.schedule import run_schedule
from supervision.tasks import run_task
from zqk_site.workers.threads import (
    NOT_RELEASED,
    SPARE_THREADS,
    STOPPING_SECONDS,
    keeping_leases,
    start_thread,
)

_POLL_SECONDS = 0.02

logger = logging.getLogger(__name__)


class CommandWorker:
    """A command's own worker. It works from when it is made until `close`."""

    def __init__(self, run_ids: Sequence[int]) -> None:
        self._process = WorkerProcess(slots=settings.ZQK_WORKER_SLOTS, only_runs=run_ids)
        self._pool = ThreadPoolExecutor(settings.ZQK_WORKER_SLOTS + SPARE_THREADS)
        self._exits = ExitStack()
        self._exits.enter_context(keeping_leases(self._process))
        wakeups.in_process_queues[self._process.queue] = self.submit
        self._schedule = start_thread("schedule", run_schedule, self._process)

    def submit(self, task: str, row_id: int) -> None:
        self._pool.submit(run_task, self._process, task, row_id)

    def release_runs(self) -> None:
        """Takes no more work, stops its agents, and waits until their runs are free for another worker."""
        self._process.stop()
        deadline = time.monotonic() + STOPPING_SECONDS
        while self._process.held and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)

    def close(self, keep_waiting: Callable[[float], bool]) -> bool:
        """Lets the tasks under way end, such as a teardown, and returns whether they did.

        `keep_waiting` is given the seconds waited so far. After False the caller must end the process.
        """
        if not self._process.stopping.is_set():
            self.release_runs()
        if self._process.held:
            logger.warning(NOT_RELEASED)
            return False
        began = time.monotonic()
        closing = start_thread("closing", self._wait_for_tasks)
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
