"""Writing the supervisor's own lines into a run's log, and reading the log by cursor."""

from typing import Any

from django.utils import timezone

from supervision.engine.text import one_line, printable
from supervision.models import Attempt, Event, Run

_EVENTS_AT_ONCE = 200


def add_event(
    run: Run, kind: str, text: str, *, attempt: Attempt | None = None, data: dict[str, Any] | None = None
) -> None:
    """The caller holds the run (`locking.locked`), which is what keeps the numbers in order."""
    run.last_seq += 1
    run.last_event_at = timezone.now()
    if kind != Event.Kind.AUDIT:
        run.last_line = one_line(text)
    Event.objects.create(
        run=run, seq=run.last_seq, attempt=attempt, kind=kind, text=printable(text), data=data
    )


def add_warning(run: Run, text: str) -> None:
    """A flag that stays on the run. It is raised once, however often it applies."""
    text = printable(text)
    if text not in run.warnings:
        run.warnings.append(text)
        add_event(run, Event.Kind.WARNING, text)


def events_after(run_id: int, cursor: int, *, output: bool = True) -> list[Event]:
    events = Event.objects.filter(run_id=run_id, seq__gt=cursor)
    if not output:
        events = events.filter(is_output=False)
    return list(events.order_by("seq")[:_EVENTS_AT_ONCE])
