"""Removing the output of runs that ended long ago. Their story, decisions, diffs and audit entries stay."""

import time
import zlib
from datetime import UTC, datetime, timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from supervision.engine.durations import format_duration
from supervision.models import Event, GateResult, Run
from supervision.models.runs import LIVE_STATES
from supervision.runs.events import add_event
from supervision.runs.locking import locked

BATCH_EVENTS = 500
_RUNS_A_TURN = 200
_SECONDS_A_TURN = 0.25
_ENDED_STATES = [state for state in Run.State if state not in LIVE_STATES]
_LOG_NOTE = "This log was removed, as ZQK_KEEP_OUTPUT asks."


class Retention:
    """Goes through runs in the order that they ended, so each is seen once. A retried one comes again."""

    def __init__(self, keep: timedelta | None) -> None:
        self._keep = keep
        self._done_up_to = (datetime.min.replace(tzinfo=UTC), 0)

    def remove_old_output(self) -> None:
        if self._keep is None:
            return
        deadline = time.monotonic() + _SECONDS_A_TURN
        for ended_at, run_id in self._next_runs(self._keep):
            while _remove_a_batch(run_id, self._keep):
                if time.monotonic() > deadline:
                    return
            self._done_up_to = (ended_at, run_id)
            if time.monotonic() > deadline:
                return

    def _next_runs(self, keep: timedelta) -> list[tuple[datetime, int]]:
        at, run_id = self._done_up_to
        runs = _expired(keep).filter(Q(state_since__gt=at) | Q(pk__gt=run_id), state_since__gte=at)
        return list(runs.order_by("state_since", "pk").values_list("state_since", "pk")[:_RUNS_A_TURN])


def _expired(keep: timedelta) -> QuerySet[Run]:
    return Run.objects.filter(state__in=_ENDED_STATES, state_since__lt=timezone.now() - keep)


def _remove_a_batch(run_id: int, keep: timedelta) -> bool:
    """Whether any output is left."""
    output = Event.objects.filter(run_id=run_id, is_output=True)
    logs = GateResult.objects.filter(attempt__run_id=run_id).exclude(log_tail=_LOG_NOTE)
    if not (output.exists() or logs.exists()):
        return False
    with locked(run_id) as run:
        if not _expired(keep).filter(pk=run_id).exists():  # retried a moment ago
            return False
        if beyond := output.order_by("seq").values_list("seq", flat=True)[BATCH_EVENTS : BATCH_EVENTS + 1]:
            output.filter(seq__lt=beyond[0]).delete()
            return True
        removed, _ = output.delete()
        removed += logs.update(log_tail=_LOG_NOTE, compressed_log=zlib.compress(_LOG_NOTE.encode()))
        if removed:
            # As the last event, it also lets a reader's cursor reach `last_seq` across the gaps.
            kept_for = format_duration(keep.total_seconds())
            note = f"The output of agents and gates was removed: ZQK_KEEP_OUTPUT keeps it for {kept_for}."
            add_event(run, Event.Kind.PROGRESS, note)
        return False
