"""`zqk update`: merge the base branch's new commits into a run."""

import argparse

from supervision.engine.errors import Refused
from supervision.engine.text import one_line
from zqk_site.cli.resolve_run import pick_run
from zqk_site.cli.run_options import add_follow_argument, add_run_argument


def configure(parser: argparse.ArgumentParser) -> None:
    add_run_argument(parser)
    parser.add_argument(
        "--keep",
        nargs=2,
        action="append",
        default=[],
        metavar=("run|target", "PATH"),
        help="the side to keep in a conflict that has no markers; give it once for each file",
    )
    add_follow_argument(parser)


def run(args: argparse.Namespace) -> int:
    for side, _ in args.keep:
        if side not in ("run", "target"):
            raise Refused(f'--keep takes "run" or "target" and then a path, not "{one_line(side)}".')
    args.keep = {path.removeprefix("./"): side for side, path in args.keep}
    picked = pick_run(args.run, args.repo)
    from supervision.runs.actions import Act
    from zqk_site.cli.running.perform import run_action_command

    return run_action_command(picked, Act.UPDATE_FROM_BASE, args)
