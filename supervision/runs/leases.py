"""A worker's claim on a run: a lease that it renews, and a token that fences its writes."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils import timezone

from supervision.models import Project, Run
from supervision.runs.announcements import announce_runs
from supervision.runs.locking import locked


class LeaseLost(Exception):
    """The run is no longer this worker's, which must now leave it alone."""


@dataclass(eq=False)
class Lease:
    run_id: int
    token: int
    # Set when the lease is lost, a person gives an order, or the worker is shutting down.
    interrupted: threading.Event = field(default_factory=threading.Event)

    @contextmanager
    def fenced(self) -> Iterator[Run]:
        with locked(self.run_id) as run:
            if run.token != self.token:
                raise LeaseLost
            yield run


def due_runs() -> QuerySet[Run]:
    """The runs that a worker on this host may take now, most urgent first."""
    return Run.objects.filter(
        state__in=[Run.State.QUEUED, Run.State.WAITING],
        due_at__lte=timezone.now(),
        host__in=["", settings.ZQK_HOST_ID],
    ).order_by("-priority", "due_at", "pk")


@transaction.atomic
def claim(run_id: int, worker: str) -> Lease | None:
    """The lease, or None where the run is taken, not due, or held back by its project's limit."""
    due = due_runs().filter(pk=run_id)
    run = due.only("project_id", "settings").first()
    if run is None or not _within_project_limit(run):
        return None
    if not due.update(
        state=Run.State.RUNNING,
        state_since=timezone.now(),
        reason="",
        due_at=None,
        worker=worker,
        host=settings.ZQK_HOST_ID,
        token=F("token") + 1,
        lease_until=_lease_end(),
    ):
        return None
    announce_runs([run_id])
    return Lease(run_id, Run.objects.values_list("token", flat=True).get(pk=run_id))


def _within_project_limit(run: Run) -> bool:
    limit = run.settings.get("max_concurrent_runs")
    if not limit:
        return True
    Project.objects.select_for_update(no_key=True).get(pk=run.project_id)  # claims in a project take turns
    free = limit - Run.objects.filter(project_id=run.project_id, state=Run.State.RUNNING).count()
    next_in_line = due_runs().filter(project_id=run.project_id).values_list("pk", flat=True)
    return free > 0 and run.pk in list(next_in_line[:free])


def renew(leases: list[Lease]) -> None:
    """Only the token counts, not the time: a lease that lapsed while a laptop slept is still ours."""
    ours = Q()
    for lease in leases:
        ours |= Q(pk=lease.run_id, token=lease.token)
    with transaction.atomic():
        # Locked in the order that the output writer uses, so that the two can't deadlock.
        held = Run.objects.select_for_update(no_key=True).filter(ours).order_by("pk")
        Run.objects.filter(pk__in=list(held.values_list("pk", flat=True))).update(lease_until=_lease_end())


def pass_on_interruptions(leases: list[Lease]) -> None:
    undisturbed = Run.objects.filter(pk__in=[lease.run_id for lease in leases], order="")
    tokens = dict(undisturbed.values_list("pk", "token"))
    for lease in leases:
        if tokens.get(lease.run_id) != lease.token:
            lease.interrupted.set()


def _lease_end() -> datetime:
    return timezone.now() + timedelta(seconds=settings.ZQK_LEASE_SECONDS)
