"""How fast `zqk anchor` reads huge logs, and in how much memory. Exits 1 if a limit is missed.

Run it with `python -m tests.benchmarks.anchor_throughput`.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

MB = 1_000_000
MIN_MB_PER_SECOND = 20
MAX_MEMORY_MB = 150
MAX_START_SECONDS = 0.3
MAX_GROWTH = 5  # of the time, for four times the size
FAILURE = "--- FAIL: TestTotal (0.00s)\n    cart_test.go:25: got 0, want 900\nFAIL\nFAIL\tshop/cart\t0.1s\n"
PASSING = "=== RUN   TestSync\n    sync_test.go:9: error: retry 3 of 5\n--- PASS: TestSync (0.00s)\n"
SHAPES = {  # name: the noise, what stands before each line, and the length of one long line
    "verbose tests": (PASSING, "", 0),
    "with a 10 MB line": (PASSING, "", 10 * MB),
    "colour, CRLF, timestamps": (
        PASSING.replace("\n", "\x1b[0m\r\n"),
        "2026-01-02T03:04:05.678Z \x1b[32m",
        0,
    ),
    "compiler warnings": ("src/a.c:7:9: warning: unused variable 'error'\n    7 |   int error;\n", "", 0),
    "logged tracebacks": (
        'Traceback (most recent call last):\n  File "a.py", line 3, in f\nOSError\n',
        "",
        0,
    ),
}


def write_log(path, megabytes, noise, prefix, long_line):
    """The failure lies in the middle, where neither the log's head nor its tail shows it."""
    noise, failure = ("".join(prefix + line for line in text.splitlines(True)) for text in (noise, FAILURE))
    block = noise * (MB // len(noise))
    blocks = (megabytes * MB - long_line) // MB
    with path.open("w", newline="") as log:
        log.writelines("a.b:1 " * 1000 for _ in range(long_line // 6000))
        log.write("\n")
        log.writelines(block + (failure if index == blocks // 2 else "") for index in range(blocks))


def measure(path):
    """CPU seconds and peak megabytes of the whole command."""
    zqk = Path(sys.executable).with_name("zqk")
    with subprocess.Popen([zqk, "anchor", "--json", path], stdout=subprocess.PIPE) as process:
        first = json.loads(process.stdout.read())["anchors"][0]
        usage = os.wait4(process.pid, 0)[2]
    if (first["file"], first["line"]) != ("cart_test.go", 25):
        sys.exit(f"The first anchor is wrong: {first}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (MB if sys.platform == "darwin" else 1000)


def main():
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "gate.log")
        log.write_text(FAILURE)
        start = min(measure(log)[0] for _ in range(5))
        print(f"a short log: {start:.2f} s")
        met = [start < MAX_START_SECONDS]
        for name, shape in SHAPES.items():
            write_log(log, 25, *shape)
            quarter, _ = measure(log)
            write_log(log, 100, *shape)
            seconds, memory = measure(log)
            speed, growth = 100 / seconds, seconds / quarter
            print(f"{name}: {speed:.0f} MB/s, {memory:.0f} MB, {growth:.1f} times as long as 25 MB")
            met += [speed >= MIN_MB_PER_SECOND, memory < MAX_MEMORY_MB, growth <= MAX_GROWTH]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
