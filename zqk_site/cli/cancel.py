"""`zqk cancel`: stop runs."""

import argparse
import time

from supervision.engine.errors import Refused
from zqk_site.cli import EXIT_REFUSED
from zqk_site.cli.resolve_run import pick_run
from zqk_site.cli.run_options import add_run_argument
from zqk_site.cli.terminal import say, warn

_WAIT_SECONDS = 20.0
_POLL_SECONDS = 0.2


def configure(parser: argparse.ArgumentParser) -> None:
    add_run_argument(parser, nargs="+")


def run(args: argparse.Namespace) -> int:
    """A run that has just ended doesn't keep the others from being stopped."""
    picked = dict.fromkeys(pick_run(typed, args.repo) for typed in args.run)
    from supervision.runs.actions import Act
    from zqk_site.cli.running.perform import perform

    stopping = []
    for each in picked:
        try:
            stopping.append(perform(each, Act.CANCEL))
        except Refused as refusal:
            warn(f"zqk: {refusal}")
    deadline = time.monotonic() + _WAIT_SECONDS
    for each in stopping:
        while each.is_live and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
            each.refresh_from_db()
        state = "is being cancelled: its worker is stopping the agent" if each.is_live else f"is {each.state}"
        say(f"Run {each.pk} of {each.change.name} {state}.")
    return 0 if len(stopping) == len(picked) else EXIT_REFUSED
