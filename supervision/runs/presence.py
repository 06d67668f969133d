"""Which workers are alive. On this host a file lock tells at once; elsewhere their reports do."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from django.conf import settings

from supervision.models import Run, Worker
from supervision.processes.locks import is_held
from supervision.runs.connections import OUTAGES, release_connection
from supervision.runs.wakeups import delete_queue, worker_queue
from supervision.workspace.home import home_folder


def _lock_file(worker_name: str) -> Path:
    return home_folder("workers") / f"{worker_name}.lock"


@contextmanager
def alive_as(name: str) -> Iterator[None]:
    """Makes `lives_on_this_host` true. The kernel frees the lock however the process ends."""
    with _lock_file(name).open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        try:
            yield
        finally:
            remove_sign_of_life(name)


def remove_sign_of_life(name: str) -> None:
    _lock_file(name).unlink(missing_ok=True)


@contextmanager
def present(worker: Worker) -> Iterator[None]:
    with alive_as(worker.name):
        worker.save()
        release_connection()
        try:
            yield
        finally:
            with suppress(*OUTAGES):  # the next worker forgets it
                forget(worker)


def forget(worker: Worker) -> None:
    remove_sign_of_life(worker.name)
    # Its row is the only note of its queue, so it stays until that has gone.
    if not worker.reads_broker or delete_queue(worker_queue(worker.name)):
        Worker.objects.filter(name=worker.name).delete()


def lives_on_this_host(worker_name: str) -> bool:
    return is_held(_lock_file(worker_name))


def is_alive(worker: Worker) -> bool:
    return lives_on_this_host(worker.name) if worker.host == settings.ZQK_HOST_ID else worker.is_reporting


def live_workers() -> list[Worker]:
    return [worker for worker in Worker.objects.order_by("started_at") if is_alive(worker)]


def is_attended(run: Run) -> bool:
    """Whether some live worker has the run, or would take it when it is due."""
    host = run.host or settings.ZQK_HOST_ID  # another host's worker may not see the repository
    return any(
        worker.host == host and worker.is_reporting and (not worker.only_runs or run.pk in worker.only_runs)
        for worker in live_workers()
    )
