"""`zqk run-gates`: check a run's worktree as a person has left it, with no agent."""

import argparse

from zqk_site.cli.resolve_run import pick_run
from zqk_site.cli.run_options import add_follow_argument, add_run_argument


def configure(parser: argparse.ArgumentParser) -> None:
    add_run_argument(parser)
    add_follow_argument(parser)


def run(args: argparse.Namespace) -> int:
    picked = pick_run(args.run, args.repo)
    from supervision.runs.actions import Act
    from zqk_site.cli.running.perform import run_action_command

    return run_action_command(picked, Act.RUN_GATES_ONLY, args)
