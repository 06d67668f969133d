"""The sandbox for a project's commands in one of ZQK's folders."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from supervision.engine.settings import ProjectSettings
from supervision.processes.environment import user_environment
from supervision.processes.sandbox.grants import Sandbox
from supervision.processes.sandbox.programs import named_in
from supervision.processes.sandbox.tiers import Tier, choose_tier
from supervision.processes.sandbox.tool_settings import read_settings
from supervision.workspace.commands.environment import cargo_target
from supervision.workspace.commands.python_paths import outside_overlays
from supervision.workspace.commands.python_paths.venvs import is_venv, users_venv
from supervision.workspace.files.paths import key_of, top_of
from supervision.workspace.git.repository import Repository
from supervision.workspace.home import home_folder, home_path

TOOL_FOLDERS = ("node_modules", ".venv", "venv")


def project_sandbox(repository: Repository, settings: ProjectSettings) -> Sandbox:
    """Raises Refused where the mode can't be had on this machine."""
    listed = settings.sandbox
    root = repository.root
    if choose_tier(listed.mode) is Tier.OFF:
        return Sandbox(mode=listed.mode, checkout=root, pass_env=settings.pass_env)
    env = user_environment()
    commands = [settings.setup, settings.teardown, *(gate.command for gate in settings.gates)]
    commands += [goal.command for goal in settings.goals]
    stores = list(_object_stores(repository.git_dir / "objects"))
    return Sandbox(
        mode=listed.mode,
        checkout=root,
        hidden=(
            home_path(),
            repository.top,
            *(store.parent for store in stores if store.parent.name == ".git"),
        ),
        cache=home_folder("caches", key_of(root)),
        programs=(
            *_tool_folders(env, repository),
            *(path for each in commands for path in named_in(each or "")),
        ),
        read=(*stores, *_lfs_stores(stores), *(_as_path(path, root) for path in listed.read)),
        write=tuple(_as_path(path, root) for path in listed.write),
        hosts=listed.hosts,
        ports=listed.ports,
        pass_env=settings.pass_env,
    )


def for_folder(sandbox: Sandbox, folder: Path) -> Sandbox:
    """Lets commands write a folder, and what is built for it elsewhere. Make its environment first."""
    if sandbox.tier is Tier.OFF:
        return sandbox
    target = cargo_target(user_environment(), folder)
    top = top_of(folder)
    if target.is_relative_to(top):
        return sandbox.working_in(top, *outside_overlays(top))
    target.mkdir(parents=True, exist_ok=True)
    return sandbox.working_in(top, *outside_overlays(top), target)


def cache_folder(root: Path) -> Path:
    return home_path() / "caches" / key_of(root)


def shares_nothing(settings: ProjectSettings) -> bool:
    """Says whether gates in two folders of the project have no port, file or socket in common."""
    listed = settings.sandbox
    return choose_tier(listed.mode) is Tier.FULL and not (
        listed.ports or listed.write or listed.hosts or listed.read
    )


def _as_path(written: str, root: Path) -> Path:
    return root / os.path.expanduser(written)


def _object_stores(objects: Path, depth: int = 5) -> Iterator[Path]:
    """A repository may borrow its objects from others in turn."""
    yield objects
    for line in read_settings(objects / "info/alternates").splitlines() if depth else ():
        if line and not line.startswith("#"):
            yield from _object_stores(objects / line, depth - 1)


def _lfs_stores(stores: list[Path]) -> list[Path]:
    return [store.with_name("lfs") / "objects" for store in stores]


def _tool_folders(env: Mapping[str, str], repository: Repository) -> Iterator[Path]:
    """A worktree's commands use the user's virtual environment, and links may lead to their node_modules."""
    root, top = repository.root, repository.top
    if venv := users_venv(env, root, top):
        yield venv / "bin"
    for name in TOOL_FOLDERS:
        for found in (root / name, top / name, *root.glob(f"*/{name}")):
            yield found / "bin" if is_venv(found) else found
