"""`zqk merge`: queue completed runs to land on their target branches, and follow them to the end."""

import argparse
from typing import TYPE_CHECKING

from supervision.engine.errors import Refused
from zqk_site.cli.resolve_run import pick_run, runs_of
from zqk_site.cli.run_options import add_run_argument
from zqk_site.cli.terminal import local_actor, say, say_json, warn

if TYPE_CHECKING:
    from supervision.models import Run
    from supervision.runs.actions.merge import MergePlan


def configure(parser: argparse.ArgumentParser) -> None:
    add_run_argument(parser, nargs="*")
    parser.add_argument("--all", action="store_true", help="every completed run of this repository")
    parser.add_argument(
        "--anyway", action="store_true", help="merge even if the gates fail; the commit says so"
    )
    parser.add_argument("--title", default="", metavar="TEXT", help="the commit's title, for one run")
    parser.add_argument(
        "--into", metavar="BRANCH", help="merge into this branch (default: the one it began on)"
    )
    parser.add_argument("--leave", action="store_true", help="take the runs out of the queue instead")
    parser.add_argument("--json", action="store_true", help="print one JSON object for each run")


def run(args: argparse.Namespace) -> int:
    runs = _chosen_runs(args)
    from zqk_site.cli.running.exits import EXIT_FAILED
    from zqk_site.cli.running.merge_tail import merge_and_follow

    if args.leave:
        return _leave_queue(runs, as_json=args.json)
    if not runs:
        warn("This repository has no completed run to merge. `zqk status` lists its runs.")
        return 0
    plans = _plan_merges(runs, args)
    status = merge_and_follow(plans, local_actor(), as_json=args.json)
    return status if len(plans) == len(runs) else EXIT_FAILED


def _chosen_runs(args: argparse.Namespace) -> "list[Run]":
    if args.all == bool(args.run):
        raise Refused("Name the runs to merge, or give --all, but not both. `zqk status` lists the runs.")
    if args.title and len(args.run) != 1:
        raise Refused("--title is for one commit. Name one run with it.")
    if not args.all:
        return list(dict.fromkeys(pick_run(typed, args.repo) for typed in args.run))
    completed = runs_of(args.repo or ".").filter(state="completed", disposition="", issue=None)
    from supervision.models.merges import OPEN_STATES

    if args.leave:
        return list(completed.filter(merge_state__in=OPEN_STATES))
    return list(completed)


def _plan_merges(runs: "list[Run]", args: argparse.Namespace) -> "list[MergePlan]":
    """Checks every run before any is queued. Under --all, one that is refused doesn't hold up the rest."""
    from supervision.runs.actions import Act, plan_merge
    from zqk_site.cli.running.merge_tail import merge_report
    from zqk_site.cli.running.perform import require

    plans = []
    for each in runs:
        try:
            require(each, Act.MERGE)
            plans.append(plan_merge(each.pk, anyway=args.anyway, title=args.title, into=args.into))
        except Refused as refusal:
            if args.all and args.json:
                say_json(merge_report(each) | {"reason": str(refusal)})
            if not args.all or (each is runs[-1] and not plans):
                raise
            warn(f"zqk: {refusal}")
    return plans


def _leave_queue(runs: "list[Run]", *, as_json: bool) -> int:
    from supervision.runs.actions import Act
    from zqk_site.cli.running.merge_tail import merge_report
    from zqk_site.cli.running.perform import perform, require

    for each in runs:
        require(each, Act.LEAVE_QUEUE)
    for each in runs:
        left = perform(each, Act.LEAVE_QUEUE)
        if as_json:
            say_json(merge_report(left))
        else:
            say(f"Run {left.pk} of {left.change.name}: {left.last_line}")
    return 0
