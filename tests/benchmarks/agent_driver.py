"""What `run_agent` costs, per line and per start: python -m tests.benchmarks.agent_driver

Lines are read and masked, but not stored, and the time is the least CPU time of three.
`flood` measures the whole path.
"""

import subprocess
import tempfile
import time
from importlib import import_module
from pathlib import Path
from statistics import median
from timeit import repeat

import tomlkit

from supervision.engine.prices import context_window
from tests.benchmarks.event_formats import MARK, flooding_agent
from tests.support.agents import Ear, attempt, registry_of

COUNTS = {"plain": 600_000, "json": 200_000, "acp": 200_000, "priced-replies": 1_000, "tool-results": 20_000}


class Counter(Ear):
    lines = 0

    def entries(self, entries):
        self.lines += sum(entry.text.count(MARK) for entry in entries)


def agent_of(folder, table):
    return registry_of(folder, tomlkit.dumps({"agents": {"mine": table}}))["mine"]


def lines_per_second(folder, name, count):
    agent = agent_of(folder, flooding_agent(folder / "lines", name, count))
    counter = Counter()
    seconds = repeat(lambda: attempt(agent, folder, counter), timer=time.process_time, number=1, repeat=3)
    assert counter.lines == 3 * count
    return count / min(seconds)


def milliseconds(action):
    return median(repeat(action, number=1, repeat=21)) * 1000


def main(folder):
    import_module("supervision.agents.acp.driver")  # A worker loads this and the prices once.
    context_window("claude-sonnet-4-6")
    agent = agent_of(folder, {"command": ["/bin/echo", "Done."]})
    bare = milliseconds(lambda: subprocess.run(agent.program.command, capture_output=True))
    whole = milliseconds(lambda: attempt(agent, folder))
    print(f"An attempt of echo: {whole:.1f} ms; echo alone {bare:.1f} ms")
    rates = {name: lines_per_second(folder, name, count) for name, count in COUNTS.items()}
    for name, rate in rates.items():
        print(f"{name:15}{rate:10,.0f} a second of CPU, {rate / rates['plain']:.2f} of plain lines")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
