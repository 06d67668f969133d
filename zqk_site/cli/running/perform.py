"""Doing an action from the table at the terminal, and following the run afterwards."""

import argparse

from django.conf import settings

from supervision.engine.errors import Refused
from supervision.models import Run
from supervision.runs.action_arguments import Arguments
from supervision.runs.actions import RUN_ACTIONS, Act, NotAvailable, available
from supervision.runs.presence import is_attended
from zqk_site.cli.running.next_steps import you_can
from zqk_site.cli.terminal import local_actor, say, warn


def run_action_command(run: Run, act: Act, args: argparse.Namespace) -> int:
    """Runs a command whose options are its action's arguments and --follow."""
    action = RUN_ACTIONS[act]
    values = {name: getattr(args, name) for name in action.arguments.model_fields}
    acted = perform(run, act, action.arguments(**values))
    confirm(acted, act)
    return follow_after_action(acted, follow=args.follow)


def perform(run: Run, act: Act, arguments: Arguments | None = None) -> Run:
    action = RUN_ACTIONS[act]
    try:
        return action.perform(run_id=run.pk, actor=local_actor(), arguments=arguments or action.arguments())
    except NotAvailable as refusal:
        raise _with_commands(refusal) from None


def require(run: Run, act: Act) -> None:
    """Refuses an action that doesn't fit, for a command that checks before it asks or begins."""
    if act not in available(run):
        raise _with_commands(NotAvailable(run, act))


def confirm(run: Run, act: Act) -> None:
    say(f"Run {run.pk} of {run.change.name}: {RUN_ACTIONS[act].confirmation}")


def follow_after_action(run: Run, *, follow: bool) -> int:
    """Follows the run from here on, or else warns if no worker will take it."""
    if follow:
        from zqk_site.cli.running.tail import LogTail  # It loads a worker, which is slow.

        return LogTail([run], after_seq=run.last_seq).follow()
    if run.is_live and not run.need and not is_attended(run):
        warn(
            f"No worker is running here. Start `zqk serve`, or continue it with `zqk run {run.change.name}`."
        )
    return 0


def clean_up(run: Run) -> None:
    """Removes a merged or discarded run's worktree and branch now, since there may be no worker to."""
    if run.host != settings.ZQK_HOST_ID:
        return
    from supervision.runs.execution.cleanup import clean_up_run  # It is slow to import.

    earlier_warnings = run.warnings
    clean_up_run(run.pk)
    run.refresh_from_db()
    for warning in run.warnings:
        if warning not in earlier_warnings:
            warn(f"Warning: {warning}")


def _with_commands(refusal: NotAvailable) -> Refused:
    if advice := you_can(refusal.run):
        return Refused(f"{refusal.problem}\n{advice}")
    return refusal
