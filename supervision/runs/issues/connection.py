"""A project's client for its forge."""

from typing import TYPE_CHECKING

from django.core.cache.backends.filebased import FileBasedCache

from supervision.engine.errors import Refused
from supervision.engine.forge_settings import ForgeSettings
from supervision.models import Issue, Project
from supervision.workspace.forge import records
from supervision.workspace.git.repository import open_project
from supervision.workspace.home import home_folder

if TYPE_CHECKING:
    from supervision.workspace.forge.client import ForgeClient

_KEPT_SECONDS = 7 * 24 * 3600
_MOST_ENTRIES = 10_000


class SharedCache(FileBasedCache):
    """ETags and rate limits are kept in files, so a host's workers share them and a restart loses none."""

    def __init__(self) -> None:
        options = {"TIMEOUT": _KEPT_SECONDS, "OPTIONS": {"MAX_ENTRIES": _MOST_ENTRIES}}
        super().__init__(str(home_folder("forge-cache")), options)

    def __setitem__(self, key: str, value: str, /) -> None:
        self.set(key, value)


def client_for(project: Project, settings: ForgeSettings, remote: str = "origin") -> "ForgeClient":
    from supervision.workspace.forge.connect import connect  # It is slow, and most runs have no issue.

    return connect(open_project(project.root), settings, cache=SharedCache(), remote=remote)


def read_issue(client: "ForgeClient", issue: Issue) -> records.Issue:
    """Refuses where the project now names another repository, in which the same number is another issue."""
    found = client.issue(issue.number) if client.address.url == issue.forge else None
    if found is None or found.id != issue.remote_id:
        raise Refused(
            f"Issue {issue.number} is at {issue.forge}/{issue.repository}, and the project now leads to "
            f"{client.address}. Put its remote and [forge] back, or discard the issue's run."
        )
    return found
