"""When a project's forge is polled, and by whom. The database says what is due."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta

from django.utils import timezone

from supervision.engine.errors import Refused
from supervision.engine.forge_settings import ForgeSettings
from supervision.engine.text import one_line, printable
from supervision.forge.poll import Poll
from supervision.forge.polling import poll_project
from supervision.models import Event, ForgeWatch, Project
from supervision.runs.announcements import announce_runs
from supervision.runs.connections import OUTAGES
from supervision.runs.events import add_event
from supervision.runs.issues.connection import client_for
from supervision.runs.leases import LeaseLost
from supervision.runs.locking import locked
from supervision.runs.project_watch import is_left_to_other_hosts
from supervision.runs.row_leases import claim_row, is_free
from supervision.runs.wakeups import send_task
from supervision.runs.worker_process import WorkerProcess
from supervision.workspace.config.project_settings import declared_settings

# It is renewed before each write to the forge, and must outlast one slow request.
_LEASE = timedelta(minutes=3)
_RENEWED_AFTER = timedelta(seconds=10)
_AFTER_BAD_SETTINGS = 10.0

# Polls take no run's slot, so they are kept from taking all of a worker's spare threads.
_places = threading.Semaphore(2)

logger = logging.getLogger(__name__)


def refresh_watch(project_id: int) -> None:
    """Starts to watch a project whose zqk.toml has a label. Any change to [forge] brings a poll at once."""
    project = Project.objects.filter(pk=project_id).first()
    if project is None:
        return
    try:
        forge = declared_settings(project.root).forge
    except Refused:
        return  # The next poll says so.
    seen = repr(forge)
    if forge.label:
        ForgeWatch.objects.get_or_create(project=project, defaults={"settings": seen})
    outdated = ForgeWatch.objects.filter(project=project).exclude(settings=seen)
    if outdated.exists():
        outdated.update(settings=seen, due_at=timezone.now())


def send_due_polls(worker_process: WorkerProcess) -> None:
    due = ForgeWatch.objects.filter(due_at__lte=timezone.now()).select_related("project")
    for watch in due.order_by("due_at"):
        if is_free(watch) and not is_left_to_other_hosts(watch.project.path):
            send_task("poll_forge", watch.project_id, queue=worker_process.queue)


def poll_if_due(project_id: int, worker_process: WorkerProcess) -> None:
    """Does nothing if someone else is polling, or just has."""
    due = ForgeWatch.objects.filter(project=project_id, due_at__lte=timezone.now())
    if not _places.acquire(blocking=False):
        return
    try:
        with claim_row(due, "poll", timezone.now() + _LEASE) as watch, suppress(LeaseLost):
            if watch:
                _poll_and_record(watch, worker_process.stopping.is_set)
    finally:
        _places.release()


def _poll_and_record(watch: ForgeWatch, is_shutting_down: Callable[[], bool]) -> None:
    project = watch.project
    held = ForgeWatch.objects.filter(pk=watch.pk, token=watch.token)

    def confirm() -> None:
        until = held.values_list("lease_until", flat=True).first()
        renewed = timezone.now() + _LEASE
        if until is None or is_shutting_down():
            raise LeaseLost
        if renewed - until > _RENEWED_AFTER and not held.update(lease_until=renewed):
            raise LeaseLost

    every = _AFTER_BAD_SETTINGS
    try:
        forge = declared_settings(project.root).forge
        every = forge.every
        problem = _poll(project, forge, confirm)
    except Refused as refusal:
        problem = f"The forge is not being read. {refusal}"
    except (LeaseLost, *OUTAGES):
        raise
    except Exception as error:
        logger.exception("Internal error while polling the forge of %s", project.path)
        problem = f"Internal error in ZQK: {one_line(repr(error), 300)}. See the worker's log."
    due_at = timezone.now() + timedelta(seconds=every)
    is_ours = held.update(due_at=due_at, problem=printable(problem))
    if is_ours and bool(problem) != bool(watch.problem):
        _tell_runs(project, problem or "The forge is being read again.")


def _poll(project: Project, forge: ForgeSettings, confirm: Callable[[], None]) -> str:
    """Returns the first problem that it met."""
    if not forge.label and not project.issues.filter(is_settled=False).exists():
        return ""
    with client_for(project, forge) as client:
        poll = Poll(project, forge, client, confirm)
        poll_project(poll)
    return poll.problems[0] if poll.problems else ""


def _tell_runs(project: Project, text: str) -> None:
    for run_id in project.runs.filter(disposition="", pull__state="open").values_list("pk", flat=True):
        with locked(run_id) as run:
            add_event(run, Event.Kind.PROGRESS, text)
    announce_runs()
