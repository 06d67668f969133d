"""Finding the run that a person names at the terminal."""

from contextlib import suppress
from typing import TYPE_CHECKING

from supervision.engine.errors import Refused
from supervision.engine.text import one_line, printable
from supervision.workspace.changes.read import name_in
from supervision.workspace.git.repository import open_repository
from zqk_site.bootstrap import start_django

if TYPE_CHECKING:
    from django.db.models import QuerySet

    from supervision.models import Run


def runs_of(repo: str | None) -> "QuerySet[Run]":
    start_django()
    from supervision.models import Run

    runs = Run.objects.select_related("change", "project").order_by("pk")
    return runs if repo is None else runs.filter(project__path=project_path(repo))


def project_path(repo: str) -> str:
    """Returns the path that the repository's project is stored under."""
    return _storable(open_repository(repo).root)


def pick_run(typed: str, repo: str | None) -> "Run":
    """Finds a run by its number or its change. A name is looked for in this folder's repository first."""
    run = _find_run(typed, repo)
    from supervision.runs.branch import synced

    return synced(run)


def _find_run(typed: str, repo: str | None) -> "Run":
    runs = runs_of(repo)
    if typed.isascii() and typed.isdecimal() and (run := runs.filter(pk=int(typed[:30])).first()):
        return run
    name = _storable(name_in(typed))
    runs = runs.filter(change__name=name)
    with suppress(Refused):
        if run := runs.filter(project__path=project_path(".")).last():
            return run
    paths = sorted(set(runs.values_list("project__path", flat=True)))
    if len(paths) > 1:
        raise Refused(f"{name} has runs in {' and '.join(paths)}. Give the run's number, or --repo.")
    if run := runs.last():
        return run
    raise Refused(f'There is no run "{one_line(typed)}". `zqk status --all` lists them.')


def _storable(text: object) -> str:
    """A shell can pass bytes that no database takes."""
    return printable(str(text))
