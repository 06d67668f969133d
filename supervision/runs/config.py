"""What a run is set up with: its agents, harness and settings."""

from pathlib import Path

from supervision.agents.registry import Registry, load_registry
from supervision.engine.errors import Refused
from supervision.engine.forge_settings import ForgeSettings
from supervision.engine.harness import Harness
from supervision.engine.settings import ProjectSettings
from supervision.models import Project, Run
from supervision.models.runs import new_uid
from supervision.processes.masking import Masker
from supervision.workspace.config.forge_token import withhold_forge_token
from supervision.workspace.config.project_settings import load_settings
from supervision.workspace.files.paths import state_folder
from supervision.workspace.git.repository import Repository, open_project
from supervision.workspace.git.run_branch import RunBranch
from supervision.workspace.git.upgrade import find_stored_uid
from supervision.workspace.git.worktree import Worktree
from supervision.workspace.home import home_path
from supervision.workspace.project_secrets import project_masker


def registry_for(project: Project) -> Registry:
    return load_registry(Path(project.demo_agents_file) if project.is_demo else None)


def withhold_forge_tokens() -> None:
    """Every project's token is in the one environment that all programs start from."""
    for path in Project.objects.values_list("path", flat=True):
        withhold_forge_token(Path(path))


def masker_for(project: Project, settings: ProjectSettings, repository: Repository | None = None) -> Masker:
    """It knows the keys in the user's environment, in the project's files and in agents.toml.

    Nothing is launched without a masker, so this is also where the forges' tokens become known.
    """
    withhold_forge_tokens()
    agents_own = {name: value for agent in registry_for(project) for name, value in agent.env.items()}
    try:
        repository = repository or open_project(project.root)
    except Refused:
        return Masker.for_environment(agents_own)  # Its files have gone with it.
    return project_masker(repository, settings, agents_own)


def harness_of(run: Run) -> Harness:
    return Harness.from_merged(run.harness)


def settings_of(run: Run) -> ProjectSettings:
    return ProjectSettings.from_json(run.settings)


def todays_settings(run: Run) -> ProjectSettings:
    """Returns the checkout's zqk.toml as it is now, or the run's own settings while that can't be read."""
    try:
        return load_settings(run.project.root)
    except Refused:
        return settings_of(run)


def forge_settings_of(run: Run) -> ForgeSettings:
    """Returns today's, unless the checkout is on a branch whose zqk.toml has no [forge]."""
    forge = todays_settings(run).forge
    return forge if forge.is_set else settings_of(run).forge


def branch_of(run: Run, repository: Repository | None = None) -> RunBranch:
    """Raises Refused where the repository has gone."""
    repository = repository or open_project(run.project.root)
    if not run.uid:
        _find_uid(run, repository)
    return RunBranch(repository, run.branch, run.uid)


def target_of(run: Run, repository: Repository) -> str:
    """Returns the branch that the run would land on. One that began on no branch lands on the main one."""
    return run.base_branch or repository.main_branch(settings_of(run).main_branch)


def worktree_folder(run_id: int) -> Path:
    return home_path() / "worktrees" / str(run_id)


def worktree_of(run: Run, branch: RunBranch) -> Worktree:
    spare = state_folder(clean_checkout_folder(run.project_id)) / "spare"
    return Worktree(branch.repository, worktree_folder(run.pk), branch, spare)


def worktree_lock(run_id: int) -> Path:
    return home_path() / "locks" / f"run-{run_id}.lock"


def gate_lock(project_id: int) -> Path:
    return home_path() / "locks" / f"gates-{project_id}.lock"


def clean_checkout_folder(project_id: int, number: int = 1) -> Path:
    """Any but the first is for one turn alone, while a paused worker keeps the first."""
    return home_path() / "checkouts" / (str(project_id) if number == 1 else f"{project_id}-{number}")


def checkout_folders(project_id: int) -> list[Path]:
    """Lists the project's clean checkouts and their state folders, with any that a killed worker left."""
    first = clean_checkout_folder(project_id)
    return [first, state_folder(first), *first.parent.glob(f"{project_id}-*")]


def checkout_lock(folder: Path) -> Path:
    return home_path() / "locks" / f"checkout-{folder.name}.lock"


def scratch_folder(run_id: int) -> Path:
    return home_path() / "scratch" / str(run_id)


def _find_uid(run: Run, repository: Repository) -> None:
    found = find_stored_uid(
        repository,
        worktree_folder(run.pk),
        start_tree=run.start_tree,
        tips=[run.tip, run.base_commit, repository.tip(run.branch)],
        taken=set(run.project.runs.values_list("uid", flat=True)),
    )
    Run.objects.filter(pk=run.pk, uid="").update(uid=found or new_uid())
    run.refresh_from_db(fields=["uid"])
