"""What a run is set up with: its agents, harness and settings."""

from pathlib import Path

from supervision.agents.registry import Registry, load_registry
from supervision.engine.harness import Harness
from supervision.engine.settings import ProjectSettings
from supervision.models import Project, Run
from supervision.processes.masking import Masker
from supervision.workspace.git.repository import open_repository
from supervision.workspace.git.worktree import Worktree
from supervision.workspace.home import home_path


def registry_for(project: Project) -> Registry:
    return load_registry(Path(project.demo_agents_file) if project.is_demo else None)


def masker_for(project: Project, settings: ProjectSettings) -> Masker:
    """It knows the keys in the user's environment, in the project's .env files and in agents.toml."""
    root = project.root
    copied = (root / name for name in settings.copy if "env" in name.lower())
    agents_own = {name: value for agent in registry_for(project) for name, value in agent.env.items()}
    return Masker.for_environment(agents_own, env_files=[*root.glob(".env*"), *copied])


def harness_of(run: Run) -> Harness:
    return Harness.from_merged(run.harness)


def settings_of(run: Run) -> ProjectSettings:
    return ProjectSettings.from_json(run.settings)


def worktree_of(run: Run) -> Worktree:
    """Where it is or would be on this host. Refused where the repository has gone."""
    return Worktree(open_repository(run.project.root), worktree_folder(run.pk), run.branch)


def worktree_folder(run_id: int) -> Path:
    return home_path() / "worktrees" / str(run_id)


def worktree_lock(run_id: int) -> Path:
    return home_path() / "locks" / f"run-{run_id}.lock"


def scratch_folder(run_id: int) -> Path:
    return home_path() / "scratch" / str(run_id)
