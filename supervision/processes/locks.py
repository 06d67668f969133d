"""File locks. The kernel frees one however its holder ends, `kill -9` included."""

import fcntl
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from weakref import WeakValueDictionary

from supervision.engine.durations import format_duration
from supervision.processes.guard import Guard
from supervision.processes.stopping import Stopped, never
from supervision.processes.tree import Tree

LOCK_WAIT_SECONDS = 60.0

_LONGEST_POLL_SECONDS = 0.02
_ASK_TO_STOP_SECONDS = 0.5

_thread_locks: "WeakValueDictionary[Path, threading.Lock]" = WeakValueDictionary()
_thread_locks_guard = threading.Lock()


class LockBusy(Exception):
    """Someone else held the lock for the whole wait. Nothing was started."""


def try_lock(descriptor: int, kind: int = fcntl.LOCK_EX) -> bool:
    """False where someone else holds it. It lasts until the file is closed."""
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def is_held(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return not try_lock(file.fileno(), fcntl.LOCK_SH)
    except FileNotFoundError:
        return False


@contextmanager
def locked_folder(folder: Path) -> Iterator[None]:
    """One of ZQK's threads or processes at a time. It leaves no file."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


@contextmanager
def hold_lock(
    path: Path,
    *,
    should_stop: Callable[[], bool] = never,
    lock_wait: float = LOCK_WAIT_SECONDS,
    evictable: bool = False,
) -> Iterator[None]:
    """Holds a lock for the worker's own work. Raises LockBusy or Stopped.

    A paused worker goes on with that work when it wakes, so `evict` may take only what is `evictable`.
    """
    deadline = time.monotonic() + lock_wait
    # Threads queue in memory, since sixty that polled the file would starve the one at work.
    with _thread_locks_guard:
        thread_lock = _thread_locks.setdefault(path, threading.Lock())
    while not thread_lock.acquire(timeout=min(lock_wait, _ASK_TO_STOP_SECONDS)):
        _check_wait(path, should_stop, deadline, lock_wait)
    try:
        with locked_file(path, should_stop, max(deadline - time.monotonic(), 0)) as descriptor:
            if not evictable:
                yield
                return
            guard = Guard(Tree.new().token, descriptor, [""])
        try:
            yield
        finally:
            guard.dismiss()
    finally:
        thread_lock.release()


@contextmanager
def locked_file(path: Path | None, should_stop: Callable[[], bool], wait: float) -> Iterator[int | None]:
    """Yields the locked file's descriptor, which a guard can inherit. With no path it locks nothing."""
    if path is None:
        yield None
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        deadline = time.monotonic() + wait
        pause = 0.001
        while not try_lock(descriptor):
            _check_wait(path, should_stop, deadline, wait)
            time.sleep(pause)
            pause = min(pause * 2, _LONGEST_POLL_SECONDS)
        yield descriptor
    finally:
        os.close(descriptor)


def _check_wait(path: Path, should_stop: Callable[[], bool], deadline: float, wait: float) -> None:
    if should_stop():
        raise Stopped(f"Stopped while waiting for {path}.")
    if time.monotonic() >= deadline:
        raise LockBusy(
            f"Another process has held {path} for over {format_duration(wait)}, so nothing was "
            "started. Retry when it has finished; the file's first word is its process id."
        )
