"""A worker's part in the merge queues. The database says what is due, so a lost message costs a moment."""

import threading

from django.db.models import QuerySet
from django.utils import timezone

from supervision.engine.text import one_line
from supervision.models import MergeEntry, MergeQueue, Run
from supervision.runs.actions.retry import send_back_to_update
from supervision.runs.audit import SUPERVISOR
from supervision.runs.merge_queue.entries import Blocked, open_entries
from supervision.runs.merge_queue.lease import claim
from supervision.runs.merge_queue.order import next_entry
from supervision.runs.merge_queue.turns import take_turns
from supervision.runs.project_watch import is_left_to_other_hosts
from supervision.runs.row_leases import is_free
from supervision.runs.wakeups import send_task
from supervision.runs.worker_process import WorkerProcess
from supervision.workspace.git.repository import open_project

_MOST_COMMITS_NAMED = 20

# Queues take no run's slot, so they are kept from taking all of a worker's spare threads.
_places = threading.Semaphore(4)


def due_queues(worker_process: WorkerProcess) -> list[MergeQueue]:
    """Lists the queues that nobody works and that have an entry due, also those whose holder has died."""
    wanted = MergeQueue.objects.filter(pk__in=_wanted_entries(worker_process).values("queue_id"))
    due = []
    for queue in wanted.select_related("project"):
        if not is_free(queue) or is_left_to_other_hosts(queue.project.path):
            continue
        entry = next_entry(queue.pk)
        if entry and entry.due_at <= timezone.now():
            due.append(queue)
    return due


def wake_due_queues(worker_process: WorkerProcess) -> None:
    for queue in due_queues(worker_process):
        send_task("work_merge_queue", queue.pk, queue=worker_process.queue)


def work_queue(queue_id: int, worker_process: WorkerProcess) -> None:
    """Works the queue until it is empty or must wait. It does nothing if someone else has the queue."""
    queue = MergeQueue.objects.select_related("project").filter(pk=queue_id).first()
    if queue is None or is_left_to_other_hosts(queue.project.path) or not _places.acquire(blocking=False):
        return
    try:
        with claim(queue_id, worker_process.stopping.is_set) as lease:
            if lease:
                take_turns(lease, _wanted_entries(worker_process).filter(queue=queue).exists, _send_back)
    finally:
        _places.release()


def _wanted_entries(worker_process: WorkerProcess) -> QuerySet[MergeEntry]:
    """A command's own worker works a queue only for as long as one of the command's runs is in it."""
    if only_runs := worker_process.worker.only_runs:
        return open_entries().filter(run__in=only_runs)
    return open_entries()


def _send_back(run: Run, entry: MergeEntry, blocked: Blocked) -> None:
    reason = f"The merge queue sent the run back, to be updated from {entry.queue.target}."
    note = f"This work could not be merged. {blocked.reason}"
    if landed := _landed_meanwhile(run, entry):
        note += f"\n\nThis has landed on {entry.queue.target} meanwhile, and must go on working:\n{landed}"
    send_back_to_update(run, SUPERVISOR, reason, note)


def _landed_meanwhile(run: Run, entry: MergeEntry) -> str:
    """Lists the target's newest commits that the run has not seen, each with the start of its message."""
    listing = ("log", "-z", "--first-parent", "--no-show-signature", f"--max-count={_MOST_COMMITS_NAMED}")
    git = open_project(run.project.root).git
    commits = git.names(*listing, "--format=%h %s. %b", f"{entry.base}..{entry.tested_against}", "--")
    return "\n".join(f"- {one_line(commit, 300)}" for commit in commits)
