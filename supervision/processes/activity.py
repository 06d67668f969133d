"""Whether a process tree is doing any work."""

import os
import sys
from contextlib import suppress
from typing import Literal, NamedTuple

import psutil

from supervision.processes.tree import Tree, read_proc, stat_fields

# An idle event loop, or a loop around `sleep`, stays below each. Starting any program reads a little.
BUSY_CPU_SHARE = 0.05
BUSY_READ_BYTES_PER_SECOND = 16 * 1024
BUSY_WRITTEN_BYTES_PER_SECOND = 512
_CPU_NOISE_SECONDS = 0.025  # CPU time is counted in hundredths of a second, so two of them prove nothing
_IO_COUNTERS = (b"rchar:", b"wchar:", b"write_bytes:")


class _Counters(NamedTuple):
    """A process's totals, which include the children it has waited for."""

    cpu_seconds: float = 0
    read: float = 0
    written: float = 0
    stored: float = 0


class ActivityMeter:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._totals: dict[int, _Counters] = {}
        self._runnable: set[int] = set()

    def sample(self, elapsed: float) -> Literal["cpu", "io"] | None:
        """What the tree was busy with in the `elapsed` seconds since the last sample."""
        before, was_runnable = self._totals, self._runnable
        readings = {pid: _reading(pid) for pid in self._tree.members()}
        self._totals = {pid: counters for pid, (counters, _) in readings.items()}
        self._runnable = {pid for pid, (_, runnable) in readings.items() if runnable}
        growth = [map(_growth, before.get(pid, _Counters()), now) for pid, now in self._totals.items()]
        work = _Counters(*map(sum, zip(*growth, strict=True)))
        # On a crowded machine a busy process gets little CPU, but it is always waiting for more.
        if (
            work.cpu_seconds > max(BUSY_CPU_SHARE * elapsed, _CPU_NOISE_SECONDS)
            or was_runnable & self._runnable
        ):
            return "cpu"
        reads = work.read > BUSY_READ_BYTES_PER_SECOND * elapsed
        writes = work.stored or work.written > BUSY_WRITTEN_BYTES_PER_SECOND * elapsed
        return "io" if reads or writes else None


def _growth(old: float, new: float) -> float:
    return max(new - old, 0)


def _reading(pid: int) -> tuple[_Counters, bool]:
    """Its counters, and whether it is running or waiting for a core."""
    if sys.platform == "linux":
        stat, io = stat_fields(pid), read_proc(f"{pid}/io").split()
        cpu_seconds = sum(map(int, stat[11:15])) / os.sysconf("SC_CLK_TCK")
        transfers = (int(io[io.index(name) + 1]) if name in io else 0 for name in _IO_COUNTERS)
        return _Counters(cpu_seconds, *transfers), stat[:1] == [b"R"]
    with suppress(psutil.Error):  # macOS calls a sleeping process running, and counts no I/O
        return _Counters(sum(psutil.Process(pid).cpu_times()[:4])), False
    return _Counters(), False
