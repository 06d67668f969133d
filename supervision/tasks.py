"""A worker's tasks. Each takes an id, holds no rule, and is safe to deliver twice.

The forge and goals are imported where they are used, since `zqk run` needs neither and must start quickly.
"""

import logging
from collections.abc import Callable

from django.db import connection

from supervision.notifications import sender
from supervision.runs import project_watch
from supervision.runs.actions.projects import identify_repository
from supervision.runs.connections import OUTAGES, note_outage
from supervision.runs.execution import cleanup, loop
from supervision.runs.log_context import logging_for
from supervision.runs.merge_queue.work import work_queue
from supervision.runs.worker_process import WorkerProcess

logger = logging.getLogger(__name__)


def _clean_up_run(run_id: int, _: WorkerProcess) -> None:
    with logging_for(run_id):
        cleanup.clean_up_run(run_id)


def _send_notifications(target_id: int, worker_process: WorkerProcess) -> None:
    sender.send_due(target_id, worker_process.stopping.is_set)


def _follow_project(project_id: int, _: WorkerProcess) -> None:
    from supervision.forge import watch as forge
    from supervision.goals import background as goals

    identify_repository(project_id)
    project_watch.notice_outside_merges(project_id)
    forge.refresh_watch(project_id)
    goals.refresh_goals(project_id)


def _poll_forge(project_id: int, worker_process: WorkerProcess) -> None:
    from supervision.forge import watch as forge

    forge.poll_if_due(project_id, worker_process)


def _check_due_goals(project_id: int, worker_process: WorkerProcess) -> None:
    from supervision.goals import background as goals

    goals.check_due_goals(project_id, worker_process)


# Messages in a stored home's queues hold these names.
TASKS: dict[str, Callable[[int, WorkerProcess], None]] = {
    "drive_run": loop.drive,
    "tidy_run": _clean_up_run,
    "work_merge_queue": work_queue,
    "send_notifications": _send_notifications,
    "follow_project": _follow_project,
    "poll_forge": _poll_forge,
    "check_due_goals": _check_due_goals,
}


def run_task(worker_process: WorkerProcess, name: str, row_id: int) -> None:
    """Does one task on a thread of the worker's pool. Work that is still due afterwards is sent again."""
    try:
        TASKS[name](row_id, worker_process)
    except OUTAGES as error:
        note_outage(error)
    except Exception:
        logger.exception("The task %s failed", name)
    finally:
        connection.close()
