"""The guard: a shell that holds a lock and waits on a pipe from the worker.

Ordinarily the worker ends the program's tree and dismisses the guard. If the worker dies, the pipe closes
and the guard ends the tree. The worker keeps no copy of the lock, so a paused worker can be evicted without
being touched.
"""

import os
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from supervision.processes.stopping import Stopped
from supervision.processes.tree import Tree

END_TREE_SECONDS = 10.0

# $0 is the tree's token, $1 its private folder, and the rest is the command that ends the tree.
_GUARD_SCRIPT = """trap '' HUP INT TERM; scratch=$1; shift; read leader; read _
[ $# = 0 ] || "$@" "$0" "$leader" || kill -s KILL -- "-$leader"; rm -rf "$scratch"
"""


class Guard:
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
    if not Tree(token).end(patience=END_TREE_SECONDS):
        return False
    with suppress(psutil.NoSuchProcess):
        guard.kill()
    return True
