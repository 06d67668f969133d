"""What one poll of a project's forge has in hand."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property

from supervision.engine.errors import Refused
from supervision.engine.forge_settings import ForgeSettings
from supervision.models import Project
from supervision.processes.masking import Masker
from supervision.runs.config import masker_for
from supervision.runs.issues.public_text import PublicText
from supervision.workspace.config.project_settings import declared_settings
from supervision.workspace.forge.client import ForgeClient
from supervision.workspace.forge.errors import ForgeUnavailable
from supervision.workspace.git.remote import RemoteUnreachable, remote_tips
from supervision.workspace.git.repository import Repository, open_project


@dataclass
class Poll:
    project: Project
    settings: ForgeSettings
    client: ForgeClient
    confirm: Callable[[], None]  # It renews the lease, or raises LeaseLost. Call it before each write.
    problems: list[str] = field(default_factory=list)

    @contextmanager
    def step(self, subject: object = "") -> Iterator[None]:
        """A step that fails concludes nothing, and holds up no other."""
        self.confirm()
        try:
            yield
        except (ForgeUnavailable, RemoteUnreachable) as outage:
            self.problems.append(f"Waiting for the forge. {outage}")
        except Refused as refusal:
            self.problems.append(f"Can't go on with {subject}. {refusal}" if subject else str(refusal))

    @cached_property
    def repository(self) -> Repository:
        return open_project(self.project.root)

    @cached_property
    def tips(self) -> dict[str, str]:
        """Git has the last word on a branch, since a forge's API can lag behind a push."""
        return remote_tips(self.repository)

    @cached_property
    def masker(self) -> Masker:
        return masker_for(self.project, declared_settings(self.project.root))

    @cached_property
    def public(self) -> PublicText:
        return PublicText(self.project, self.masker)
