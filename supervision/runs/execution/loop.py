"""The run loop. All of a run's state is in the database, so any step may be its worker's last."""

import logging

from supervision.engine.errors import Refused
from supervision.engine.stages import StageName
from supervision.engine.text import one_line
from supervision.models import Run
from supervision.processes.locks import LockBusy
from supervision.processes.stopping import Stopped
from supervision.runs import states
from supervision.runs.connections import OUTAGES, note_outage
from supervision.runs.execution import closing, preparation, recovery
from supervision.runs.execution.attempts import attempt_stage
from supervision.runs.execution.awaiting import must_await
from supervision.runs.execution.job import Interrupted, Job
from supervision.runs.execution.tidying import tidy
from supervision.runs.leases import Lease, LeaseLost
from supervision.runs.log_context import logging_for
from supervision.runs.stages import current_stage
from supervision.runs.worker_process import WorkerProcess

_FILES_IN_USE = "Waiting for its worktree, which a teardown or a paused worker is still using."

logger = logging.getLogger(__name__)


def drive(run_id: int, worker_process: WorkerProcess) -> None:
    """Works on the run until it ends, waits or needs a person. Does nothing if it can't be claimed."""
    with logging_for(run_id):
        try:
            with worker_process.claim(run_id) as lease:
                if lease is None:
                    return
                logger.info("Taken up by worker %s", worker_process.worker.name)
                _work_or_say_why(lease)
            tidy(run_id)
        except LeaseLost:
            logger.info("The run is no longer this worker's")


def _work_or_say_why(lease: Lease) -> None:
    try:
        job = Job(lease)
        try:
            _work(job)
        except (Interrupted, Stopped):
            recovery.put_down(job)
    except LeaseLost:
        raise
    except LockBusy:
        recovery.put_off(lease, _FILES_IN_USE)
    except OUTAGES as error:
        note_outage(error)
        recovery.put_off(lease, f"The database failed in the middle of a step: {one_line(str(error))}.")
    except Exception as error:
        with lease.fenced() as run:
            states.fail(run, _in_words(error))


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
    if isinstance(error, Refused):
        return str(error)
    if isinstance(error, OSError):
        return f"{one_line(str(error), 500)}. Check the machine's free space and permissions, then retry."
    logger.error("The run met a fault in ZQK", exc_info=error)
    return f"ZQK met a fault of its own: {one_line(repr(error), 500)}. The worker's log has more."
