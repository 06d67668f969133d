"""`zqk answer`: answer the question that a run's agent asked."""

import argparse

from supervision.runs.action_arguments import Answer
from zqk_site.cli.resolve_run import pick_run
from zqk_site.cli.run_options import add_action_arguments, add_follow_argument, add_run_argument


def configure(parser: argparse.ArgumentParser) -> None:
    add_run_argument(parser)
    add_action_arguments(parser, Answer)
    add_follow_argument(parser)


def run(args: argparse.Namespace) -> int:
    picked = pick_run(args.run, args.repo)
    from supervision.runs.actions import Act
    from zqk_site.cli.running.perform import run_action_command

    return run_action_command(picked, Act.ANSWER, args)
