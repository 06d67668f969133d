"""The environment for a program in one of ZQK's folders: it builds and imports that folder's own code."""

from collections.abc import Mapping
from pathlib import Path

from supervision.workspace.commands.python_paths import worktree_environment
from supervision.workspace.files.paths import state_folder, top_of

_CARGO_VARIABLES = ("CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR")


def folder_environment(
    env: Mapping[str, str], *, repo: Path, folder: Path, setup: str | None
) -> dict[str, str]:
    adjusted = worktree_environment(env, repo=repo, worktree=folder, setup=setup)
    if _shares_cargo_builds(env, folder):
        adjusted |= dict.fromkeys(_CARGO_VARIABLES, str(cargo_target(env, folder)))
    return adjusted


def cargo_target(env: Mapping[str, str], folder: Path) -> Path:
    """Returns where cargo builds for this folder. Cargo goes by times, so a shared place gives stale code."""
    if _shares_cargo_builds(env, folder):
        return state_folder(top_of(folder)) / "cargo-target"
    return folder / "target"


def _shares_cargo_builds(env: Mapping[str, str], folder: Path) -> bool:
    if any(env.get(name) for name in _CARGO_VARIABLES):
        return True
    cargo_home = Path(env.get("CARGO_HOME") or Path(env.get("HOME", "/"), ".cargo"))
    configs = (home / name for home in (cargo_home, folder / ".cargo") for name in ("config.toml", "config"))
    return any(path.is_file() and b"target-dir" in path.read_bytes() for path in configs)
