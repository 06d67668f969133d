"""The run loop. All of a run's state is in the database, so any step may be its worker's last."""

import logging

from django.db import DatabaseError, InterfaceError

from supervision.engine.errors import Refused
from supervision.engine.stages import StageName
from supervision.engine.text import one_line
from supervision.models import Run
from supervision.processes.guardian import LockBusy, Stopped
from supervision.runs import states
from supervision.runs.crew import Crew
from supervision.runs.execution import closing, preparation, recovery
from supervision.runs.execution.attempts import attempt_stage
from supervision.runs.execution.awaiting import must_await
from supervision.runs.execution.job import Interrupted, Job
from supervision.runs.execution.tidying import tidy
from supervision.runs.leases import LeaseLost
from supervision.runs.log_context import logging_for
from supervision.runs.stages import current_stage

logger = logging.getLogger(__name__)


def drive(run_id: int, crew: Crew) -> None:
    """Works on the run until it ends, waits or needs a person. Does nothing if it can't be claimed."""
    with logging_for(run_id):
        with crew.claim(run_id) as lease:
            if lease is None:
                return
            job = Job(lease)
            try:
                _work_or_say_why(job)
            except LeaseLost:
                logger.info("The run is no longer this worker's")
            except (DatabaseError, InterfaceError) as error:
                logger.warning("Lost the database, so the run waits for its lease to lapse: %s", error)
        if job.run.needs_tidying:
            tidy(run_id)


def _work_or_say_why(job: Job) -> None:
    try:
        try:
            _work(job)
        except (Interrupted, Stopped):
            recovery.put_down(job)
    except (LeaseLost, DatabaseError, InterfaceError):
        raise
    except Exception as error:
        reason = _in_words(error)
        with job.fenced() as run:
            states.fail(run, reason)


def _work(job: Job) -> None:
    if job.run.order == Run.Order.CANCEL and not job.run.worktree:
        raise Interrupted
    preparation.open_worktree(job)
    recovery.recover(job)
    if job.is_ours:
        preparation.make_ready(job)
    while job.is_ours:
        job.stop_if_interrupted()
        _step(job)


def _step(job: Job) -> None:
    stage = current_stage(job.run)
    if must_await(job, stage):
        return
    if stage is None:
        closing.complete(job)
    elif stage.name == StageName.ARCHIVE:
        closing.archive(job, stage)
    elif stage.name == StageName.GIT:
        closing.publish(job, stage)
    else:
        attempt_stage(job, stage)


def _in_words(error: Exception) -> str:
    if isinstance(error, Refused | LockBusy):
        return str(error)
    if isinstance(error, OSError):
        return f"{one_line(str(error), 500)}. Check the machine's free space and permissions, then retry."
    logger.error("The run met a fault in ZQK", exc_info=error)
    return f"ZQK met a fault of its own: {one_line(repr(error), 500)}. The worker's log has more."
