"""`zqk merge`: merge completed runs into the branches that they started from."""

import argparse
from typing import TYPE_CHECKING

from supervision.engine.errors import Refused
from supervision.workspace.git.checkout import WouldOverwrite
from supervision.workspace.git.merge import MergeConflict
from zqk_site.cli.resolve_run import add_run_argument, pick_run, runs_of
from zqk_site.cli.terminal import say, say_json, warn

if TYPE_CHECKING:
    from supervision.models import Run


def configure(parser: argparse.ArgumentParser) -> None:
    add_run_argument(parser, nargs="*")
    parser.add_argument("--all", action="store_true", help="every completed run of this repository")
    parser.add_argument("--json", action="store_true", help="print one JSON object for each run")


def run(args: argparse.Namespace) -> int:
    """Merges in the order given. A run that can't be merged doesn't keep the next from being tried."""
    runs = _chosen_runs(args)
    from supervision.runs.actions import Act
    from zqk_site.cli.running.exits import EXIT_FAILED, EXIT_NEEDS_PERSON
    from zqk_site.cli.running.perform import require

    if not runs:
        warn("This repository has no completed run to merge.")
    for each in runs:
        require(each, Act.MERGE)
    refusals = []
    for each in runs:
        try:
            _merge(each, as_json=args.json)
        except Refused as refusal:
            _report_refusal(each, refusal, as_json=args.json)
            refusals.append(refusal)
    if not refusals:
        return 0
    if all(isinstance(refusal, WouldOverwrite) for refusal in refusals):
        return EXIT_NEEDS_PERSON
    return EXIT_FAILED


def _chosen_runs(args: argparse.Namespace) -> "list[Run]":
    if args.all == bool(args.run):
        raise Refused("Name the runs to merge, or give --all, but not both. `zqk status` lists the runs.")
    if args.all:
        return list(runs_of(args.repo or ".").filter(state="completed", disposition=""))
    return list(dict.fromkeys(pick_run(typed, args.repo) for typed in args.run))


def _merge(run: "Run", *, as_json: bool) -> None:
    from supervision.runs.actions import Act
    from zqk_site.cli.running.perform import clean_up, perform

    merged = perform(run, Act.MERGE)
    if as_json:
        _say_result(merged, is_merged=True, reason=merged.last_line)
    else:
        say(merged.last_line)
    if not merged.verified:
        warn(f"Warning: No gate has checked the work of run {run.pk}.")
    clean_up(merged)


def _report_refusal(run: "Run", refusal: Refused, *, as_json: bool) -> None:
    warn(f"zqk: Run {run.pk} of {run.change.name} was not merged. {refusal}")
    if isinstance(refusal, MergeConflict) and run.base_branch:
        warn(f"You can: zqk update {run.pk} --follow")
    if as_json:
        _say_result(run, is_merged=False, reason=str(refusal))


def _say_result(run: "Run", *, is_merged: bool, reason: str) -> None:
    say_json(
        {
            "run": run.pk,
            "change": run.change.name,
            "branch": run.branch,
            "merged": is_merged,
            "verified": run.verified,
            "reason": reason,
        }
    )
