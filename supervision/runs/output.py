"""Storing agents' and gates' output: one thread writes what all runs have printed, in one transaction."""

import logging
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from queue import Empty, Queue

from django.db import connection

from supervision.runs.connections import OUTAGES
from supervision.runs.output_rows import Output, store_patiently

ROW_CHARACTERS = 16_000
# All programs are read on the same tick, so the rest of a batch comes within this long of its first row.
_GATHER_SECONDS = 0.008
# The database is left to other writers for this long between two batches.
_REST_SECONDS = 0.015
_BATCH_ROWS = 256

logger = logging.getLogger(__name__)


def split_into_rows(text: str) -> Iterator[str]:
    """Pieces of a bounded size, cut between lines where there is a choice."""
    start = 0
    while len(text) - start > ROW_CHARACTERS:
        cut = text.rfind("\n", start, start + ROW_CHARACTERS)
        end = cut if cut >= 0 else start + ROW_CHARACTERS
        yield text[start:end]
        start = end + (cut >= 0)
    yield text[start:]


class OutputWriter:
    def __init__(self) -> None:
        # Bounded, so that an agent that prints faster than the disk writes is made to wait.
        self._waiting: Queue[Output | threading.Event] = Queue(maxsize=2 * _BATCH_ROWS)
        self._hurry = threading.Event()
        self._start = threading.Lock()

    def put(self, output: Output) -> None:
        self._enqueue(output)
        if self._waiting.qsize() >= _BATCH_ROWS:
            self._hurry.set()

    def flush(self) -> None:
        """Returns once all that was put has been stored."""
        stored = threading.Event()
        self._enqueue(stored)
        self._hurry.set()
        stored.wait()

    def _enqueue(self, item: Output | threading.Event) -> None:
        if self._start.acquire(blocking=False):
            threading.Thread(target=self._write_forever, name="output-writer", daemon=True).start()
        self._waiting.put(item)

    def _write_forever(self) -> None:
        _stop_waiting_for_the_disk()
        rested_at = 0.0
        while True:
            batch = [self._waiting.get()]
            self._hurry.wait(max(_GATHER_SECONDS, rested_at - time.monotonic()))
            self._hurry.clear()
            batch += self._drain()
            try:
                store_patiently(_joined(item for item in batch if isinstance(item, Output)))
            except Exception:
                logger.exception("A batch of output could not be stored")
            rested_at = time.monotonic() + _REST_SECONDS
            for item in batch:
                if isinstance(item, threading.Event):
                    item.set()

    def _drain(self) -> Iterator[Output | threading.Event]:
        try:
            for _ in range(self._waiting.maxsize):
                yield self._waiting.get_nowait()
        except Empty:
            return


def _stop_waiting_for_the_disk() -> None:
    """This thread's writes still outlast a killed process, and the next write of any other syncs them."""
    if connection.vendor == "sqlite":
        with suppress(*OUTAGES), connection.cursor() as cursor:
            cursor.execute("PRAGMA synchronous=NORMAL")


def _joined(outputs: Iterable[Output]) -> dict[int, list[Output]]:
    by_run: dict[int, list[Output]] = {}
    for output in outputs:
        rows = by_run.setdefault(output.run_id, [])
        if rows and _continues(output, rows[-1]):
            rows[-1].text += "\n" + output.text
        else:
            rows.append(output)
    return by_run


def _continues(later: Output, earlier: Output) -> bool:
    return (
        (later.attempt_id, later.kind, later.token) == (earlier.attempt_id, earlier.kind, earlier.token)
        and later.data is earlier.data is None
        and len(later.text) + len(earlier.text) < ROW_CHARACTERS
    )


writer = OutputWriter()
