"""Celery tasks. Each takes ids, calls one function, and is safe to deliver twice."""

from celery import Task, shared_task

from supervision.goals import watching
from supervision.notifications import sending
from supervision.runs.execution import loop, tidying
from supervision.runs.log_context import logging_for


@shared_task(name="drive_run", bind=True)
def drive_run(task: Task, run_id: int) -> None:
    loop.drive(run_id, task.app.crew)


@shared_task(name="tidy_run")
def tidy_run(run_id: int) -> None:
    with logging_for(run_id):
        tidying.tidy(run_id)


@shared_task(name="send_notifications", bind=True)
def send_notifications(task: Task, target_id: int) -> None:
    sending.send_due(target_id, task.app.crew.stopping.is_set)


@shared_task(name="follow_project")
def follow_project(project_id: int) -> None:
    watching.follow_project(project_id)


@shared_task(name="check_due_goals", bind=True)
def check_due_goals(task: Task, project_id: int) -> None:
    watching.check_due_goals(project_id, task.app.crew)
