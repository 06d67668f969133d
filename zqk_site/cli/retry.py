"""`zqk retry`: give a stopped run another attempt, or send its work back with a note."""

import argparse

from supervision.engine.errors import Refused
from supervision.runs.action_arguments import Retry
from zqk_site.cli.resolve_run import pick_run
from zqk_site.cli.run_options import add_action_arguments, add_follow_argument, add_run_argument


def configure(parser: argparse.ArgumentParser) -> None:
    add_run_argument(parser)
    add_action_arguments(parser, Retry)
    add_follow_argument(parser)


def run(args: argparse.Namespace) -> int:
    picked = pick_run(args.run, args.repo)
    from supervision.runs.actions import Act, available
    from zqk_site.cli.running.perform import run_action_command

    acts = available(picked)
    can_only_go_back = Act.SEND_COMMENTS in acts and Act.RETRY not in acts
    has_feedback = args.note.strip() or picked.comments.filter(sent_with=None).exists()
    if not (can_only_go_back and has_feedback):
        return run_action_command(picked, Act.RETRY, args)
    if args.agent:
        raise Refused(
            f"Run {picked.pk} has not failed ({picked.status}), so its work goes back to the same agent. "
            "Leave out --agent."
        )
    return run_action_command(picked, Act.SEND_COMMENTS, args)
