"""Brings runs back to a worker, whatever became of their messages or of their last worker."""

import time
from collections import Counter
from datetime import datetime, timedelta
from pathlib import Path

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from supervision.models import Run, Worker
from supervision.runs import presence, states
from supervision.runs.crew import Crew
from supervision.runs.following import settle_followers
from supervision.runs.leases import due_runs
from supervision.runs.locking import locked
from supervision.runs.wakeups import send_task

_FORGET_SILENT_WORKERS = timedelta(days=1)


class Reconciler:
    def __init__(self, crew: Crew) -> None:
        self.crew = crew
        self._lapsed_since: dict[tuple[int, datetime], float] = {}

    def wake_due_runs(self) -> None:
        free_slots = self.crew.worker.slots - len(self.crew.held)
        due = self._ours(due_runs()).values_list(
            "pk", "host", "project_id", "project__path", "settings__max_concurrent_runs"
        )
        running: Counter[int] | None = None
        for run_id, host, project_id, path, limit in due:
            if free_slots <= 0:
                return
            if running is None:
                running = Counter(
                    Run.objects.filter(state=Run.State.RUNNING).values_list("project_id", flat=True)
                )
            if (limit and running[project_id] >= limit) or not (host or self._can_see(run_id, path)):
                continue
            running[project_id] += 1
            free_slots -= 1
            send_task("drive_run", run_id, queue=self.crew.queue)

    def reclaim_lost_runs(self) -> None:
        """A run is lost when its worker on this host has died, or its lease has run out."""
        running = self._ours(Run.objects.filter(state=Run.State.RUNNING)).exclude(
            pk__in=[lease.run_id for lease in self.crew.held]
        )
        lapsed_since, self._lapsed_since = self._lapsed_since, {}
        for run_id, token, worker, host, lease_until in running.values_list(
            "pk", "token", "worker", "host", "lease_until"
        ):
            if host == settings.ZQK_HOST_ID and not presence.lives_on_this_host(worker):
                _requeue(run_id, token, lease_until)
            elif lease_until and lease_until < timezone.now():
                # After a laptop's sleep every lease looks lapsed. Its holder gets the time to renew it.
                since = lapsed_since.get((run_id, lease_until), time.monotonic())
                self._lapsed_since[run_id, lease_until] = since
                if time.monotonic() - since > settings.ZQK_LEASE_SECONDS / 2:
                    _requeue(run_id, token, lease_until)

    def settle_followers(self) -> None:
        settle_followers(self._ours(Run.objects.all()))

    def tidy_ended_runs(self) -> None:
        untidy = Run.objects.filter(needs_tidying=True, host=settings.ZQK_HOST_ID)
        for run_id in untidy.values_list("pk", flat=True)[:4]:
            send_task("tidy_run", run_id, queue=self.crew.queue)

    def forget_dead_workers(self) -> None:
        for worker in Worker.objects.all():
            is_local = worker.host == settings.ZQK_HOST_ID
            if not presence.is_alive(worker) and (
                is_local or timezone.now() - worker.seen_at > _FORGET_SILENT_WORKERS
            ):
                presence.forget(worker.name)

    def _ours(self, runs: QuerySet[Run]) -> QuerySet[Run]:
        only = self.crew.worker.only_runs
        return runs.filter(pk__in=only) if only else runs

    def _can_see(self, run_id: int, path: str) -> bool:
        if Path(path).is_dir():
            return True
        reason = f"Waiting for a worker that can see {path}."
        due_runs().filter(pk=run_id).exclude(reason=reason).update(reason=reason)
        return False


def _requeue(run_id: int, token: int, lease_until: datetime | None) -> None:
    with locked(run_id) as run:
        if (run.token, run.lease_until) == (token, lease_until):
            states.queue(run)
