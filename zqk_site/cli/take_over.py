"""`zqk take-over`: stop a run's agent, and hand its worktree to a person."""

import argparse

from zqk_site.cli.resolve_run import pick_run
from zqk_site.cli.run_options import add_run_argument


def configure(parser: argparse.ArgumentParser) -> None:
    add_run_argument(parser)


def run(args: argparse.Namespace) -> int:
    """Follows the run until its worktree is ready. The log's last line says where that is."""
    picked = pick_run(args.run, args.repo)
    from supervision.models import Run
    from supervision.runs.actions import Act
    from zqk_site.cli.running.exits import EXIT_FAILED
    from zqk_site.cli.running.perform import confirm, follow_after_action, perform

    acted = perform(picked, Act.TAKE_OVER)
    confirm(acted, Act.TAKE_OVER)
    follow_after_action(acted, follow=True)
    acted.refresh_from_db()
    return 0 if acted.need == Run.Need.TAKEN_OVER else EXIT_FAILED
