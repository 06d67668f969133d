"""The context holds what every step of one project's check needs."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path

from django.utils import timezone

from supervision.engine.errors import Refused
from supervision.models import Project
from supervision.processes.environment import child_environment
from supervision.processes.masking import Masker
from supervision.processes.sandbox.grants import Sandbox
from supervision.processes.stopping import never
from supervision.runs.config import masker_for
from supervision.workspace.commands.environment import folder_environment
from supervision.workspace.commands.sandbox import for_folder, project_sandbox
from supervision.workspace.config.project_settings import load_settings
from supervision.workspace.git.repository import open_project
from supervision.workspace.home import home_folder


@dataclass
class GoalContext:
    """Raises Refused where the repository has gone, or its zqk.toml can't be read."""

    project: Project
    fixed_time: datetime | None = None
    should_stop: Callable[[], bool] = never

    def __post_init__(self) -> None:
        self.repository = open_project(self.project.root)
        self.settings = load_settings(self.repository.root)

    def now(self) -> datetime:
        """Returns the time that the rules go by. Schedules and claims always go by the real one."""
        return self.fixed_time or timezone.localtime()

    @cached_property
    def branch(self) -> str:
        return self.repository.main_branch(self.settings.main_branch)

    def tip(self) -> str:
        if tip := self.repository.tip(self.branch):
            return tip
        raise Refused(f"The branch {self.branch} has gone. Set `main_branch` in zqk.toml.")

    @property
    def folder(self) -> Path:
        return home_folder("goals", str(self.project.pk))

    @cached_property
    def masker(self) -> Masker:
        return masker_for(self.project, self.settings)

    def sandbox(self, worktree: Path) -> Sandbox:
        return for_folder(project_sandbox(self.repository, self.settings), worktree)

    def environment(self, worktree: Path) -> dict[str, str]:
        plain = child_environment(run_id=f"goals-{self.project.pk}", repo=self.project.root)
        return folder_environment(plain, repo=self.project.root, folder=worktree, setup=self.settings.setup)
