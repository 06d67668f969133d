"""How much work a process tree has done."""

import os
import sys
from contextlib import suppress
from dataclasses import dataclass

import psutil

from supervision.processes.tree import Tree, read_proc, stat_fields


@dataclass(frozen=True)
class Work:
    cpu_seconds: float = 0.0
    io_bytes: int = 0


class ActivityMeter:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._totals: dict[int, Work] = {}

    def sample(self) -> Work:
        """The work since the last sample. A process's totals include the children it has waited for."""
        before, self._totals = self._totals, {pid: _total(pid) for pid in self._tree.members()}
        pairs = [(before.get(pid, Work()), total) for pid, total in self._totals.items()]
        return Work(
            cpu_seconds=sum(max(new.cpu_seconds - old.cpu_seconds, 0) for old, new in pairs),
            io_bytes=sum(max(new.io_bytes - old.io_bytes, 0) for old, new in pairs),
        )


def _total(pid: int) -> Work:
    if sys.platform == "linux":
        ticks = sum(map(int, stat_fields(pid)[11:15]))
        counters = read_proc(f"{pid}/io").split()
        return Work(ticks / os.sysconf("SC_CLK_TCK"), sum(map(int, counters[1:4:2])))
    with suppress(psutil.Error):
        return Work(sum(psutil.Process(pid).cpu_times()[:4]))
    return Work()
