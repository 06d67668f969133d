"""How long a line takes from an agent's output to a websocket, and what an idle server costs.

    python -m tests.benchmarks.live_lines [--runs 50] [--clients 20] [--seconds 10]

A real `zqk serve` runs agents in the sandbox, and each prints 100 timed lines a second. Each client follows
one run, as its page would. Memory is that of every process but the agents themselves. Proportional memory
shares out a page among the processes that map it, where a sum of resident sizes counts it for each.
Then the runs end, and the clients stay connected while the server's CPU is read.
Exit 1 where p95 is over 125 ms, proportional memory over 400 MB, or idle CPU over 2% of a core.
"""

import argparse
import asyncio
import json
import re
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from datetime import datetime
from pathlib import Path

import psutil
from websockets.asyncio.client import connect

from tests.support.repos import make_repo
from tests.support.zqk import Zqk, add_change, wait_for

IDLE_SECONDS = 20
LINE = re.compile(r"line (\d+) at ([\d.]+)")
MOST_DELAY, MOST_MEMORY, MOST_IDLE_SHARE = 0.125, 400e6, 0.02
SETTINGS = 'max_concurrent_runs = {runs}\n[[gates]]\nname = "tests"\ncommand = "test -f app.txt"\n'
TALKER = """
import os, sys, time
notes, lines = sys.argv[1], int(sys.argv[2])
open(f"{notes}/ready-{os.urandom(8).hex()}", "w").close()
while not os.path.exists(f"{notes}/go"):
    time.sleep(0.2)
began = time.time()
for number in range(lines):
    time.sleep(max(began + number / 100 - time.time(), 0))
    print(f"line {number} at {time.time():.4f}", flush=True)
while os.path.exists(f"{notes}/go"):
    time.sleep(0.5)
"""
RUNNING = "SELECT 1 FROM supervision_run WHERE state = 'running'"
START = """
from django.test import Client
from tests.support.rows import make_user
for name in {names}:
    actions.start_run(project=Project.objects.get(), change=name, actor="owner")
client = Client()
client.force_login(make_user())
print(client.cookies["zqk_session"].value)
"""


async def follow(socket, lines):
    delays, numbers = [], []
    await socket.send(json.dumps({"after": 0}))
    while len(numbers) < lines:
        if batch := json.loads(await socket.recv()).get("lines"):
            now = time.time()
            await socket.send(json.dumps({"after": batch["last"]}))
            for number, printed in LINE.findall(batch["html"]):
                numbers.append(int(number))
                delays.append(now - float(printed))
    assert numbers == list(range(lines)), "a line was lost or doubled"
    return delays


def delays_to_the_writer(zqk):
    for at, text in zqk.sql("SELECT at, text FROM supervision_event WHERE is_output"):
        stored = datetime.fromisoformat(f"{at}Z").timestamp()
        yield from (stored - float(printed) for _, printed in LINE.findall(text))


def p95_of(delays, label):
    percentiles = statistics.quantiles(delays, n=100)
    print(f"{label}: p50 {1000 * percentiles[49]:.0f} ms, p95 {1000 * percentiles[94]:.0f} ms")
    return percentiles[94]


def cpu_reading(processes):
    return [time.monotonic(), *(sum(process.cpu_times()[:2]) for process in processes)]


def cpu_since(start, processes, label):
    seconds, web, worker = (now - then for then, now in zip(start, cpu_reading(processes), strict=True))
    print(f"{label}: web {web / seconds:.2%} of a core, worker {worker / seconds:.2%}")
    return (web + worker) / seconds


def memory_of(server):
    """Prints each kind of process, and returns the proportional memory of all."""
    kinds = defaultdict(list)
    for process in [server, *server.children(recursive=True)]:
        if process.cmdline()[1:2] != ["-IS"]:  # That is an agent.
            kinds[process.name()].append(process.memory_full_info())
    kinds["all"] = [each for sizes in kinds.values() for each in sizes]
    for name, sizes in kinds.items():
        shared_out = sum(getattr(each, "pss", each.rss) for each in sizes)  # Only Linux reports it.
        resident = sum(each.rss for each in sizes)
        both = f"{shared_out / 1e6:.0f} MB proportional, {resident / 1e6:.0f} MB resident"
        print(f"memory, {name} ({len(sizes)}): {both}")
    return shared_out


async def watch(zqk, served, session, notes, args):
    address = served.url.replace("http", "ws") + "/ws/live/?topic=run&topic=audit&run="
    options = {"origin": served.url, "additional_headers": {"Cookie": f"zqk_session={session}"}}
    sockets = [
        await connect(f"{address}{1 + n % args.runs}", max_queue=None, **options) for n in range(args.clients)
    ]
    server = psutil.Process(served.process.pid)
    processes = [server, *(child for child in server.children() if child.name() != "git")]
    (notes / "go").touch()
    start = cpu_reading(processes)
    followed = await asyncio.gather(*(follow(socket, 100 * args.seconds) for socket in sockets))
    cpu_since(start, processes, "busy")
    delay = p95_of([delay for delays in followed for delay in delays], "line to websocket")
    p95_of(delays_to_the_writer(zqk), "of that, until the writer has it in a transaction")
    memory = memory_of(server)

    (notes / "go").unlink()
    await asyncio.to_thread(wait_for, lambda: not zqk.sql(RUNNING), 300)
    await asyncio.sleep(5)
    start = cpu_reading(processes)
    await asyncio.sleep(IDLE_SECONDS)
    idle = cpu_since(start, processes, f"idle, {args.clients} clients connected")
    return delay < MOST_DELAY and memory < MOST_MEMORY and idle <= MOST_IDLE_SHARE


def main(folder, args):
    notes = folder / "notes"
    notes.mkdir()
    repo = make_repo(folder / "repo", {"app.txt": "\n", "zqk.toml": SETTINGS.format(runs=args.runs)})
    names = [add_change(repo, f"change-{number}") for number in range(args.runs)]
    with closing(Zqk(folder / "zqk", folder / "links")) as zqk:
        del zqk.env["ZQK_SANDBOX"]
        command = [sys.executable, "-IS", "-c", TALKER, str(notes), str(100 * args.seconds)]
        zqk.add_agent("actor", command=command, provider="local", protocol="text", write=[str(notes)])
        with zqk.serving("--repo", repo) as served:
            root = str(Path(__file__).parents[2])
            session = zqk.python(f"import sys; sys.path.append({root!r})" + START.format(names=names))
            wait_for(lambda: len(list(notes.glob("ready-*"))) == args.runs, 300)
            print("sandbox:", *{tier for (tier,) in zqk.sql("SELECT sandbox FROM supervision_attempt")})
            return int(not asyncio.run(watch(zqk, served, session, notes, args)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name, default in (("runs", 50), ("clients", 20), ("seconds", 10)):
        parser.add_argument(f"--{name}", type=int, default=default)
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(scratch), parser.parse_args()))
