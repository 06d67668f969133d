"""`zqk retry`: give a stopped run another attempt."""

import argparse

from zqk_site.cli.picking import add_follow_argument, add_run_argument, pick_run, see_on
from zqk_site.cli.terminal import local_actor, say


def configure(parser: argparse.ArgumentParser) -> None:
    add_run_argument(parser)
    parser.add_argument("--agent", metavar="ID", help="another agent for the stage")
    parser.add_argument("--note", default="", help="a word for the agent's prompt")
    add_follow_argument(parser)


def run(args: argparse.Namespace) -> int:
    picked = pick_run(args.run, args.repo)
    from supervision.runs import actions

    retried = actions.retry(run_id=picked.pk, actor=local_actor(), agent=args.agent, note=args.note)
    say(f"Run {retried.pk} of {retried.change.name} has one more attempt.")
    return see_on(retried, follow=args.follow)
