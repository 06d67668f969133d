"""One agent printing as fast as it can, in each format, while another run stays live.

    python -m tests.benchmarks.flood [--scale 1.0]

A real `zqk serve` runs them in the sandbox. The time runs from when a flood's first line is stored until its
last is. Every thousandth line holds a key. The reference for events is a million plain lines, and for those
it is the same lines inserted into a bare SQLite table, a row each, with no masking.
Exit 1 where JSON or ACP messages come at under a third of the rate of plain lines.
"""

import argparse
import json
import sqlite3
import statistics
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import psutil

from tests.benchmarks.event_formats import KEY, MARK, flooding_agent
from tests.support.repos import make_repo
from tests.support.zqk import Zqk, add_change, wait_for

# By the change's name: its format, and its lines.
FLOODS = {
    "plain-short": ("plain", 300_000),
    "plain": ("plain", 1_000_000),
    "plain-long": ("plain", 3_000_000),
    "json": ("json", 500_000),
    "acp": ("acp", 500_000),
    "priced-replies": ("priced-replies", 20_000),
    "tool-results": ("tool-results", 20_000),
}
TICKER = "import time\nwhile True:\n    print(time.time(), flush=True)\n    time.sleep(0.02)\n"
READ_BACK = f"""
import json
output = Event.objects.filter(is_output=True, attempt__uses_agent=True).order_by("seq")
ticks = output.filter(run__change__name="ticker")
printed = [(event.at.timestamp(), float(line)) for event in ticks for line in event.text.split()]
found = {{}}
for name in {list(FLOODS)}:
    lines = leaked = 0
    times = []
    for text, at in output.filter(run__change__name=name).values_list("text", "at").iterator(200):
        lines, leaked = lines + text.count({MARK!r}), leaked + text.count({KEY!r})
        times += [at.timestamp()] if {MARK!r} in text else []
    delays = [stored - at for stored, at in printed if times[0] <= at <= times[-1]]
    found[name] = [lines, leaked, times[-1] - times[0], delays]
print(json.dumps(found))
"""


def peak_memory(worker, flood):
    peak = 0
    while flood.process.poll() is None:
        peak = max(peak, worker.memory_info().rss)
        time.sleep(0.05)
    return peak


def measure(folder, counts):
    """Prints each flood's row, and returns its lines a second."""
    logs = folder / "logs"
    logs.mkdir()
    repo = make_repo(folder / "repo", {"app.txt": "\n", "zqk.toml": f'[sandbox]\nread = ["{logs}"]\n'})
    with closing(Zqk(folder / "zqk", folder / "links")) as zqk:
        del zqk.env["ZQK_SANDBOX"]
        zqk.add_agent("ticker", command=[sys.executable, "-IS", "-c", TICKER], protocol="text")
        for name, count in counts.items():
            zqk.add_agent(name, **flooding_agent(logs / name, FLOODS[name][0], count))
        for name in ("ticker", *counts):
            add_change(repo, name, agent=name)
        with zqk.serving() as served:
            zqk("run", "ticker", "--detach", "--repo", repo)
            (worker,) = psutil.Process(served.process.pid).children()
            wait_for(lambda: zqk.sql("SELECT 1 FROM supervision_event WHERE is_output LIMIT 1"))
            print(f"the worker holds {worker.memory_info().rss / 1e6:.0f} MB before the floods")
            peaks = {name: peak_memory(worker, zqk.start("run", name, "--repo", repo)) for name in counts}
        found = json.loads(zqk.python(READ_BACK))
    rates = {name: lines / seconds for name, (lines, _, seconds, _) in found.items()}
    print(
        f"{'':15}{'lines':>10}{'a second':>10}{'of plain':>10}{'peak, MB':>10}  other run's lines stored, p95"
    )
    for name, (lines, leaked, _, delays) in found.items():
        assert (lines, leaked) == (counts[name], 0), f"{name}: {lines} lines stored, {leaked} keys unmasked"
        delay = f"{1000 * statistics.quantiles(delays, n=20)[-1]:.0f} ms" if len(delays) > 1 else ""
        share = rates[name] / rates["plain"]
        print(f"{name:15}{lines:10,}{rates[name]:10,.0f}{share:10.2f}{peaks[name] / 1e6:10.0f}  {delay}")
    return rates


def reference(log):
    with closing(sqlite3.connect(log.with_suffix(".sqlite3"))) as database, log.open() as lines:
        database.executescript("PRAGMA journal_mode=WAL; CREATE TABLE log (seq INTEGER PRIMARY KEY, text)")
        began = time.perf_counter()
        rows = database.executemany("INSERT INTO log (text) VALUES (?)", ((line,) for line in lines)).rowcount
        database.commit()
        return rows / (time.perf_counter() - began)


def main(folder, scale):
    rates = measure(folder, {name: int(count * scale) for name, (_, count) in FLOODS.items()})
    print(
        f"ten times the plain lines take {10 * rates['plain-short'] / rates['plain-long']:.1f} times as long"
    )
    print(f"reference, bare SQLite inserts: {reference(folder / 'logs/plain'):,.0f} lines a second")
    return int(3 * min(rates["json"], rates["acp"]) < rates["plain"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the number of lines")
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(scratch), parser.parse_args().scale))
