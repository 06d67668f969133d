"""Giving entries their turns, and dealing with one that can't land."""

from collections.abc import Callable
from contextlib import suppress

from django.utils import timezone

from supervision.engine.stages import Autonomy, StageName
from supervision.models import MergeEntry, Run
from supervision.models.runs import LIVE_STATES
from supervision.processes.locks import LockBusy
from supervision.processes.stopping import Stopped
from supervision.runs import spending, stages
from supervision.runs.config import harness_of
from supervision.runs.connections import OUTAGES
from supervision.runs.errors import describe_error
from supervision.runs.leases import LeaseLost
from supervision.runs.log_context import logging_for
from supervision.runs.merge_queue import entries
from supervision.runs.merge_queue.entries import Blocked, Problem
from supervision.runs.merge_queue.landing import Landing, NeedsGates
from supervision.runs.merge_queue.lease import EntryLeft, QueueLease
from supervision.runs.merge_queue.order import next_entry

MOST_TIMES_SENT_BACK = 2

_AN_AGENT_CAN_FIX = (Problem.CONFLICT, Problem.RED_GATES)

SendBack = Callable[[Run, MergeEntry, Blocked], None]


def take_turns(lease: QueueLease, is_wanted: Callable[[], bool], send_back: SendBack | None = None) -> None:
    """Lands entries in order, while `is_wanted` and the next one is due.

    Only a worker gives `send_back`. Without it the turns end at an entry that needs gates or an agent.
    """
    with suppress(LeaseLost):
        while is_wanted() and not lease.should_stop():
            entry = next_entry(lease.queue_id)
            if entry is None or entry.due_at > timezone.now():
                return
            lease.entry_id = entry.pk
            with logging_for(entry.run_id), suppress(EntryLeft):
                if not _take_turn(lease, entry, send_back):
                    return
            lease.entry_id = None


def _take_turn(lease: QueueLease, entry: MergeEntry, send_back: SendBack | None) -> bool:
    """Returns whether the entry has left the queue, so that the next may have its turn."""
    try:
        Landing(lease, entry, may_run_gates=send_back is not None).land()
        return True
    except (NeedsGates, Stopped, LockBusy):
        with lease.fenced(entry) as run:
            entries.put_back(run, entry)
        return False
    except (LeaseLost, EntryLeft, *OUTAGES):
        raise
    except Blocked as error:
        blocked = error
    except Exception as error:
        blocked = Blocked(Problem.ERROR, describe_error(error, then="merge again"))
    with lease.fenced(entry) as run:
        if blocked.problem == Problem.CHECKOUT:
            entries.wait(run, entry, blocked)
        elif blocked.problem not in _AN_AGENT_CAN_FIX or not _may_go_back(run):
            entries.take_out(run, entry, blocked)
        elif send_back:
            entries.take_out(run, entry, blocked, sent_back=True)
            send_back(run, entry, blocked)
        else:
            entries.put_back(run, entry)
    return not entry.is_open


def _may_go_back(run: Run) -> bool:
    """Says whether an agent may be paid to fix the run with nobody's click."""
    harness = harness_of(run)
    if harness.autonomy is not Autonomy.AUTONOMOUS:
        return False
    if run.merge_entries.filter(sent_back=True).count() >= MOST_TIMES_SENT_BACK:
        return False
    if run.change.runs.filter(state__in=LIVE_STATES).exists():
        return False  # A change has one live run at most.
    stage = stages.stage_of(run, StageName.APPLY)
    if stages.attempts_spent(stage) >= harness.max_attempts + stage.granted_attempts:
        return False
    return not spending.reached_ceiling(run, spending.spend_of(run, stage))
