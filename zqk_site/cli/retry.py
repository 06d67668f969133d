"""`zqk retry`: give a stopped run another attempt."""

import argparse

from zqk_site.cli.resolve_run import add_follow_argument, add_run_argument, follow_after_action, pick_run
from zqk_site.cli.terminal import local_actor, say


def configure(parser: argparse.ArgumentParser) -> None:
    add_run_argument(parser)
    parser.add_argument("--agent", metavar="ID", help="another agent for the stage")
    parser.add_argument("--note", default="", help="a word for the agent's prompt")
    add_follow_argument(parser)


def run(args: argparse.Namespace) -> int:
    picked = pick_run(args.run, args.repo)
    from supervision.runs import actions

    retried = actions.retry_run(run_id=picked.pk, actor=local_actor(), agent=args.agent, note=args.note)
    say(f"Run {retried.pk} of {retried.change.name} has one more attempt.")
    return follow_after_action(retried, follow=args.follow)
