"""Starting a program so that nothing of it outlives its turn, or its worker. Callers use `launcher`."""

import os
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from supervision.processes import heartbeat
from supervision.processes import tree as tree_module
from supervision.processes.guard import END_TREE_SECONDS, Guard
from supervision.processes.locks import LOCK_WAIT_SECONDS, locked_file
from supervision.processes.stopping import Stopped, never
from supervision.processes.tree import MARK_VARIABLE, Tree

_END_TREE = (sys.executable, "-I", tree_module.__file__)


class Command(NamedTuple):
    argv: Sequence[str]
    env: Mapping[str, str]
    pass_fds: Sequence[int] = ()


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
        if not self._ended and self.tree.end(patience=END_TREE_SECONDS):
            self._ended = True
            self._reaper.join(END_TREE_SECONDS)
        return self._ended

    def _reap(self, exit_signal: int) -> None:
        self.process.wait()
        os.close(exit_signal)

    def _close(self) -> None:
        os.close(self.exit_fd)
        for pipe in filter(None, (self.process.stdin, self.process.stdout, self.process.stderr)):
            pipe.close()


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
    wrap: Callable[[Command, Path], Command] = lambda command, _: command,
) -> Iterator[ChildProcess]:
    """Take the lock and start `argv`. On leaving, end all its descendants and then free the lock.

    `wrap` gets the command and a private folder that lasts as long, and returns what to start in its place.
    Raises LockBusy, Stopped, or the OSError of a program that can't start. The lock is not re-entrant.
    """
    with locked_file(lock, should_stop, lock_wait) as lock_fd:
        tree = Tree.new()
        scratch = Path(os.path.realpath(tempfile.gettempdir()), f"zqk-{tree.token}")
        guard = Guard(tree.token, lock_fd, [str(scratch), *_END_TREE])
    with ExitStack() as cleanup:
        cleanup.callback(guard.leave)
        try:
            if should_stop():  # the lock may be free only because its rightful holder is between steps
                raise Stopped("Stopped before it had started.")
            scratch.mkdir(mode=0o700)
            cleanup.callback(_remove, scratch)
            beat = heartbeat.file_in(scratch)
            beat.parent.mkdir()
            own = {"PWD": str(cwd), MARK_VARIABLE: tree.mark(), heartbeat.VARIABLE: str(beat)}
            command = wrap(Command(argv, {**env, **own}), scratch)
            process = subprocess.Popen(
                command.argv,
                cwd=cwd,
                env=command.env,
                pass_fds=command.pass_fds,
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


def _remove(scratch: Path) -> None:
    shutil.rmtree(scratch, ignore_errors=True)
    if scratch.exists():  # Tests leave folders that are read-only.
        subprocess.run(["chmod", "-R", "u+rwx", scratch], capture_output=True, check=False)
        shutil.rmtree(scratch, ignore_errors=True)
