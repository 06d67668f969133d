"""Finding the run that a person names at the terminal, and seeing it on after they have acted."""

import argparse
from contextlib import suppress
from typing import TYPE_CHECKING

from supervision.engine.errors import Refused
from supervision.engine.text import one_line, printable
from supervision.workspace.changes.read import name_in
from supervision.workspace.git.repository import open_repository
from zqk_site.bootstrap import start_django
from zqk_site.cli.terminal import say, warn

if TYPE_CHECKING:
    from django.db.models import QuerySet

    from supervision.models import Run


def add_run_argument(parser: argparse.ArgumentParser, nargs: str | None = None) -> None:
    parser.add_argument(
        "run", nargs=nargs, metavar="RUN", help="a run's number, or a change for its latest run"
    )
    parser.add_argument("--repo", metavar="PATH", help="only that repository's runs")


def add_follow_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-f", "--follow", action="store_true", help="then follow it, as `zqk run` does")


def runs_of(repo: str | None) -> "QuerySet[Run]":
    start_django()
    from supervision.models import Run

    runs = Run.objects.select_related("change", "project").order_by("pk")
    return runs if repo is None else runs.filter(project__path=_stored(open_repository(repo).root))


def pick_run(typed: str, repo: str | None) -> "Run":
    """A change's name is looked for in this folder's repository first."""
    runs = runs_of(repo)
    if typed.isascii() and typed.isdecimal() and (run := runs.filter(pk=int(typed[:30])).first()):
        return run
    name = _stored(name_in(typed))
    runs = runs.filter(change__name=name)
    with suppress(Refused):
        if run := runs.filter(project__path=_stored(open_repository(".").root)).last():
            return run
    paths = sorted(set(runs.values_list("project__path", flat=True)))
    if len(paths) > 1:
        raise Refused(f"{name} has runs in {' and '.join(paths)}. Give the run's number, or --repo.")
    if run := runs.last():
        return run
    raise Refused(f'There is no run "{one_line(typed)}". `zqk status --all` lists them.')


def follow_after_action(run: "Run", *, follow: bool) -> int:
    """Follows the run, with a worker of its own if need be, or says so if no worker will take it."""
    from supervision.runs.presence import is_attended

    if follow:
        from zqk_site.cli.running.exits import exit_code
        from zqk_site.cli.running.tail import Follower

        Follower([run], write=say, with_output=False).follow()
        run.refresh_from_db()
        return exit_code([run])
    if run.is_live and not is_attended(run):
        warn(
            f"No worker is running here. Start `zqk serve`, or carry it on with `zqk run {run.change.name}`."
        )
    return 0


def _stored(text: object) -> str:
    """A shell can pass bytes that no database takes."""
    return printable(str(text))
