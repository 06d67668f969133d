"""A run's log is read a window at a time, so that no read costs more as the log grows."""

import json
from collections.abc import AsyncIterator, Iterator
from datetime import UTC, datetime

from django.db import connection
from django.template.loader import render_to_string

from supervision.models import Event

WINDOW_EVENTS = 150
WINDOW_CHARACTERS = 48_000


def window_after(run_id: int, cursor: int) -> list[Event]:
    # The SQL is written out because each browser asks twenty times a second, and the ORM builds it slowly.
    with connection.cursor() as rows:
        rows.execute(
            f"SELECT seq, kind, text, data, is_output, at FROM {Event._meta.db_table} "
            "WHERE run_id = %s AND seq > %s ORDER BY seq LIMIT %s",
            [run_id, cursor, WINDOW_EVENTS],
        )
        return _take_window(_event_of(*row) for row in rows)


def _event_of(seq: int, kind: str, text: str, data: str | None, is_output: bool, at: datetime) -> Event:
    at = at if at.tzinfo else at.replace(tzinfo=UTC)  # SQLite stores no time zone.
    return Event(seq=seq, kind=kind, text=text, data=data and json.loads(data), is_output=is_output, at=at)


def window_before(run_id: int, cursor: int) -> list[Event]:
    earlier = Event.objects.filter(run_id=run_id, seq__lt=cursor).order_by("-seq")
    return _take_window(earlier[:WINDOW_EVENTS].iterator(chunk_size=10))[::-1]


def _take_window(events: Iterator[Event]) -> list[Event]:
    window = []
    size = 0
    for event in events:
        window.append(event)
        size += len(event.text)
        if size >= WINDOW_CHARACTERS:
            break
    return window


def render_events(events: list[Event]) -> str:
    return render_to_string("runs/parts/events.html", {"events": events})


async def stream_as_text(run_id: int) -> AsyncIterator[str]:
    """The stream is asynchronous, because Django would gather a plain iterator into memory first."""
    events = Event.objects.filter(run_id=run_id).order_by("seq")
    cursor = 0
    while page := [event async for event in events.filter(seq__gt=cursor)[:WINDOW_EVENTS]]:
        yield "".join(map(_event_as_text, page))
        cursor = page[-1].seq


def _event_as_text(event: Event) -> str:
    title = (event.data or {}).get("title")
    if event.is_output and not title:
        return f"{event.text}\n"
    heading = f"[{event.at.isoformat(timespec='seconds')} {event.kind}]"
    return f"{heading} {title}\n{event.text}\n" if title else f"{heading} {event.text}\n"
