"""Storing agents' and gates' output: one thread writes what all runs have printed, in one transaction."""

import logging
import threading
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from queue import Empty, Queue

from django.db import connection, transaction
from django.utils import timezone

from supervision.engine.text import one_line
from supervision.models import Event, Run
from supervision.runs.announcements import announce_runs
from supervision.runs.connections import retry_on_db_outage

ROW_CHARACTERS = 16_000
# All programs are read on the same tick, so the rest of a batch comes within this long of its first row.
_GATHER_SECONDS = 0.008
# The database is left to other writers for this long between two batches.
_REST_SECONDS = 0.015
_BATCH_ROWS = 256

logger = logging.getLogger(__name__)


@dataclass(slots=True)
class Output:
    run_id: int
    token: int
    attempt_id: int | None
    kind: str
    text: str
    data: dict[str, str] | None = None

    def continues(self, earlier: "Output") -> bool:
        return (
            (self.attempt_id, self.kind, self.token) == (earlier.attempt_id, earlier.kind, earlier.token)
            and self.data is earlier.data is None
            and len(self.text) + len(earlier.text) < ROW_CHARACTERS
        )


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
        rested_at = 0.0
        while True:
            batch = [self._waiting.get()]
            self._hurry.wait(max(_GATHER_SECONDS, rested_at - time.monotonic()))
            self._hurry.clear()
            batch += self._drain()
            try:
                _store_patiently(_joined(item for item in batch if isinstance(item, Output)))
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


def _joined(outputs: Iterable[Output]) -> dict[int, list[Output]]:
    by_run: dict[int, list[Output]] = {}
    for output in outputs:
        rows = by_run.setdefault(output.run_id, [])
        if rows and output.continues(rows[-1]):
            rows[-1].text += "\n" + output.text
        else:
            rows.append(output)
    return by_run


def _store_patiently(by_run: dict[int, list[Output]]) -> None:
    """Waits out a database that is restarting or full. The queue behind it fills, and agents wait too."""
    unsure: Event | None = None

    def store_once() -> None:
        nonlocal unsure
        # A commit can succeed and its answer be lost. Its rows must not be stored twice.
        if unsure and Event.objects.filter(run_id=unsure.run_id, seq=unsure.seq, at=unsure.at).exists():
            return
        with transaction.atomic():
            unsure = next(iter(_store(by_run)), None)

    if by_run:
        retry_on_db_outage(store_once)


def _store(by_run: dict[int, list[Output]]) -> list[Event]:
    now = timezone.now()
    runs = Run.objects.select_for_update(no_key=True).filter(pk__in=by_run).order_by("pk")
    events, latest = [], []
    for run_id, token, seq in runs.values_list("pk", "token", "last_seq"):
        rows = [row for row in by_run[run_id] if row.token == token]
        events += [_event(row, number) for number, row in enumerate(rows, seq + 1)]
        if rows:
            stamp = connection.ops.adapt_datetimefield_value(now)
            latest.append((seq + len(rows), _last_line(rows[-1]), stamp, run_id))
    Event.objects.bulk_create(events)
    with connection.cursor() as cursor:
        # By hand: the ORM's bulk_update takes longer to build its statement than the whole batch may.
        cursor.executemany(
            f"UPDATE {Run._meta.db_table} "
            "SET last_seq = %s, last_line = %s, last_event_at = %s WHERE id = %s",
            latest,
        )
    announce_runs()
    return events


def _event(row: Output, seq: int) -> Event:
    return Event(
        run_id=row.run_id,
        seq=seq,
        attempt_id=row.attempt_id,
        kind=row.kind,
        text=row.text,
        data=row.data,
        is_output=True,
    )


def _last_line(row: Output) -> str:
    title = (row.data or {}).get("title")
    return one_line(title or row.text.rstrip().rpartition("\n")[2])


writer = OutputWriter()
