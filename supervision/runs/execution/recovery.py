"""Letting go of a run in the middle of a step, and picking up one whose worker was lost."""

from datetime import timedelta

from django.utils import timezone

from supervision.engine.causes import Cause
from supervision.models import Attempt, Run
from supervision.processes.stopping import Stopped
from supervision.runs import states
from supervision.runs.execution import worktree
from supervision.runs.execution.attempt import finish_attempt
from supervision.runs.execution.context import RunContext
from supervision.runs.execution.outcomes import Asked, Failed, failure_of
from supervision.runs.execution.stages import AGENT_STAGES
from supervision.runs.leases import Lease


def release_run(context: RunContext) -> None:
    """Obeys a person's order. With none, the worker is stopping, and leaves the run for the next."""
    if context.run.worktree:
        worktree.restore_pending_tree(context)
    with context.fenced() as run:
        if run.order == Run.Order.CANCEL:
            states.cancel(run, run.ordered_by)
        elif run.order == Run.Order.TAKE_OVER and run.worktree:
            states.hand_over(run)
        else:
            run.attempts.filter(outcome=Attempt.Outcome.RUNNING).update(released=True)
            states.queue(run)


def defer_run(lease: Lease, reason: str, seconds: float = 2) -> None:
    """Waits for an obstacle to pass. Whoever claims the run next recovers its step, as after a crash."""
    with lease.fenced() as run:
        if run.order == Run.Order.CANCEL:
            states.cancel(run, run.ordered_by)
        else:
            states.wait(run, reason, until=timezone.now() + timedelta(seconds=seconds))


def recover_lost_attempt(context: RunContext) -> None:
    """Finishes an attempt that is still marked as running, which means that it lost its worker.

    What it left is saved before a person's commits are looked for, so that an agent's are never adopted.
    """
    attempt = context.run.attempts.exclude(outcome=Attempt.Outcome.PENDING).select_related("stage").last()
    is_lost = attempt is not None and attempt.outcome == Attempt.Outcome.RUNNING
    # One that was ended before its tree was kept may still have protected files to put back.
    if attempt and (not attempt.tree or (is_lost and not attempt.agent_finished)):
        rules = AGENT_STAGES[attempt.stage.name].edit_rules(attempt)
        with worktree.saving_attempt(context, attempt, rules):
            attempt.agent_finished = False
    worktree.adopt_commits_made_in_worktree(context)
    worktree.follow_branch(context)
    if context.run.order:
        raise Stopped
    if attempt and is_lost:
        has_asked = context.run.questions.filter(attempt=attempt).exists()
        outcome = Asked() if has_asked else Failed(failure_of(attempt, Cause.INTERRUPTED))
        finish_attempt(context, attempt, outcome)
