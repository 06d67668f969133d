"""`zqk worker`: work on any run until stopped."""

import argparse
import os
import signal
import sys
import threading
from contextlib import suppress
from queue import Empty, SimpleQueue

from supervision.engine.errors import Refused
from zqk_site.bootstrap import start_django
from zqk_site.cli.terminal import say


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--slots",
        type=int,
        metavar="N",
        help="how many runs it works on at once (default: ZQK_WORKER_SLOTS, or 64)",
    )
    # `zqk serve` holds the other end, so its worker ends with it even after a `kill -9`.
    parser.add_argument("--until-stdin-closes", action="store_true", help=argparse.SUPPRESS)


def run(args: argparse.Namespace) -> int:
    if args.slots is not None and args.slots < 1:
        raise Refused("--slots must be 1 or more.")
    start_django()
    from zqk_site.workers.shared import shared_worker

    asked_to_stop: SimpleQueue[None] = SimpleQueue()  # Unlike an Event, it is safe in a signal handler.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda *_: asked_to_stop.put(None))
    if args.until_stdin_closes:
        threading.Thread(target=_put_at_end_of_input, args=[asked_to_stop], daemon=True).start()
    with shared_worker(args.slots) as worker_process:
        if not args.until_stdin_closes:
            worker = worker_process.worker
            say(f"Worker {worker.name} is ready, with {worker.slots} slots. Ctrl-C stops it.")
        while not worker_process.stopping.is_set():
            with suppress(Empty):
                asked_to_stop.get(timeout=1)
                return 0
    return 1


def _put_at_end_of_input(queue: SimpleQueue[None]) -> None:
    os.read(sys.stdin.fileno(), 1)  # Nothing is ever written.
    queue.put(None)
