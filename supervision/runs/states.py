"""Every way that a run changes state. Each function takes a run that the caller holds (`locking.locked`)."""

from datetime import datetime

from django.utils import timezone

from supervision.engine.text import printable
from supervision.models import Attempt, Event, Run, Stage
from supervision.models.runs import RunState as State
from supervision.runs.audit import SUPERVISOR, record_action, record_on_run
from supervision.runs.audit_kinds import AuditKind
from supervision.runs.charges import charge_lost_attempt
from supervision.runs.events import add_event
from supervision.runs.wakeups import host_queue, send_task, wake

# The states that each state may lead to. Only `leases.claim` enters RUNNING.
TRANSITIONS: dict[str, set[State]] = {
    State.QUEUED: {State.QUEUED, State.RUNNING, State.WAITING, State.FAILED, State.CANCELLED},
    State.RUNNING: {
        State.QUEUED,
        State.WAITING,
        State.PAUSED,
        State.COMPLETED,
        State.FAILED,
        State.CANCELLED,
    },
    State.WAITING: {State.QUEUED, State.RUNNING, State.WAITING, State.PAUSED, State.FAILED, State.CANCELLED},
    State.PAUSED: {State.QUEUED, State.WAITING, State.CANCELLED},
    State.COMPLETED: {State.QUEUED},
    # A run that was stopped in a round of fixes completes if a person merges its pull request.
    State.FAILED: {State.QUEUED, State.WAITING, State.COMPLETED},
    State.CANCELLED: {State.QUEUED, State.WAITING, State.COMPLETED},
}
CLAIMABLE = [state for state, following in TRANSITIONS.items() if State.RUNNING in following]

_DISPOSAL_KINDS = {
    Run.Disposition.MERGED: AuditKind.RUN_MERGED,
    Run.Disposition.DISCARDED: AuditKind.RUN_DISCARDED,
}


class IllegalTransition(Exception):
    """This is a fault in ZQK, never in what a person asked for."""


def queue(run: Run) -> None:
    _enter(run, State.QUEUED, due_at=timezone.now())
    run.needs_tidying = False
    wake(run)


def wait(run: Run, reason: str, until: datetime | None) -> None:
    """Makes the run wait without a worker. One with a pending order is queued, so that it is obeyed now."""
    if run.order:
        queue(run)
    else:
        _enter(run, State.WAITING, reason, due_at=until)


def pause(run: Run, need: Run.Need, reason: str) -> None:
    """Stops the run for a person. One with a pending order is queued, so that it is obeyed now."""
    if run.order:
        queue(run)
    else:
        _enter(run, State.PAUSED, reason)
        ask_person(run, need, reason)


def hand_over(run: Run) -> None:
    """Obeys the order to take over: the worktree is now a person's."""
    _close_running_attempt(run, Attempt.Outcome.CANCELLED)
    run.order = ""
    reason = (
        f"Taken over by {run.ordered_by}. Edit {run.worktree}, "
        "then run the gates only to check your edits, or resume the agent."
    )
    pause(run, Run.Need.TAKEN_OVER, reason)


def ask_person(run: Run, need: Run.Need, reason: str) -> None:
    run.need = need
    run.reason = printable(reason)
    run.state_since = timezone.now()
    add_event(run, Event.Kind.NEEDS_PERSON, reason, data={"need": need})
    record_on_run(run, SUPERVISOR, AuditKind.RUN_NEEDS_PERSON, reason, data={"need": need})


def clear_need(run: Run) -> None:
    """Ends a question that was asked while the run kept running."""
    run.need = ""
    run.reason = ""
    run.state_since = timezone.now()


def complete(run: Run, reason: str) -> None:
    _end(run, State.COMPLETED, AuditKind.RUN_COMPLETED, reason, SUPERVISOR)


def fail(run: Run, reason: str, *, at_ceiling: bool = False) -> None:
    _close_running_attempt(run, Attempt.Outcome.FAILED)
    run.stages.filter(state=Stage.State.RUNNING).update(state=Stage.State.FAILED, ended_at=timezone.now())
    kind = AuditKind.RUN_OVER_BUDGET if at_ceiling else AuditKind.RUN_FAILED
    _end(run, State.FAILED, kind, reason, SUPERVISOR)


def cancel(run: Run, actor: str, reason: str = "") -> None:
    _close_running_attempt(run, Attempt.Outcome.CANCELLED)
    _end(run, State.CANCELLED, AuditKind.RUN_CANCELLED, reason or f"Cancelled by {actor}.", actor)


def dispose(run: Run, disposition: Run.Disposition, reason: str, actor: str) -> None:
    run.disposition = disposition
    run.state_since = timezone.now()
    run.needs_tidying = bool(run.host)
    record_action(run, actor, _DISPOSAL_KINDS[disposition], reason)
    if run.host:
        send_task("tidy_run", run.pk, queue=host_queue(run.host))


def _close_running_attempt(run: Run, outcome: str) -> None:
    run.attempts.filter(outcome=Attempt.Outcome.RUNNING).update(outcome=outcome, ended_at=timezone.now())


def _end(run: Run, state: State, kind: AuditKind, reason: str, actor: str) -> None:
    _enter(run, state, reason)
    run.order = ""
    run.needs_tidying = bool(run.host)
    add_event(run, state, reason)
    record_on_run(run, actor, kind, reason)


def _enter(run: Run, state: State, reason: str = "", *, due_at: datetime | None = None) -> None:
    """Leaves the current state, and with it any lease: the raised token fences its holder out."""
    if state not in TRANSITIONS[run.state]:
        raise IllegalTransition(f"Run {run.pk} can't go from {run.state} to {state}.")
    if run.state == State.RUNNING:
        charge_lost_attempt(run)
    if (run.state, run.reason) != (state, reason):
        run.state_since = timezone.now()
    run.state = state
    run.reason = printable(reason)
    run.due_at = due_at
    run.need = ""
    run.waits_for_gates = False
    run.token += 1
    run.worker = ""
    run.lease_until = None
