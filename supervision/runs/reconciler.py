"""Picks up what a worker left behind, whatever became of it or of its messages."""

import time
from datetime import datetime, timedelta

from django.conf import settings
from django.utils import timezone

from supervision.models import Run, Worker
from supervision.runs import presence, states
from supervision.runs.dependencies import release_dependents
from supervision.runs.leases import runs_among
from supervision.runs.locking import locked
from supervision.runs.wakeups import send_task
from supervision.runs.worker_process import WorkerProcess

_FORGET_SILENT_WORKERS = timedelta(days=1)
_CLEANED_UP_AT_ONCE = 4


class Reconciler:
    def __init__(self, worker_process: WorkerProcess) -> None:
        self.worker_process = worker_process
        self._lapsed_since: dict[tuple[int, datetime], float] = {}

    def reclaim_lost_runs(self) -> None:
        """A run is lost when its worker on this host has died, or its lease has run out."""
        running = runs_among(self.worker_process.worker.only_runs).filter(state=Run.State.RUNNING)
        running = running.exclude(pk__in=[lease.run_id for lease in self.worker_process.held])
        lapsed_since, self._lapsed_since = self._lapsed_since, {}
        for run_id, token, worker, host, lease_until in running.values_list(
            "pk", "token", "worker", "host", "lease_until"
        ):
            if host == settings.ZQK_HOST_ID and not presence.lives_on_this_host(worker):
                _requeue(run_id, token, lease_until)
            elif lease_until and lease_until < timezone.now() and self.worker_process.can_write:
                # After a laptop's sleep every lease looks lapsed. Its holder gets the time to renew it.
                since = lapsed_since.get((run_id, lease_until), time.monotonic())
                self._lapsed_since[run_id, lease_until] = since
                if time.monotonic() - since > settings.ZQK_LEASE_SECONDS / 2:
                    _requeue(run_id, token, lease_until)

    def release_dependents(self) -> None:
        release_dependents(runs_among(self.worker_process.worker.only_runs))

    def clean_up_ended_runs(self) -> None:
        untidy = Run.objects.filter(needs_tidying=True, host=settings.ZQK_HOST_ID)
        for run_id in untidy.values_list("pk", flat=True)[:_CLEANED_UP_AT_ONCE]:
            send_task("tidy_run", run_id, queue=self.worker_process.queue)

    def forget_dead_workers(self) -> None:
        for worker in Worker.objects.all():
            is_local = worker.host == settings.ZQK_HOST_ID
            if not presence.is_alive(worker) and (
                is_local or timezone.now() - worker.seen_at > _FORGET_SILENT_WORKERS
            ):
                presence.forget(worker)


def _requeue(run_id: int, token: int, lease_until: datetime | None) -> None:
    with locked(run_id) as run:
        if (run.token, run.lease_until) == (token, lease_until):
            lost = run.worker
            states.queue(run)
            if run.host != settings.ZQK_HOST_ID:
                run.reason = (
                    f"The worker {lost} stopped responding. "
                    "Start a worker on its machine, which has the run's worktree."
                )
