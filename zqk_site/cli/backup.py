"""`zqk backup`: ZQK's data in one file."""

import argparse
import signal
import sqlite3
import sys
from pathlib import Path

from django.db import DatabaseError
from django.template.defaultfilters import filesizeformat

from supervision.engine.errors import Refused
from supervision.engine.text import one_line
from supervision.workspace.home import home_path
from zqk_site.backups.files import dated_path
from zqk_site.backups.save import database_has_tables, save_backup
from zqk_site.bootstrap import start_django
from zqk_site.cli.terminal import say

_CONTENTS = """\
It holds the database (runs, output, the audit trail, people and goals), agents.toml and the secret key: \
keep it private.
It does not hold your repositories, their zqk/* branches, or worktrees."""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file",
        nargs="?",
        type=Path,
        metavar="FILE",
        help="a new file, or a folder; default: ZQK_HOME/backups",
    )


def run(args: argparse.Namespace) -> int:
    start_django(migrate=False)  # A backup before an upgrade must find the database as it was.
    for number in (signal.SIGTERM, signal.SIGHUP):  # An exit that unwinds removes the unfinished copy.
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    try:
        if not database_has_tables():
            raise Refused(
                f"There is nothing to back up: ZQK has never run with the home {home_path()} and this "
                "database. Check ZQK_HOME and ZQK_DATABASE_URL."
            )
        target = _target(args.file)
        save_backup(target)
    except (OSError, DatabaseError, sqlite3.Error) as error:
        raise Refused(
            f"No backup was made: {one_line(str(error))}. "
            "Check that the database answers, and that the folder can be written and has room."
        ) from error
    say(f"Saved {target} ({filesizeformat(target.stat().st_size)}).\n{_CONTENTS}")
    return 0


def _target(given: Path | None) -> Path:
    if given is None or given.is_dir():
        return dated_path("zqk-backup", ".zip", given).absolute()
    if given.exists() or given.is_symlink():
        raise Refused(f"{given} exists, and a backup never replaces a file. Name a new one, or a folder.")
    if not given.parent.is_dir():
        raise Refused(f"There is no folder {given.parent}. Make it, or name another.")
    return given.absolute()
