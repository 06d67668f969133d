import argparse
import os
from pathlib import Path

from supervision.engine.durations import parse_duration
from supervision.engine.errors import Refused
from supervision.processes import heartbeat
from zqk_site.cli.terminal import warn


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--for",
        dest="length",
        default="0s",
        metavar="TIME",
        help="how long the silence may last, such as 30m (default: 0s, which cancels an earlier --for)",
    )


def run(args: argparse.Namespace) -> int:
    try:
        seconds = parse_duration(args.length)
    except ValueError as error:
        raise Refused(f"--for {error}.") from error
    if file := os.environ.get(heartbeat.VARIABLE):
        heartbeat.announce(Path(file), seconds)
    else:  # This is no failure, because the same script is also run by hand.
        warn("zqk: not inside a run, so `zqk heartbeat` does nothing.")
    return 0
