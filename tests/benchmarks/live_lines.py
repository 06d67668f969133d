"""How long a line takes from an agent's output to a websocket, and what an idle server costs.

    python -m tests.benchmarks.live_lines [--runs 50] [--clients 20] [--seconds 10]

A real `zqk serve` runs agents that each print 100 timed lines a second. Each client follows one run, as
its page would. Then the runs end, and the clients stay connected while the server's CPU is read.
"""

import argparse
import asyncio
import json
import re
import statistics
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import psutil
from websockets.asyncio.client import connect

from tests.support.repos import make_repo
from tests.support.zqk import Zqk, add_change, wait_for

IDLE_SECONDS = 30
TALKER = """
import os, sys, time
notes, lines = os.environ["NOTES"], int(sys.argv[1])
open(f"{notes}/ready-{os.getpid()}", "w").close()
while not os.path.exists(f"{notes}/go"):
    time.sleep(0.2)
began = time.time()
for number in range(lines):
    time.sleep(max(began + number / 100 - time.time(), 0))
    print(f"line {number} at {time.time():.4f}", flush=True)
time.sleep(5)
"""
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
            for number, printed in re.findall(r"line (\d+) at ([\d.]+)", batch["html"]):
                numbers.append(int(number))
                delays.append(now - float(printed))
    assert numbers == list(range(lines)), "a line was lost or doubled"
    return delays


def cpu_reading(processes):
    return [time.monotonic(), *(sum(process.cpu_times()[:2]) for process in processes)]


def cpu_since(start, processes):
    seconds, web, worker = (now - then for then, now in zip(start, cpu_reading(processes), strict=True))
    return f"web {web / seconds:.2%} of a core, worker {worker / seconds:.2%}"


async def watch(served, session, notes, args):
    address = served.url.replace("http", "ws") + "/ws/live/?topic=run&topic=audit&run="
    options = {"origin": served.url, "additional_headers": {"Cookie": f"zqk_session={session}"}}
    sockets = [
        await connect(f"{address}{1 + n % args.runs}", max_queue=None, **options) for n in range(args.clients)
    ]
    server = psutil.Process(served.process.pid)
    processes = [server, *server.children()]
    (notes / "go").touch()
    start = cpu_reading(processes)
    followed = await asyncio.gather(*(follow(socket, 100 * args.seconds) for socket in sockets))
    percentiles = statistics.quantiles([delay for delays in followed for delay in delays], n=100)
    print(f"line to websocket: p50 {1000 * percentiles[49]:.0f} ms, p95 {1000 * percentiles[94]:.0f} ms")
    print(f"busy: {cpu_since(start, processes)}")
    guards = [child for child in processes[1].children() if "read leader" in " ".join(child.cmdline())]
    memory = sum(process.memory_info().rss for process in [*processes, *guards])
    print(f"resident: {memory / 1e6:.0f} MB in the web process, the worker and {len(guards)} guards")

    await asyncio.to_thread(wait_for, lambda: len(server.children(recursive=True)) == 1, 300)
    await asyncio.sleep(10)
    start = cpu_reading(processes)
    await asyncio.sleep(IDLE_SECONDS)
    print(f"idle, {args.clients} clients connected: {cpu_since(start, processes)}")


def main(folder, args):
    (folder / "talker.py").write_text(TALKER)
    repo = make_repo(folder / "repo", {"app.txt": "\n", "zqk.toml": f"max_concurrent_runs = {args.runs}\n"})
    names = [add_change(repo, f"change-{number}") for number in range(args.runs)]
    with closing(Zqk(folder / "zqk", folder / "links")) as zqk:
        actor = zqk.actor(apply=f"exec {sys.executable} -IS {folder}/talker.py {100 * args.seconds}")
        with zqk.serving("--repo", repo) as served:
            root = str(Path(__file__).parents[2])
            session = zqk.python(f"import sys; sys.path.append({root!r})" + START.format(names=names))
            wait_for(lambda: len(list(actor.folder.glob("ready-*"))) == args.runs, 300)
            asyncio.run(watch(served, session, actor.folder, args))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name, default in (("runs", 50), ("clients", 20), ("seconds", 10)):
        parser.add_argument(f"--{name}", type=int, default=default)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), parser.parse_args())
