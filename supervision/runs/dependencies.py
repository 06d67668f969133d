"""Runs that were started `--after` another: they begin from its branch once it passes."""

from collections.abc import Iterable

from django.db.models import Q, QuerySet

from supervision.models import Run
from supervision.runs import states
from supervision.runs.locking import locked

_DID_NOT_PASS = (Run.State.FAILED, Run.State.CANCELLED)


def wait_for_dependency(run: Run, earlier: Run) -> None:
    states.wait(run, f"Waiting for {earlier.change.name} (run {earlier.pk}) to pass.", until=None)


def queue_in_turn(run: Run) -> None:
    """Queues the run, unless it has yet to begin and follows another."""
    if run.after and not run.tree:
        wait_for_dependency(run, run.after)
    else:
        states.queue(run)


def with_dependencies(runs: Iterable[Run]) -> list[Run]:
    """Returns the runs, and every live one that they are waiting for, in order of their start."""
    found = {}
    for run in runs:
        found[run.pk] = run
        while run.is_live and not run.tree and run.after and run.after.is_live:
            run = run.after
            found[run.pk] = run
    return [found[pk] for pk in sorted(found)]


def release_dependents(runs: QuerySet[Run]) -> None:
    """Starts those whose earlier run has passed, and holds those whose earlier run has not."""
    waiting = Q(state=Run.State.WAITING, due_at=None, after__state__in=[Run.State.COMPLETED, *_DID_NOT_PASS])
    held = Q(state=Run.State.PAUSED, need=Run.Need.HELD) & ~Q(after__state__in=_DID_NOT_PASS)
    for run_id, token in runs.filter(waiting | held, after__isnull=False).values_list("pk", "token"):
        with locked(run_id) as run:
            if run.token == token and run.after:
                _follow(run, run.after)


def _follow(run: Run, earlier: Run) -> None:
    if earlier.is_live:
        wait_for_dependency(run, earlier)
    elif earlier.state == Run.State.COMPLETED and earlier.disposition != Run.Disposition.DISCARDED:
        run.base_commit = earlier.tip or earlier.base_commit
        states.queue(run)
    elif run.need != Run.Need.HELD:
        states.pause(
            run,
            Run.Need.HELD,
            f"Held, because it starts after {earlier.change.name} (run {earlier.pk}), which did not pass. "
            "Retry that run, or approve this one to start without its work.",
        )
