"""`zqk run`: start changes, and follow them."""

import argparse

from supervision.engine.errors import Refused
from zqk_site.bootstrap import importing, start_django


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("changes", nargs="*", metavar="CHANGE", help="a folder's name in openspec/changes")
    parser.add_argument(
        "--all", action="store_true", help="every open change that has never run, except goals' tasks"
    )
    parser.add_argument(
        "--in-order", action="store_true", help="start each from the one before, once that passes"
    )
    parser.add_argument("--repo", default=".", metavar="PATH", help="the repository (default: this one)")
    origin = parser.add_mutually_exclusive_group()
    origin.add_argument(
        "--base", default="HEAD", metavar="REF", help="the commit to start from (default: HEAD)"
    )
    origin.add_argument("--after", metavar="CHANGE", help="start from that change's branch, once it passes")
    parser.add_argument("--detach", action="store_true", help="queue them for `zqk serve`, and return")
    parser.add_argument("-v", "--verbose", action="store_true", help="print agents' and gates' output too")
    parser.add_argument("--json", action="store_true", help="print one JSON object for each run, at its end")


def run(args: argparse.Namespace) -> int:
    if bool(args.changes) == args.all:
        raise Refused("Name the changes to run, or give --all for those that have never run, but not both.")
    start_django()
    with importing():
        from zqk_site.cli.running.launch import launch

    return launch(args)
