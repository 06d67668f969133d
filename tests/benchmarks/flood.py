"""One agent printing as fast as it can, while another run stays live.

    python -m tests.benchmarks.flood

The time runs from the flooding agent's first line until its last is stored. Every thousandth line holds a
key. The reference is the same lines inserted into a bare SQLite table, a row each, with no masking.
"""

import json
import sqlite3
import statistics
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import psutil

from tests.support.repos import make_repo
from tests.support.zqk import Zqk, add_change, wait_for

KEY = "sk-ant-api03-" + "aB3x" * 12
WRITE_LINES = f"""
import sys, time
with open(sys.argv[1], "w") as file:
    for number in range(int(sys.argv[2])):
        words = "token {KEY}" if number % 1000 == 0 else "compiled src/parts/module.py with no warnings"
        file.write(f"line {{number:>9}} of the build: {{words}}\\n")
"""
TICKER = "import time\nwhile True:\n    print(time.time(), flush=True)\n    time.sleep(0.02)\n"
READ_BACK = f"""
import json
flood = Event.objects.filter(run__change__name="flood", is_output=True)
lines = leaked = 0
for text in flood.values_list("text", flat=True).iterator(200):
    lines, leaked = lines + text.count("of the build"), leaked + text.count({KEY!r})
began, ended = Attempt.objects.get(run__change__name="flood").started_at, flood.latest("seq").at
ticks = Event.objects.filter(run__change__name="ticker", is_output=True)
printed = [(event.at.timestamp(), float(line)) for event in ticks for line in event.text.split()]
delays = [stored - at for stored, at in printed if began.timestamp() <= at <= ended.timestamp()]
print(json.dumps([lines, leaked, (ended - began).total_seconds(), delays]))
"""


def measure(folder, count):
    repo, log = make_repo(folder / "repo", {"app.txt": "\n"}), folder / "lines.txt"
    psutil.Popen([sys.executable, "-c", WRITE_LINES, log, str(count)]).wait()
    with closing(Zqk(folder / "zqk", folder / "links")) as zqk:
        for name, command in {"flood": ["cat", str(log)], "ticker": [sys.executable, "-c", TICKER]}.items():
            zqk.add_agent(name, command=command, provider="local", protocol="text")
            add_change(repo, name, agent=name)
        with zqk.serving() as served:
            zqk("run", "ticker", "--detach", "--repo", repo)
            (worker,) = psutil.Process(served.process.pid).children()
            wait_for(worker.children)
            time.sleep(3)
            before = peak = worker.memory_info().rss
            flood = zqk.start("run", "flood", "--repo", repo)
            while flood.process.poll() is None:
                peak = max(peak, worker.memory_info().rss)
                time.sleep(0.05)
        lines, leaked, seconds, delays = json.loads(zqk.python(READ_BACK))
    assert (lines, leaked) == (count, 0), f"{lines} lines stored, {leaked} keys unmasked"
    print(
        f"{count:>10,} lines: {seconds:.2f} s, {count / seconds:,.0f} a second; worker {before / 1e6:.0f} MB "
        f"before, {peak / 1e6:.0f} MB at most; the other run's lines stored within "
        f"{1000 * statistics.quantiles(delays, n=20)[-1]:.0f} ms (p95)"
    )
    return seconds


def reference(log):
    with closing(sqlite3.connect(log.with_suffix(".sqlite3"))) as database, log.open() as lines:
        database.executescript("PRAGMA journal_mode=WAL; CREATE TABLE log (seq INTEGER PRIMARY KEY, text)")
        began = time.perf_counter()
        rows = database.executemany("INSERT INTO log (text) VALUES (?)", ((line,) for line in lines)).rowcount
        database.commit()
        return rows / (time.perf_counter() - began)


def main(folder):
    seconds = [measure(folder / str(count), count) for count in (300_000, 1_000_000, 3_000_000)]
    print(f"ten times the lines take {seconds[2] / seconds[0]:.1f} times as long")
    print(f"reference, bare SQLite inserts: {reference(folder / '1000000/lines.txt'):,.0f} lines a second")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
