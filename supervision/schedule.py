"""A worker's periodic jobs. They run on one thread of its own, so they never wait for a slot.

Celery's beat is not used: its process outlives a killed worker and goes on queueing.
"""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass

from django.conf import settings
from django.db import connection

from supervision.models import MergeEntry, Run
from supervision.notifications import sender
from supervision.processes.awake import KeepAwake
from supervision.runs.charges import charge_lost_analyses
from supervision.runs.connections import OUTAGES, note_outage
from supervision.runs.dispatch import wake_due_runs
from supervision.runs.merge_queue.entries import open_entries
from supervision.runs.merge_queue.work import wake_due_queues
from supervision.runs.project_watch import ProjectWatch
from supervision.runs.reconciler import Reconciler
from supervision.runs.retention import Retention
from supervision.runs.worker_process import WorkerProcess

_TICK_SECONDS = 1.0

logger = logging.getLogger(__name__)


@dataclass
class PeriodicJob:
    """A job must be short. Slow work belongs in a task that the job sends."""

    every_seconds: float
    work: Callable[[], None]
    last_run: float = float("-inf")


def jobs_for(worker_process: WorkerProcess, awake: KeepAwake) -> list[PeriodicJob]:
    reconciler = Reconciler(worker_process)
    unfinished = Run.objects.filter(state__in=[Run.State.QUEUED, Run.State.RUNNING, Run.State.WAITING])
    merging = open_entries().filter(state=MergeEntry.State.TESTING)
    return [
        PeriodicJob(2, reconciler.reclaim_lost_runs),
        PeriodicJob(2, reconciler.release_dependents),
        PeriodicJob(0, lambda: wake_due_runs(worker_process)),
        PeriodicJob(0, lambda: wake_due_queues(worker_process)),
        PeriodicJob(2, lambda: sender.wake_senders(worker_process.queue)),
        PeriodicJob(5, reconciler.clean_up_ended_runs),
        PeriodicJob(5, Retention(settings.ZQK_KEEP_OUTPUT).remove_old_output),
        PeriodicJob(10, lambda: awake.set(unfinished.exists() or merging.exists())),
        PeriodicJob(10, charge_lost_analyses),
        PeriodicJob(60, reconciler.forget_dead_workers),
        *([] if worker_process.worker.only_runs else _jobs_for_projects(worker_process)),
    ]


def _jobs_for_projects(worker_process: WorkerProcess) -> list[PeriodicJob]:
    """A command's own worker has only its runs to see to, so it doesn't even import these."""
    from supervision.forge.watch import send_due_polls
    from supervision.goals.background import send_due_checks

    return [
        PeriodicJob(0.5, lambda: send_due_polls(worker_process)),
        PeriodicJob(3, ProjectWatch(worker_process).poll),
        PeriodicJob(3, lambda: send_due_checks(worker_process)),
    ]


def run_schedule(worker_process: WorkerProcess) -> None:
    awake = KeepAwake()
    jobs = jobs_for(worker_process, awake)
    while True:
        # Stopping sets this event too, so it is cleared before the check and no stop is slept through.
        worker_process.slot_freed.clear()
        if worker_process.stopping.is_set():
            break
        for job in jobs:
            if time.monotonic() - job.last_run >= job.every_seconds:
                job.last_run = time.monotonic()
                _run_safely(job)
        worker_process.slot_freed.wait(_TICK_SECONDS)
    awake.set(False)
    connection.close()


def _run_safely(job: PeriodicJob) -> None:
    try:
        job.work()
    except OUTAGES as error:
        note_outage(error)
    except Exception:
        logger.exception("A periodic job failed")
