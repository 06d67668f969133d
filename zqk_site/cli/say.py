"""`zqk say`: give a live run's agent a message."""

import argparse

from supervision.runs.action_arguments import Say
from zqk_site.cli.resolve_run import pick_run
from zqk_site.cli.run_options import add_action_arguments, add_follow_argument, add_run_argument
from zqk_site.cli.terminal import say


def configure(parser: argparse.ArgumentParser) -> None:
    add_run_argument(parser)
    add_action_arguments(parser, Say)
    add_follow_argument(parser)


def run(args: argparse.Namespace) -> int:
    picked = pick_run(args.run, args.repo)
    from supervision.runs.actions import Act
    from zqk_site.cli.running.next_steps import you_can
    from zqk_site.cli.running.perform import confirm, follow_after_action, perform

    acted = perform(picked, Act.SAY, Say(text=args.text, now=args.now))
    confirm(acted, Act.SAY)
    if acted.need:
        say(f"The run still needs a person. {acted.reason}\n{you_can(acted, most=2)}")
    return follow_after_action(acted, follow=args.follow)
