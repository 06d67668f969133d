"""`zqk logs`: print a run's log. It only reads, so Ctrl-C leaves the run alone."""

import argparse
import time
from dataclasses import dataclass

from zqk_site.cli.resolve_run import pick_run
from zqk_site.cli.run_options import add_run_argument
from zqk_site.cli.terminal import say, say_json, warn

_POLL_SECONDS = 0.25


def configure(parser: argparse.ArgumentParser) -> None:
    add_run_argument(parser)
    parser.add_argument("-f", "--follow", action="store_true", help="keep printing until the run ends")
    parser.add_argument("-q", "--quiet", action="store_true", help="leave out agents' and gates' output")
    parser.add_argument("--json", action="store_true", help="print an object for each event, as the API does")


def run(args: argparse.Namespace) -> int:
    picked = pick_run(args.run, args.repo)
    from supervision.runs.presence import is_attended
    from zqk_site.cli.log_printer import LogPrinter

    log = _JsonLog(picked.pk, not args.quiet) if args.json else LogPrinter(picked.pk, say, not args.quiet)
    log.catch_up()
    if args.follow and picked.is_live and not is_attended(picked):
        warn("No worker is running for it, so nothing happens until you start `zqk serve` or `zqk worker`.")
    while args.follow and picked.is_live:
        time.sleep(_POLL_SECONDS)
        # The state is read before the log, so that the last lines are not missed.
        picked.refresh_from_db(fields=["state"])
        log.catch_up()
    return 0


@dataclass
class _JsonLog:
    run_id: int
    with_output: bool
    cursor: int = 0

    def catch_up(self) -> None:
        from dashboards.api.run_shapes import Event
        from supervision.runs.events import events_after

        while events := events_after(self.run_id, self.cursor, output=self.with_output):
            self.cursor = events[-1].seq
            for event in events:
                say_json(Event.from_orm(event).model_dump(mode="json"))
