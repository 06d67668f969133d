"""`zqk restore`: ZQK's data, as a backup has it."""

import argparse
import sqlite3
from pathlib import Path

from django.db import DatabaseError

from supervision.engine.errors import Refused
from supervision.engine.text import one_line
from zqk_site.bootstrap import start_django
from zqk_site.cli.terminal import local_actor, say


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="from `zqk backup`, or a copy made before a migration"
    )


def run(args: argparse.Namespace) -> int:
    start_django(migrate=False)
    from zqk_site.backups.restore import restore_backup

    try:
        kept, revoked = restore_backup(args.file, actor=local_actor())
    except (OSError, DatabaseError, sqlite3.Error) as error:
        raise Refused(
            f"The restore did not finish: {one_line(str(error))}. "
            "Check that the database answers and that the disk has room, then restore again."
        ) from error
    say(f"Restored {args.file}. What it replaced is kept in {kept}.")
    say("Repositories, branches and worktrees were left as they are.")
    for sentence in revoked:
        say(sentence)
    _say_what_goes_on()
    return 0


def _say_what_goes_on() -> None:
    from supervision.models import Project, Run

    for project in Project.objects.all():
        if not project.root.is_dir():
            say(f"The repository {project.path} is not here. Give its new folder on the project's page.")
    unfinished = Run.objects.filter(state__in=[Run.State.QUEUED, Run.State.RUNNING, Run.State.WAITING])
    for run in unfinished.select_related("change").order_by("pk"):
        say(f"Run {run.pk}, {run.change.name}, goes on when a worker starts. `zqk cancel {run.pk}` stops it.")
