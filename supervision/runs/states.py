"""Every way that a run changes state. Each takes a run that the caller holds (`locking.locked`)."""

from datetime import datetime

from django.utils import timezone

from supervision.engine.text import printable
from supervision.models import Attempt, Event, Run, Stage
from supervision.runs.audit import SUPERVISOR, record_action, record_on_run
from supervision.runs.audit_kinds import AuditKind
from supervision.runs.events import add_event
from supervision.runs.wakeups import host_queue, send_task, wake


def queue(run: Run) -> None:
    _enter(run, Run.State.QUEUED, due_at=timezone.now())
    run.needs_tidying = False
    wake(run)


def wait(run: Run, reason: str, until: datetime | None) -> None:
    """Waiting holds no worker: the reconciler wakes the run when it is due."""
    if run.order:
        return queue(run)  # a person's order came in just now, and must not wait with it
    return _enter(run, Run.State.WAITING, reason, due_at=until)


def pause(run: Run, need: Run.Need, reason: str) -> None:
    if run.order:
        return queue(run)
    _enter(run, Run.State.PAUSED, reason)
    return ask_person(run, need, reason)


def ask_person(run: Run, need: Run.Need, reason: str) -> None:
    run.need, run.reason, run.state_since = need, printable(reason), timezone.now()
    add_event(run, Event.Kind.NEEDS_PERSON, reason, data={"need": need})
    record_on_run(run, SUPERVISOR, AuditKind.RUN_NEEDS_PERSON, reason, data={"need": need})


def carry_on(run: Run) -> None:
    """After a question that was asked while the run kept running."""
    run.need, run.reason, run.state_since = "", "", timezone.now()


def complete(run: Run, reason: str) -> None:
    _end(run, Run.State.COMPLETED, reason, SUPERVISOR)


def fail(run: Run, reason: str, *, at_ceiling: bool = False) -> None:
    _end(run, Run.State.FAILED, reason, SUPERVISOR, kind=AuditKind.RUN_OVER_BUDGET if at_ceiling else "")


def cancel(run: Run, reason: str, actor: str) -> None:
    _end(run, Run.State.CANCELLED, reason, actor)


def dispose(run: Run, disposition: Run.Disposition, reason: str, actor: str) -> None:
    run.disposition, run.state_since, run.needs_tidying = disposition, timezone.now(), bool(run.host)
    record_action(run, actor, AuditKind(f"run-{disposition}"), reason)
    if run.host:
        send_task("tidy_run", run.pk, queue=host_queue(run.host))


def _end(run: Run, state: str, reason: str, actor: str, kind: str = "") -> None:
    Attempt.objects.filter(run=run, outcome=Attempt.Outcome.RUNNING).update(
        outcome=Attempt.Outcome.FAILED if state == Run.State.FAILED else Attempt.Outcome.CANCELLED,
        ended_at=timezone.now(),
    )
    if state == Run.State.FAILED:
        run.stages.filter(state=Stage.State.RUNNING).update(state=Stage.State.FAILED, ended_at=timezone.now())
    _enter(run, state, reason)
    run.order = ""
    run.needs_tidying = bool(run.host)
    add_event(run, state, reason)
    record_on_run(run, actor, AuditKind(kind or f"run-{state}"), reason)


def _enter(run: Run, state: str, reason: str = "", *, due_at: datetime | None = None) -> None:
    """Leaves the current state, and with it any lease: the raised token fences its holder out."""
    if (run.state, run.reason) != (state, reason):
        run.state_since = timezone.now()
    run.state, run.reason, run.due_at, run.need = state, printable(reason), due_at, ""
    run.token += 1
    run.worker, run.lease_until = "", None
