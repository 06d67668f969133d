"""A worker's periodic jobs. They run on one thread of its own, so they never wait for a slot.

Celery's beat is not used: its process outlives a killed worker and goes on queueing.
"""

import logging
import time
from collections.abc import Callable
from dataclasses import dataclass

from django.conf import settings
from django.db import connection

from supervision.goals.watching import ProjectWatch
from supervision.models import Run
from supervision.notifications import sending
from supervision.processes.awake import KeepAwake
from supervision.runs.connections import OUTAGES, note_outage
from supervision.runs.crew import Crew
from supervision.runs.dispatching import wake_due_runs
from supervision.runs.reconciler import Reconciler
from supervision.runs.retention import Retention

_TICK_SECONDS = 1.0

logger = logging.getLogger(__name__)


@dataclass
class PeriodicJob:
    """Keep it short: slow work belongs in a task that the job sends."""

    every_seconds: float
    work: Callable[[], None]
    last_run: float = float("-inf")


def jobs_for(crew: Crew, awake: KeepAwake) -> list[PeriodicJob]:
    reconciler = Reconciler(crew)
    unfinished = Run.objects.filter(state__in=[Run.State.QUEUED, Run.State.RUNNING, Run.State.WAITING])
    return [
        PeriodicJob(2, reconciler.reclaim_lost_runs),
        PeriodicJob(2, reconciler.settle_followers),
        PeriodicJob(0, lambda: wake_due_runs(crew)),
        PeriodicJob(2, lambda: sending.dispatch(crew.queue)),
        PeriodicJob(3, ProjectWatch(crew).look),
        PeriodicJob(5, reconciler.tidy_ended_runs),
        PeriodicJob(5, Retention(settings.ZQK_KEEP_OUTPUT).remove_old_output),
        PeriodicJob(10, lambda: awake.set(unfinished.exists())),
        PeriodicJob(60, reconciler.forget_dead_workers),
    ]


def run_schedule(crew: Crew) -> None:
    awake = KeepAwake()
    jobs = jobs_for(crew, awake)
    while not crew.stopping.is_set():
        crew.slot_freed.clear()
        for job in jobs:
            if time.monotonic() - job.last_run >= job.every_seconds:
                job.last_run = time.monotonic()
                _run_safely(job)
        crew.slot_freed.wait(_TICK_SECONDS)
    awake.set(False)
    connection.close()


def _run_safely(job: PeriodicJob) -> None:
    try:
        job.work()
    except OUTAGES as error:
        note_outage(error)
    except Exception:
        logger.exception("A periodic job failed")
