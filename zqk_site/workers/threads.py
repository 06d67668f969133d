"""The threads that every worker has."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from supervision.runs.presence import present
from supervision.runs.worker_process import WorkerProcess

# Runs can't take these threads, so goal checks, notifications and clean-up never wait for a slot.
SPARE_THREADS = 8
STOPPING_SECONDS = 20.0
NOT_RELEASED = "Could not release every run in time. The next worker picks them up."


@contextmanager
def keeping_leases(worker_process: WorkerProcess) -> Iterator[None]:
    """Shows the worker as alive, and renews its leases, for the length of the block."""
    finished = threading.Event()
    with present(worker_process.worker):
        keeper = start_thread("leases", worker_process.keep_leases, finished)
        try:
            yield
        finally:
            finished.set()
            keeper.join(STOPPING_SECONDS)


def start_thread(name: str, target: Callable[..., None], *args: object) -> threading.Thread:
    thread = threading.Thread(target=target, args=args, name=name, daemon=True)
    thread.start()
    return thread
