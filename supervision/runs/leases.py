"""A worker's claim on a run: a lease that it renews, and a token that fences its writes."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, When
from django.utils import timezone

from supervision.models import Attempt, Project, Run, Worker
from supervision.runs.announcements import announce_runs
from supervision.runs.capacity import ProjectCapacity
from supervision.runs.connections import OUTAGES, note_outage, retry_on_db_outage
from supervision.runs.locking import locked
from supervision.runs.states import CLAIMABLE

_HAS_NEXT_ATTEMPT = Exists(Attempt.objects.filter(run=OuterRef("pk"), outcome=Attempt.Outcome.PENDING))
# A run that only looks whether another change has landed goes last, or it could keep that change waiting.
_POLLING_LAST = Case(When(Q(state=Run.State.WAITING) & ~_HAS_NEXT_ATTEMPT, then=1), default=0)
# A run keeps its place while it waits for a quota or a person, so what was begun is finished first.
ORDER_OF_TURNS = ("-priority", _POLLING_LAST, "pk")


class LeaseLost(Exception):
    """The run is no longer this worker's, which must now leave it alone."""


@dataclass(eq=False)
class Lease:
    run_id: int
    token: int
    # Set when the lease is lost, a person gives an order, or the worker is shutting down.
    interrupted: threading.Event = field(default_factory=threading.Event)
    urgent_message: int = 0  # This follows the run's. It stops an agent, and nothing else.
    checked_at: float = field(default_factory=time.monotonic)

    @contextmanager
    def fenced(self) -> Iterator[Run]:
        """Waits out a database that is down, so that work which was paid for is still recorded."""
        with ExitStack() as stack:
            run = retry_on_db_outage(
                lambda: stack.enter_context(locked(self.run_id)), self.interrupted.is_set
            )
            if run.token != self.token:
                raise LeaseLost
            yield run

    def confirm(self) -> None:
        if not retry_on_db_outage(
            Run.objects.filter(pk=self.run_id, token=self.token).exists, self.interrupted.is_set
        ):
            raise LeaseLost

    def is_interrupted(self) -> bool:
        """After a pause the caller may wake before the lease keeper does, so then it asks for itself."""
        if time.monotonic() - self.checked_at > settings.ZQK_LEASE_SECONDS / 2:
            try:
                pass_on_interruptions([self])
            except OUTAGES as error:
                note_outage(error)
                self.checked_at = time.monotonic()
        return self.interrupted.is_set()


def runs_among(only_runs: Sequence[int]) -> QuerySet[Run]:
    return Run.objects.filter(pk__in=only_runs) if only_runs else Run.objects.all()


def due_runs(only_runs: Sequence[int] = ()) -> QuerySet[Run]:
    """The runs that a worker on this host may take now, most urgent first."""
    return (
        runs_among(only_runs)
        .filter(
            state__in=CLAIMABLE,
            due_at__lte=timezone.now(),
            host__in=["", settings.ZQK_HOST_ID],
        )
        .order_by(*ORDER_OF_TURNS)
    )


@transaction.atomic
def claim(run_id: int, worker: Worker) -> Lease | None:
    """The lease, or None where the run is taken, not due, out of sight, or over its project's limit."""
    due = due_runs().filter(pk=run_id)
    run = due.select_related("project").only("host", "settings", "project__path").first()
    if run is None or not (run.host or run.project.root.is_dir()) or not _within_project_limit(run, worker):
        return None
    if not due.update(
        state=Run.State.RUNNING,
        state_since=timezone.now(),
        reason="",
        due_at=None,
        worker=worker.name,
        host=settings.ZQK_HOST_ID,
        token=F("token") + 1,
        lease_until=lease_end(),
    ):
        return None
    announce_runs()
    return Lease(run_id, Run.objects.values_list("token", flat=True).get(pk=run_id))


def _within_project_limit(run: Run, worker: Worker) -> bool:
    limit = run.settings.get("max_concurrent_runs")
    Project.objects.select_for_update(no_key=True).get(pk=run.project_id)  # claims in a project take turns
    free = ProjectCapacity().free_places(run.project_id, limit)
    # One that waited may be waiting for its agent, and must not hold up those behind it.
    line = due_runs(worker.only_runs).filter(Q(state=Run.State.QUEUED) | Q(pk=run.pk), project=run.project)
    return free > 0 and run.pk in list(line.values_list("pk", flat=True)[:free])


def renew(leases: list[Lease]) -> None:
    """Only the token counts, not the time: a lease that lapsed while a laptop slept is still ours."""
    ours = Q()
    for lease in leases:
        ours |= Q(pk=lease.run_id, token=lease.token)
    with transaction.atomic():
        # Locked in the order that the output writer uses, so that the two can't deadlock.
        held = Run.objects.select_for_update(no_key=True).filter(ours).order_by("pk")
        Run.objects.filter(pk__in=list(held.values_list("pk", flat=True))).update(lease_until=lease_end())


def pass_on_interruptions(leases: list[Lease]) -> None:
    asked_at = time.monotonic()
    undisturbed = Run.objects.filter(pk__in=[lease.run_id for lease in leases], order="")
    rows = undisturbed.values_list("pk", "token", "urgent_message")
    urgent_messages = {(run_id, token): message for run_id, token, message in rows}
    for lease in leases:
        if (lease.run_id, lease.token) in urgent_messages:
            lease.urgent_message = urgent_messages[lease.run_id, lease.token]
        else:
            lease.interrupted.set()
        lease.checked_at = asked_at


def lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.ZQK_LEASE_SECONDS)
