"""The claim on a merge queue. A worker takes it, and so does a request that can land at once.

A web process has no lease keeper, so each claim brings its own.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

from django.conf import settings
from django.db import connection
from django.db.models import QuerySet

from supervision.models import MergeEntry, MergeQueue, Run
from supervision.processes.stopping import never
from supervision.runs.connections import OUTAGES, note_outage, retry_on_db_outage
from supervision.runs.leases import LeaseLost, lease_end
from supervision.runs.locking import locked
from supervision.runs.merge_queue.entries import open_entries
from supervision.runs.row_leases import claim_row

_WATCH_SECONDS = 0.2

logger = logging.getLogger(__name__)


class EntryLeft(Exception):
    """A person took the entry out, or merged its run by hand, while it was being worked on."""


@dataclass(eq=False)
class QueueLease:
    queue_id: int
    token: int
    is_shutting_down: Callable[[], bool]
    entry_id: int | None = None  # This is the entry being worked on.
    _left_entry_id: int | None = None
    _lost: threading.Event = field(default_factory=threading.Event)

    def should_stop(self) -> bool:
        """Says whether a gate or a hook that is running should be ended. It makes no query."""
        has_entry_left = self.entry_id is not None and self.entry_id == self._left_entry_id
        return has_entry_left or self._lost.is_set() or self.is_shutting_down()

    @contextmanager
    def fenced(self, entry: MergeEntry) -> Iterator[Run]:
        """Locks the entry's run and reads the entry again. Raises LeaseLost or EntryLeft."""
        with ExitStack() as stack:
            run = retry_on_db_outage(lambda: stack.enter_context(locked(entry.run_id)), self.should_stop)
            if not self._row().exists():
                raise LeaseLost
            entry.refresh_from_db()
            if not entry.is_open:
                raise EntryLeft
            yield run

    def _row(self) -> QuerySet[MergeQueue]:
        return MergeQueue.objects.filter(pk=self.queue_id, token=self.token)

    def _keep(self, until: threading.Event) -> None:
        renewed_at = time.monotonic()
        while not until.wait(_WATCH_SECONDS):
            try:
                entry_id = self.entry_id
                if entry_id is not None and not open_entries().filter(pk=entry_id).exists():
                    self._left_entry_id = entry_id
                if time.monotonic() - renewed_at >= settings.ZQK_LEASE_SECONDS / 4:
                    if not self._row().update(lease_until=lease_end()):
                        self._lost.set()
                    renewed_at = time.monotonic()
            except OUTAGES as error:
                note_outage(error)
            except Exception:
                logger.exception("Could not renew a merge queue's lease")
        connection.close()


@contextmanager
def claim(queue_id: int, is_shutting_down: Callable[[], bool] = never) -> Iterator[QueueLease | None]:
    """Yields the lease, or None where someone else has it. Nothing waits here."""
    with claim_row(MergeQueue.objects.filter(pk=queue_id), "merge", lease_end()) as queue:
        if queue is None:
            yield None
            return
        lease = QueueLease(queue_id, queue.token, is_shutting_down)
        finished = threading.Event()
        keeper = threading.Thread(target=lease._keep, args=[finished], name="merge-lease", daemon=True)
        keeper.start()
        try:
            yield lease
        finally:
            finished.set()
            keeper.join()
