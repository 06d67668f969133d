"""What masking and guarding cost: python -m tests.benchmarks.guarded_processes"""

import os
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from timeit import repeat

import psutil

from supervision.processes.masking import Masker
from supervision.processes.output import pump
from supervision.processes.watchdog import Watchdog
from tests.support.processes import shell

LINES = {
    "pytest": "tests/unit/test_some_module.py::test_a_thing_works[case-%d] PASSED   [ 42%%]\n",
    "JSON": '{"type":"assistant","session_id":"123e4567-e89b-12d3-a456-426614174000","text":"line %d"}\n',
    "a key on each": "using sk-ant-api03-abcdefghijklmnopqrstuvwx%d\n",
}


def lines_per_second(line):
    stream = Masker(os.urandom(12).hex() for _ in range(10)).stream()
    block = "".join(line % number for number in range(1000))
    return 100_000 / median(repeat(lambda: stream.feed(block), timer=time.process_time, number=100))


def supervise(script, folder, lock=None):
    with shell(script, folder, lock=lock) as child:
        watchdog = Watchdog(child, idle=1200)
        pump(child, on_output=print, should_stop=lambda: bool(watchdog.check()))


def milliseconds(action):
    return median(repeat(action, number=1, repeat=200)) * 1000


def fifty_at_once(folder):
    worker = psutil.Process()
    memory = worker.memory_info().rss
    with ThreadPoolExecutor(50) as pool:
        running = [pool.submit(supervise, "exec sleep 5", folder) for _ in range(50)]
        time.sleep(1.5)
        began = time.process_time()
        time.sleep(2)
        share = (time.process_time() - began) / 2
        guards = sum(child.memory_full_info().uss for child in worker.children() if child.name() != "sleep")
        grown = worker.memory_info().rss - memory + guards
    for future in running:
        future.result()
    print(f"50 quiet programs: {share:.1%} of a core, {grown / 1e6:.0f} MB")


def main():
    for name, line in LINES.items():
        print(f"masking, {name}: {lines_per_second(line):,.0f} lines a second of CPU")
    with tempfile.TemporaryDirectory() as name:
        guarded = milliseconds(lambda: supervise("true", Path(name), Path(name, "lock")))
        bare = milliseconds(lambda: subprocess.run(["sh", "-c", "true"], capture_output=True))
        print(f"start to end: {guarded:.1f} ms guarded, {bare:.1f} ms with subprocess.run")
        fifty_at_once(Path(name))


if __name__ == "__main__":
    main()
