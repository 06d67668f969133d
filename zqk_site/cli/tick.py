"""`zqk tick`: mark one of a run's human-only tasks as done."""

import argparse

from supervision.runs.action_arguments import HumanTask
from zqk_site.cli.resolve_run import pick_run
from zqk_site.cli.run_options import add_action_arguments, add_follow_argument, add_run_argument


def configure(parser: argparse.ArgumentParser) -> None:
    add_run_argument(parser)
    add_action_arguments(parser, HumanTask)
    add_follow_argument(parser)
    parser.epilog = "Name the task by its number, such as 1.2, or by its text as `zqk status RUN` prints it."


def run(args: argparse.Namespace) -> int:
    picked = pick_run(args.run, args.repo)
    from supervision.runs.actions import Act
    from zqk_site.cli.running.perform import run_action_command

    args.task = _find_task(picked.human_tasks, args.task)
    return run_action_command(picked, Act.TICK_TASK, args)


def _find_task(tasks: list[str], typed: str) -> str:
    """Returns the task that was typed in full, or the only one with that number, or else what was typed."""
    from supervision.runs.next_commands import typed_form

    for task in tasks:
        if typed_form(task) == typed:
            return task
    numbered = [task for task in tasks if typed_form(task).partition(" ")[0].rstrip(".") == typed]
    if len(numbered) == 1:
        return numbered[0]
    return typed
