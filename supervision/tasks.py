"""Celery tasks. Each takes ids, holds no rule, and is safe to deliver twice.

The forge and goals are imported where they are used, since `zqk run` needs neither and must start quickly.
"""

from celery import Task, shared_task

from supervision.notifications import sender
from supervision.runs import project_watch
from supervision.runs.actions.projects import identify_repository
from supervision.runs.execution import cleanup, loop
from supervision.runs.log_context import logging_for
from supervision.runs.merge_queue.work import work_queue


@shared_task(name="drive_run", bind=True)
def drive_run(task: Task, run_id: int) -> None:
    loop.drive(run_id, task.app.worker_process)


@shared_task(name="tidy_run")
def clean_up_run(run_id: int) -> None:
    with logging_for(run_id):
        cleanup.clean_up_run(run_id)


@shared_task(name="work_merge_queue", bind=True)
def work_merge_queue(task: Task, queue_id: int) -> None:
    work_queue(queue_id, task.app.worker_process)


@shared_task(name="send_notifications", bind=True)
def send_notifications(task: Task, target_id: int) -> None:
    sender.send_due(target_id, task.app.worker_process.stopping.is_set)


@shared_task(name="follow_project")
def follow_project(project_id: int) -> None:
    from supervision.forge import watch as forge
    from supervision.goals import background as goals

    identify_repository(project_id)
    project_watch.notice_outside_merges(project_id)
    forge.refresh_watch(project_id)
    goals.refresh_goals(project_id)


@shared_task(name="poll_forge", bind=True)
def poll_forge(task: Task, project_id: int) -> None:
    from supervision.forge import watch as forge

    forge.poll_if_due(project_id, task.app.worker_process)


@shared_task(name="check_due_goals", bind=True)
def check_due_goals(task: Task, project_id: int) -> None:
    from supervision.goals import background as goals

    goals.check_due_goals(project_id, task.app.worker_process)
