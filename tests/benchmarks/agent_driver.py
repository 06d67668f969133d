"""What `run_agent` costs, per line and per start: python -m tests.benchmarks.agent_driver"""

import json
import resource
import subprocess
import tempfile
import time
from importlib import import_module
from pathlib import Path
from statistics import median
from timeit import repeat

from tests.support.agents import Ear, acp_stand_in, attempt, registry_of, stand_in

LINE = "tests/unit/test_some_module.py::test_a_thing_works[case-12] PASSED   [ 42%]"
CLAUDE_EVENT = {"type": "assistant", "message": {"content": [{"type": "text", "text": LINE}]}}
ACP_UPDATE = {"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": LINE + "\n"}}
ACP_EVENT = {
    "jsonrpc": "2.0",
    "method": "session/update",
    "params": {"sessionId": "s1", "update": ACP_UPDATE},
}


class Counter(Ear):
    lines = 0

    def entries(self, entries):
        self.lines += sum(entry.text.count("\n") + 1 for entry in entries)


def flood(line, count):
    return f"[sys.stdout.write({line + chr(10)!r} * 1000) for _ in range({count // 1000})]"


def throughput(name, agent, folder, count):
    counter, began, cpu_began = Counter(), time.perf_counter(), time.process_time()
    attempt(agent, folder, counter, timeout_seconds=None)
    seconds, cpu = time.perf_counter() - began, time.process_time() - cpu_began
    assert counter.lines == count
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
    print(f"{name}: {count / seconds:,.0f} lines/s, {count / cpu:,.0f} per CPU second, peak {peak} MB")


def milliseconds(action):
    return median(repeat(action, number=1, repeat=200)) * 1000


def main(folder):
    import_module("supervision.agents.acp.driver")  # a worker loads it once
    for count in (100_000, 1_000_000):
        throughput(f"{count:,} lines of text", stand_in(folder, flood(LINE, count)), folder, count)
    throughput("JSON events", stand_in(folder, flood(json.dumps(CLAUDE_EVENT), 200_000)), folder, 200_000)
    code = f"def on_prompt(params): {flood(json.dumps(ACP_EVENT), 200_000)}; return done()"
    throughput("ACP messages", acp_stand_in(folder, code), folder, 200_000)
    agent = registry_of(folder, 'agents.echo.command = ["/bin/echo", "Done."]')["echo"]
    bare = milliseconds(lambda: subprocess.run(agent.program.command, capture_output=True))
    print(
        f"An attempt of echo: {milliseconds(lambda: attempt(agent, folder)):.1f} ms; echo alone {bare:.1f} ms"
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
