"""Putting a run down in the middle of a step, and picking up one that was."""

from datetime import timedelta

from django.utils import timezone

from supervision.engine.causes import Cause
from supervision.engine.decision import Failure
from supervision.engine.stages import StageName
from supervision.models import Attempt, Run
from supervision.runs import states
from supervision.runs.execution import settling, work
from supervision.runs.execution.job import Interrupted, Job
from supervision.runs.execution.verdicts import Failed
from supervision.runs.leases import Lease

_TRY_AGAIN = timedelta(seconds=2)


def put_down(job: Job) -> None:
    """Obeys a person's order. With none, the worker is stopping, and leaves the run for the next."""
    if job.run.worktree:
        work.put_back(job)
    with job.fenced() as run:
        if run.order == Run.Order.CANCEL:
            states.cancel(run, f"Cancelled by {run.ordered_by}.", run.ordered_by)
        elif run.order == Run.Order.TAKE_OVER and run.worktree:
            _hand_over(run)
        else:
            states.queue(run)


def put_off(lease: Lease, reason: str) -> None:
    """For an obstacle that will pass. Whoever claims the run next recovers its step, as after a crash."""
    with lease.fenced() as run:
        if run.order == Run.Order.CANCEL:
            states.cancel(run, f"Cancelled by {run.ordered_by}.", run.ordered_by)
        else:
            states.wait(run, reason, until=timezone.now() + _TRY_AGAIN)


def recover(job: Job) -> None:
    """An attempt that is still marked as running has lost its worker."""
    attempt = job.run.attempts.exclude(outcome=Attempt.Outcome.PENDING).select_related("stage").last()
    is_lost = attempt and attempt.outcome == Attempt.Outcome.RUNNING
    # One that was ended before its tree was kept may still have protected files to put back.
    if attempt and (not attempt.tree or (is_lost and not attempt.agent_finished)):
        work.keep(job, attempt)
    if job.run.order:
        raise Interrupted
    if attempt and is_lost:
        failure = Failure(StageName(attempt.stage.name), attempt.agent, Cause.INTERRUPTED)
        settling.settle(job, attempt, Failed(failure))


def _hand_over(run: Run) -> None:
    running = run.attempts.filter(outcome=Attempt.Outcome.RUNNING)
    running.update(outcome=Attempt.Outcome.CANCELLED, ended_at=timezone.now())
    run.order = ""
    reason = f"Taken over by {run.ordered_by}. Edit {run.worktree}, then run the gates only, or resume."
    states.pause(run, Run.Need.TAKEN_OVER, reason)
