"""Finding and ending every process that descends from one guarded program.

Parentage is lost when a daemon forks twice, so the program is marked in ways that its descendants
inherit. This file imports nothing of ZQK's: a guard runs it as a script once its worker has died.
"""

import math
import os
import resource
import signal
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

MARK_VARIABLE = "SUPERVISED_BY"
GRACE_SECONDS = 1.0

_HAS_PROC = sys.platform == "linux"
# Linux keeps this limit and has long stopped enforcing it. Unlike the environment, it survives
# `env -i` and servers that overwrite their title.
_RLIMIT_LOCKS = 10
# Too few for process ids to have gone full circle, and few enough to probe one by one.
_FEW_FORKS = 3_000


class Process(NamedTuple):
    pid: int
    parent: int
    session: int
    started: float


class Tree:
    """The descendants of one program, which must be started in a session of its own."""

    def __init__(self, token: str, *, leader: int | None = None) -> None:
        self.token = token
        self._leader = leader
        self._origin: tuple[int, int] | None = None
        self._seen: set[tuple[int, float]] = set()

    @classmethod
    def new(cls) -> "Tree":
        tree = cls(os.urandom(7).hex())
        if _HAS_PROC:
            tree._origin = (_last_pid(), _forks_since_boot())
        return tree

    def mark(self) -> str:
        """The value for MARK_VARIABLE. It keeps the mark of a ZQK that supervises this one."""
        return f"{os.environ.get(MARK_VARIABLE, '')} {self.token}".strip()

    def adopt(self, leader: int) -> None:
        if sys.platform == "linux":
            with suppress(OSError, ValueError):
                resource.prlimit(leader, _RLIMIT_LOCKS, (int(self.token, 16), resource.RLIM_INFINITY))
        self._leader = leader

    def members(self) -> list[int]:
        """The living ones: those marked, and whatever shares a session with them or is their child."""
        everyone = list(self._from_proc() if _HAS_PROC else _from_psutil())
        relatives = defaultdict(list)
        for process in everyone:
            relatives["session", process.session].append(process)
            relatives["parent", process.parent].append(process)
        waiting = [process for process in everyone if self._is_marked(process)]
        if self._leader not in {process.session for process in everyone}:
            self._leader = None  # the session is over, and its number may go to a stranger
        found = set()
        while waiting:
            found.add(process := waiting.pop())
            waiting += relatives.pop(("session", process.session), [])
            waiting += relatives.pop(("parent", process.pid), [])
        self._seen = {(process.pid, process.started) for process in found}
        return [process.pid for process in found]

    def end(self, *, patience: float = math.inf) -> bool:
        """Ask them to stop, then kill them. False if some outlast `patience`, as on a hung disk."""
        began, pause = time.monotonic(), 0.0005
        asked: set[int] = set()
        while living := [pid for pid in self.members() if _send(pid, 0)]:
            waited = time.monotonic() - began
            if waited > patience:
                return False
            for pid in living:
                if waited >= GRACE_SECONDS:
                    _send(pid, signal.SIGKILL)
                elif pid not in asked:
                    _send(pid, signal.SIGTERM)
                    _send(pid, signal.SIGCONT)
            asked.update(living)
            time.sleep(pause)
            pause = min(pause * 2, 0.05)
        return True

    def _is_marked(self, process: Process) -> bool:
        if process.session == self._leader or (process.pid, process.started) in self._seen:
            return True
        if sys.platform == "linux":
            with suppress(OSError, ValueError):
                if resource.prlimit(process.pid, _RLIMIT_LOCKS)[0] == int(self.token, 16):
                    return True
        return self.token in _mark_of(process.pid).split()

    def _from_proc(self) -> Iterator[Process]:
        last = _last_pid()
        if self._origin and 0 < self._origin[0] < last and _forks_since_boot() - self._origin[1] < _FEW_FORKS:
            yield from _read_range(self._origin[0], last)
        else:
            listed = (_read_stat(int(name)) for name in os.listdir("/proc") if name.isdigit())
            yield from filter(None, listed)
        for _ in range(5):  # a daemon may have forked and left while the others were being read
            previous, last = last, _last_pid()
            if last <= previous:
                break
            yield from _read_range(previous, last)


def _send(pid: int, number: int) -> bool:
    try:
        os.kill(pid, number)
    except OSError:  # gone, or another user's by way of sudo
        return False
    return True


def read_proc(name: str) -> bytes:
    try:
        with open(f"/proc/{name}", "rb", buffering=0) as file:
            return file.read()
    except OSError:
        return b""


def stat_fields(pid: int) -> list[bytes]:
    """What follows the program's name in /proc/PID/stat, so field 3 of proc(5) is at index 0."""
    return read_proc(f"{pid}/stat").rpartition(b")")[2].split()


def _last_pid() -> int:
    return int(read_proc("loadavg").rpartition(b" ")[2] or 0)


def _forks_since_boot() -> int:
    return int(read_proc("stat").partition(b"\nprocesses ")[2].partition(b"\n")[0] or 0)


def _read_range(after: int, last: int) -> Iterator[Process]:
    for pid in range(after + 1, last + 1):
        try:
            os.getsid(pid)  # far cheaper than a failed open
        except OSError:
            continue
        if process := _read_stat(pid):
            yield process


def _read_stat(pid: int) -> Process | None:
    if not (fields := stat_fields(pid)):
        return None
    is_thread = fields[35] == b"-1"
    is_dead = fields[0] in b"ZX" and int(fields[17]) <= 1  # a zombie's other threads may still run
    if is_thread or is_dead:
        return None
    return Process(pid, parent=int(fields[1]), session=int(fields[3]), started=int(fields[19]))


def _from_psutil() -> Iterator[Process]:
    import psutil

    for pid in psutil.pids():
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if pid and process.status() != psutil.STATUS_ZOMBIE:
                yield Process(pid, process.ppid(), os.getsid(pid), process.create_time())


def _mark_of(pid: int) -> str:
    if _HAS_PROC:
        value = (b"\0" + read_proc(f"{pid}/environ")).partition(f"\0{MARK_VARIABLE}=".encode())[2]
        return value.partition(b"\0")[0].decode(errors="replace")
    import psutil

    try:
        return psutil.Process(pid).environ().get(MARK_VARIABLE, "")
    except (psutil.Error, OSError):
        return ""


if __name__ == "__main__":
    Tree(sys.argv[1], leader=int(sys.argv[2]) if sys.argv[2] else None).end()
