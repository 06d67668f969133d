"""Appending a batch of output to the runs' logs, in a few statements however many runs it has.

The SQL is written out. SQLite's driver gives up Python's lock for each row that it reads or is given, and
on a busy worker getting it back takes far longer than the statement.
"""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from django.db import connection, transaction
from django.utils import timezone

from supervision.engine.text import one_line
from supervision.models import Event, Run
from supervision.runs.announcements import announce_runs
from supervision.runs.connections import retry_on_db_outage

_EVENTS = Event._meta.db_table
_RUNS = Run._meta.db_table
# SQLite's driver caches a statement for each number of rows, together with the text that it last stored.
_ROWS_TO_A_STATEMENT = 32


@dataclass(slots=True)
class Output:
    run_id: int
    token: int
    attempt_id: int | None
    kind: str
    text: str
    data: dict[str, str] | None = None


def store_patiently(by_run: dict[int, list[Output]]) -> None:
    """Waits out a database that is restarting or full. The queue behind it fills, and agents wait too."""
    unsure: dict[str, object] | None = None

    def store_once() -> None:
        nonlocal unsure
        # A commit can succeed and its answer be lost. Its rows must not be stored twice.
        if unsure and Event.objects.filter(**unsure).exists():
            return
        with transaction.atomic():
            unsure = _store(by_run)

    if by_run:
        retry_on_db_outage(store_once)


def _store(by_run: dict[int, list[Output]]) -> dict[str, object] | None:
    """Returns the fields that find one of the new rows. What a lost lease has printed is left out."""
    numbered: list[tuple[int, Output]] = []
    for run_id, token, last_seq in _lock_runs(by_run):
        numbered += enumerate((row for row in by_run[run_id] if row.token == token), last_seq + 1)
    if not numbered:
        return None
    now = timezone.now()
    for start in range(0, len(numbered), _ROWS_TO_A_STATEMENT):
        _insert_events(numbered[start : start + _ROWS_TO_A_STATEMENT], now)
    _update_runs({row.run_id: (seq, row) for seq, row in numbered}, now)
    announce_runs()
    seq, row = numbered[0]
    return {"run_id": row.run_id, "seq": seq, "at": now}


def _lock_runs(ids: Collection[int]) -> Sequence[Sequence[int]]:
    """Returns each run's id, token and last number. On SQLite the transaction is the lock."""
    chosen = f"FROM {_RUNS} WHERE id IN ({_slots(len(ids))})"
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute(f"SELECT json_group_array(json_array(id, token, last_seq)) {chosen}", list(ids))
            return json.loads(cursor.fetchone()[0])
        cursor.execute(f"SELECT id, token, last_seq {chosen} ORDER BY id FOR NO KEY UPDATE", list(ids))
        return cursor.fetchall()


def _insert_events(numbered: list[tuple[int, Output]], now: datetime) -> None:
    stamp = connection.ops.adapt_datetimefield_value(now)
    values: list[int | str | None] = []
    for seq, row in numbered:
        data = None if row.data is None else json.dumps(row.data)
        values += (row.run_id, seq, row.attempt_id, str(row.kind), row.text, data, stamp)
    rows = ", ".join([f"({_slots(7)}, TRUE)"] * len(numbered))
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {_EVENTS} (run_id, seq, attempt_id, kind, text, data, at, is_output) VALUES {rows}",
            values,
        )


def _update_runs(latest: dict[int, tuple[int, Output]], now: datetime) -> None:
    by_id = f"CASE id {'WHEN %s THEN %s ' * len(latest)}END"
    seqs = [value for run_id, (seq, _) in latest.items() for value in (run_id, seq)]
    lines: list[int | str] = []
    for run_id, (_, row) in latest.items():
        lines += (run_id, _last_line(row))
    with connection.cursor() as cursor:
        cursor.execute(
            f"UPDATE {_RUNS} SET last_seq = {by_id}, last_line = {by_id}, last_event_at = %s "
            f"WHERE id IN ({_slots(len(latest))})",
            [*seqs, *lines, connection.ops.adapt_datetimefield_value(now), *latest],
        )


def _slots(count: int) -> str:
    return ", ".join(["%s"] * count)


def _last_line(row: Output) -> str:
    title = (row.data or {}).get("title")
    return one_line(title or row.text.rstrip().rpartition("\n")[2])
