"""What one worker process has in hand: its slots, and the leases that it keeps alive."""

import logging
import os
import socket
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from django.conf import settings
from django.db import connection
from django.utils import timezone

from supervision.models import Worker
from supervision.runs import leases
from supervision.runs.connections import OUTAGES, note_outage
from supervision.runs.leases import Lease
from supervision.runs.wakeups import worker_queue

_WATCH_SECONDS = 0.2

logger = logging.getLogger(__name__)


class WorkerProcess:
    def __init__(self, *, slots: int, only_runs: Sequence[int] = ()) -> None:
        self.worker = Worker(
            name=f"{socket.gethostname().partition('.')[0]}-{os.getpid()}-{os.urandom(2).hex()}",
            host=settings.ZQK_HOST_ID,
            hostname=socket.gethostname(),
            pid=os.getpid(),
            slots=slots,
            only_runs=list(only_runs),
        )
        self.stopping = threading.Event()
        self.slot_freed = threading.Event()
        self._slots = threading.Semaphore(slots)
        self._leases: set[Lease] = set()
        self._reported_at = time.monotonic()

    @property
    def queue(self) -> str:
        """The Celery queue that only this worker reads."""
        return worker_queue(self.worker.name)

    @property
    def held(self) -> list[Lease]:
        return list(self._leases)

    @property
    def can_write(self) -> bool:
        """False while the database is locked or full, when no other worker can renew a lease either."""
        return time.monotonic() - self._reported_at < settings.ZQK_LEASE_SECONDS * 0.75

    @contextmanager
    def claim(self, run_id: int) -> Iterator[Lease | None]:
        """A slot and the run's lease, or None. Nothing waits here: the reconciler offers the run again."""
        if self.stopping.is_set() or not self._slots.acquire(blocking=False):
            yield None
            return
        lease = None
        try:
            if lease := leases.claim(run_id, self.worker):
                self._leases.add(lease)
                if self.stopping.is_set():
                    lease.interrupted.set()
            yield lease
        finally:
            self._slots.release()
            if lease:
                self._leases.discard(lease)
                self.slot_freed.set()

    def stop(self) -> None:
        """Takes no more work, and has each run in hand put down for another worker to pick up."""
        self.stopping.set()
        self.slot_freed.set()
        for lease in self.held:
            lease.interrupted.set()

    def keep_leases(self, until: threading.Event) -> None:
        """Runs on a thread of its own, so that no slow job can cost a lease."""
        while not until.wait(_WATCH_SECONDS):
            try:
                if held := self.held:
                    leases.pass_on_interruptions(held)
                if time.monotonic() - self._reported_at >= settings.ZQK_LEASE_SECONDS / 4:
                    self._report(held)
            except OUTAGES as error:
                note_outage(error)
            except Exception:
                logger.exception("Could not renew leases")
        connection.close()

    def _report(self, held: list[Lease]) -> None:
        if held:
            leases.renew(held)
        self.worker.seen_at = timezone.now()
        self.worker.save()
        self._reported_at = time.monotonic()
