"""Runs that were started `--after` another: they begin from its branch once it passes."""

from collections.abc import Iterable

from django.db.models import Q, QuerySet

from supervision.models import Run
from supervision.runs import states
from supervision.runs.locking import locked

_DID_NOT_PASS = (Run.State.FAILED, Run.State.CANCELLED)


def wait_for_dependency(run: Run, leader: Run) -> None:
    states.wait(run, f"Waiting for {leader.change.name} (run {leader.pk}) to pass.", until=None)


def with_dependencies(runs: Iterable[Run]) -> list[Run]:
    """The runs, and every live one that they are waiting for, in order of their start."""
    found = {}
    for run in runs:
        found[run.pk] = run
        while run.is_live and not run.tree and run.after and run.after.is_live:
            run = run.after
            found[run.pk] = run
    return [found[pk] for pk in sorted(found)]


def release_dependents(runs: QuerySet[Run]) -> None:
    """Starts those whose leader has passed, and holds those whose leader has not."""
    waiting = Q(state=Run.State.WAITING, due_at=None, after__state__in=[Run.State.COMPLETED, *_DID_NOT_PASS])
    held = Q(state=Run.State.PAUSED, need=Run.Need.HELD) & ~Q(after__state__in=_DID_NOT_PASS)
    for run_id, token in runs.filter(waiting | held, after__isnull=False).values_list("pk", "token"):
        with locked(run_id) as run:
            if run.token == token and run.after:
                _follow(run, run.after)


def _follow(run: Run, leader: Run) -> None:
    if leader.is_live:
        wait_for_dependency(run, leader)
    elif leader.state == Run.State.COMPLETED and leader.disposition != Run.Disposition.DISCARDED:
        run.base_commit = leader.tip or leader.base_commit
        states.queue(run)
    elif run.need != Run.Need.HELD:
        states.pause(
            run,
            Run.Need.HELD,
            f"Held, because {leader.change.name} (run {leader.pk}) did not pass. "
            "Retry that run, or approve this one to start without its work.",
        )
