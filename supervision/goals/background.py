"""A worker does these for goals unasked: it checks those that are due, and follows changed projects."""

import threading
from contextlib import suppress

from django.utils import timezone

from supervision.engine.errors import Refused
from supervision.engine.goals.verdict import GoalAction
from supervision.goals.check import check_goals, due_goals, fail_goals
from supervision.goals.context import GoalContext
from supervision.goals.sync import sync_goals
from supervision.goals.task_status import update_task_states
from supervision.models import Project
from supervision.processes.stopping import Stopped
from supervision.runs.project_watch import is_left_to_other_hosts
from supervision.runs.wakeups import send_task
from supervision.runs.worker_process import WorkerProcess

_CHECKS_AT_ONCE = 3  # the worker's other spare threads stay free for tidying and notifications

_being_checked: set[int] = set()
_lock = threading.Lock()


def send_due_checks(worker_process: WorkerProcess) -> None:
    """The periodic job sends a task for each project that has a goal due."""
    for project_id, path in sorted(set(due_goals().values_list("project_id", "project__path"))):
        if not is_left_to_other_hosts(path) and _has_room_for(project_id):
            send_task("check_due_goals", project_id, queue=worker_process.queue)


def refresh_goals(project_id: int) -> None:
    """Brings a project's goals and open tasks up to date, after `runs.project_watch` has seen a change."""
    project = Project.objects.filter(pk=project_id).first()
    if project is None:
        return
    try:
        context = GoalContext(project)
        sync_goals(context)
        if project.goals.exists():  # One that was removed can still have a task under way.
            update_task_states(context)
            # A commit or a new setting may have fixed the goals that are in error.
            project.goals.filter(action=GoalAction.ERROR).update(due_at=timezone.now())
    except Refused as refusal:
        fail_goals(project, str(refusal))


def check_due_goals(project_id: int, worker_process: WorkerProcess) -> None:
    """A check never waits for a thread, since what stays due is sent again at the next poll."""
    project = Project.objects.filter(pk=project_id).first()
    with _lock:
        if project is None or not _has_room_for(project_id):
            return
        _being_checked.add(project_id)
    try:
        with suppress(Stopped):
            list(check_goals(GoalContext(project, should_stop=worker_process.stopping.is_set), only_due=True))
    except Refused as refusal:
        fail_goals(project, str(refusal))
    finally:
        _being_checked.discard(project_id)


def _has_room_for(project_id: int) -> bool:
    return project_id not in _being_checked and len(_being_checked) < _CHECKS_AT_ONCE
