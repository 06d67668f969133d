"""Running a program so that nothing of it outlives its turn, or its worker.

The guard is a shell that holds the lock and waits on a pipe from the worker. Ordinarily the worker ends
the program's tree and dismisses the guard. If the worker dies, the pipe closes and the guard ends the
tree. The worker keeps no copy of the lock, so a paused worker can be evicted without being touched.
"""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from supervision.engine.durations import format_duration
from supervision.processes import heartbeat
from supervision.processes import tree as tree_module
from supervision.processes.locks import try_lock
from supervision.processes.tree import MARK_VARIABLE, Tree

LOCK_WAIT_SECONDS = 60.0
_PATIENCE_SECONDS = 10.0

# $0 is the tree's token, $1 the heartbeat file, and the rest is the command that ends the tree.
_GUARD_SCRIPT = """trap '' HUP INT TERM; beat=$1; shift; read leader; read _
[ $# = 0 ] || "$@" "$0" "$leader" || kill -s KILL -- "-$leader"; rm -f "$beat"
"""
_END_TREE = (sys.executable, "-I", tree_module.__file__)


class LockBusy(Exception):
    """Someone else held the lock for the whole wait. Nothing was started."""


class Stopped(Exception):
    """`should_stop` said so during the wait for the lock, or the lock was taken away by `evict`."""


def never() -> bool:
    return False


class ChildProcess:
    """A running program. `process` has its pipes, unbuffered, and its exit code."""

    def __init__(self, process: "subprocess.Popen[bytes]", tree: Tree, heartbeat_file: Path) -> None:
        self.process = process
        self.tree = tree
        self.heartbeat_file = heartbeat_file
        # Becomes readable the moment the program exits, whoever still holds its pipes.
        self.exit_fd, exit_signal = os.pipe()
        self._ended = False
        self._reaper = threading.Thread(target=self._reap, args=(exit_signal,), daemon=True)
        self._reaper.start()

    def end(self) -> bool:
        """End the program and all its descendants now. What they printed can still be read."""
        if not self._ended and self.tree.end(patience=_PATIENCE_SECONDS):
            self._ended = True
            self._reaper.join(_PATIENCE_SECONDS)
        return self._ended

    def _reap(self, exit_signal: int) -> None:
        self.process.wait()
        os.close(exit_signal)

    def _close(self) -> None:
        os.close(self.exit_fd)
        for pipe in filter(None, (self.process.stdin, self.process.stdout, self.process.stderr)):
            pipe.close()
        self.heartbeat_file.unlink(missing_ok=True)


@contextmanager
def supervised_process(
    argv: Sequence[str],
    *,
    cwd: Path,
    env: Mapping[str, str],
    lock: Path | None,
    stdin: int = subprocess.PIPE,
    merge_stderr: bool = False,
    should_stop: Callable[[], bool] = never,
    lock_wait: float = LOCK_WAIT_SECONDS,
) -> Iterator[ChildProcess]:
    """Take the lock and start `argv`. On leaving, end all its descendants and then free the lock.

    Raises LockBusy, Stopped, or the OSError of a program that can't start. The lock is not re-entrant.
    """
    with _locked(lock, should_stop, lock_wait) as lock_fd:
        tree = Tree.new()
        beat = heartbeat.file_for(tree.token)
        guard = _Guard(tree.token, lock_fd, [str(beat), *_END_TREE])
    with ExitStack() as cleanup:
        cleanup.callback(guard.leave)
        try:
            if should_stop():  # the lock may be free only because its rightful holder is between steps
                raise Stopped("Stopped before it had started.")
            process = subprocess.Popen(
                argv,
                cwd=cwd,
                env={**env, "PWD": str(cwd), MARK_VARIABLE: tree.mark(), heartbeat.VARIABLE: str(beat)},
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT if merge_stderr else subprocess.PIPE,
                bufsize=0,
                start_new_session=True,  # also: no terminal to wait on for a password
            )
        except (OSError, Stopped):
            guard.dismiss()
            raise
        tree.adopt(process.pid)
        child = ChildProcess(process, tree, beat)
        cleanup.callback(child._close)
        try:
            guard.watch(process.pid)
            yield child
        finally:
            if child.end():
                guard.dismiss()


@contextmanager
def hold_lock(
    path: Path,
    *,
    should_stop: Callable[[], bool] = never,
    lock_wait: float = LOCK_WAIT_SECONDS,
    evictable: bool = False,
) -> Iterator[None]:
    """Hold the lock that `guardian` takes, for the worker's own work. Raises LockBusy or Stopped.

    A paused worker goes on with that work when it wakes, so `evict` may take only what is `evictable`.
    """
    with _locked(path, should_stop, lock_wait) as lock_fd:
        if not evictable:
            yield
            return
        guard = _Guard(Tree.new().token, lock_fd, [""])
    try:
        yield
    finally:
        guard.dismiss()


def evict(lock_path: Path, *, only_if_paused: bool = False) -> bool:
    """End the tree that holds the lock, and free it. False if there was no such holder.

    The holder's worker is not signalled. `only_if_paused` is for a lock that healthy runs share.
    """
    try:
        pid, token = lock_path.read_text().split()
        guard = psutil.Process(int(pid))
        if token not in guard.cmdline():  # the note is old, and the id now someone else's
            return False
        if only_if_paused and psutil.Process(guard.ppid()).status() != psutil.STATUS_STOPPED:
            return False
    except (OSError, ValueError, psutil.Error):
        return False
    if not Tree(token).end(patience=_PATIENCE_SECONDS):
        return False
    with suppress(psutil.NoSuchProcess):
        guard.kill()
    return True


class _Guard:
    def __init__(self, token: str, lock_fd: int | None, arguments: Sequence[str]) -> None:
        self._shell = subprocess.Popen(
            ["/bin/sh", "-c", _GUARD_SCRIPT, token, *arguments],
            cwd="/",
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            bufsize=0,
            pass_fds=[] if lock_fd is None else [lock_fd],
            start_new_session=True,
        )
        assert self._shell.stdin
        self._pipe = self._shell.stdin
        if lock_fd is not None:
            with suppress(OSError):  # a full disk costs only the note that `evict` reads
                os.pwrite(lock_fd, f"{self._shell.pid:<10} {token}\n".encode(), 0)

    def watch(self, leader: int) -> None:
        try:
            self._pipe.write(b"%d\n" % leader)
        except BrokenPipeError:
            raise Stopped("Another worker has taken over the lock.") from None

    def dismiss(self) -> None:
        self._shell.kill()
        self._shell.wait()
        self._pipe.close()

    def leave(self) -> None:
        """A guard that wasn't dismissed takes over, and keeps the lock until the tree is gone."""
        self._pipe.close()


@contextmanager
def _locked(path: Path | None, should_stop: Callable[[], bool], wait: float) -> Iterator[int | None]:
    if path is None:
        yield None
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    fd = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        deadline, pause = time.monotonic() + wait, 0.001
        while not try_lock(fd):
            if should_stop():
                raise Stopped(f"Stopped while waiting for {path}.")
            if time.monotonic() >= deadline:
                raise LockBusy(
                    f"Another process has held {path} for over {format_duration(wait)}, so nothing was "
                    "started. Retry when it has finished; the file's first word is its process id."
                )
            time.sleep(pause)
            pause = min(pause * 2, 0.02)
        yield fd
    finally:
        os.close(fd)
