"""`zqk discard`: throw a run's work away."""

import argparse
import sys

from supervision.engine.text import printable
from zqk_site.cli.resolve_run import pick_run
from zqk_site.cli.run_options import add_run_argument
from zqk_site.cli.terminal import has_terminal, say


def configure(parser: argparse.ArgumentParser) -> None:
    add_run_argument(parser)
    parser.add_argument("-y", "--yes", action="store_true", help="don't ask first at a terminal")


def run(args: argparse.Namespace) -> int:
    picked = pick_run(args.run, args.repo)
    from supervision.runs.actions import Act
    from zqk_site.cli.running.exits import EXIT_FAILED
    from zqk_site.cli.running.perform import clean_up, perform, require

    require(picked, Act.DISCARD)
    question = (
        f"Discard run {picked.pk} of {picked.change.name}? "
        f"Its worktree and the branch {picked.branch} are deleted, with all its work."
    )
    if has_terminal() and not args.yes and not _agrees(question):
        say("Nothing was discarded.")
        return EXIT_FAILED
    discarded = perform(picked, Act.DISCARD)
    say(discarded.last_line)
    clean_up(discarded)
    return 0


def _agrees(question: str) -> bool:
    print(printable(f"{question} [y/N] "), end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")
