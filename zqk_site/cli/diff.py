"""`zqk diff`: print a run's work against its base, as the page's Files tab shows it."""

import argparse

from zqk_site.cli.resolve_run import pick_run
from zqk_site.cli.run_options import add_run_argument
from zqk_site.cli.terminal import say, warn

# `say` would drop an escape sequence and break the line at a carriage return. A reviewer must see both.
_VISIBLE = str.maketrans({"\x1b": "␛", "\r": "␍"})


def configure(parser: argparse.ArgumentParser) -> None:
    add_run_argument(parser)
    parser.add_argument(
        "--since-queued", action="store_true", help="only what changed since it was queued to merge"
    )


def run(args: argparse.Namespace) -> int:
    picked = pick_run(args.run, args.repo)
    from dashboards.runs.diffs import run_patch
    from supervision.runs.merge_queue.review import changes_since_queued

    patch = changes_since_queued(picked) if args.since_queued else run_patch(picked)
    if patch:
        say(patch.replace("\r\n", "\n").translate(_VISIBLE).removesuffix("\n"))
    else:
        warn(f"Run {picked.pk} of {picked.change.name} has changed nothing.")
    return 0
