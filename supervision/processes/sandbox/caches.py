"""A project's own package caches. The user's are never written, since an agent could plant code there."""

import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from supervision.processes.locks import locked_folder
from supervision.processes.sandbox.tool_settings import SettingsFile

_FOLDERS = {
    "XDG_CACHE_HOME": "cache",
    "XDG_STATE_HOME": "state",
    "PIP_CACHE_DIR": "pip",
    "UV_CACHE_DIR": "uv",
    "POETRY_CACHE_DIR": "poetry",
    "PDM_CACHE_DIR": "pdm",
    "HATCH_DATA_DIR": "hatch",
    "WORKON_HOME": "pipenv",
    "PRE_COMMIT_HOME": "pre-commit",
    "npm_config_cache": "npm",
    "npm_config_store_dir": "pnpm",
    "pnpm_config_store_dir": "pnpm",
    "npm_config_devdir": "node-gyp",
    "COREPACK_HOME": "corepack",
    "YARN_GLOBAL_FOLDER": "yarn",
    "BUN_INSTALL_CACHE_DIR": "bun",
    "DENO_DIR": "deno",
    "GOPATH": "go",
    "GOMODCACHE": "go/pkg/mod",
    "GOCACHE": "go-build",
    "CARGO_HOME": "cargo",
    "CCACHE_DIR": "ccache",
    "GRADLE_USER_HOME": "gradle",
    "NUGET_PACKAGES": "nuget",
    "DOTNET_CLI_HOME": "dotnet",
}
# These would be looked for in the cache that has moved. They are large, and only read.
_BROWSERS = {"PLAYWRIGHT_BROWSERS_PATH": "ms-playwright", "CYPRESS_CACHE_FOLDER": "Cypress"}
_CARGO_FILES = ("config.toml", "config", "credentials.toml")


def use_project_caches(
    env: dict[str, str], cache: Path, *, home: str, files: list[SettingsFile], scratch: Path, is_agent: bool
) -> list[str]:
    """Points `env` at the project's caches. Returns those of the user's that it draws on, to be readable."""
    cargo = Path(env.get("CARGO_HOME") or f"{home}/.cargo")
    go_downloads = _go_downloads(env, home, files)
    if os.path.isdir(go_downloads):
        proxies = _go_setting("GOPROXY", env, files) or "https://proxy.golang.org,direct"
        env["GOPROXY"] = f"{Path(go_downloads).as_uri()},{proxies}"
    _start_cargo_home(cache, cargo)
    for variable, name in _BROWSERS.items():
        if os.path.isdir(f"{home}/.cache/{name}"):
            env.setdefault(variable, f"{home}/.cache/{name}")
    for variable, name in _FOLDERS.items():
        if not (is_agent and variable == "XDG_STATE_HOME"):  # An agent keeps its own state there.
            env.pop(variable.upper(), None)
            env[variable] = str(cache / name)
    env.pop("YARN_CACHE_FOLDER", None)
    env["MAVEN_OPTS"] = f"{env.get('MAVEN_OPTS', '')} -Dmaven.repo.local={cache / 'maven'}".strip()
    own_files = [file for file in files if file.path in (str(cargo / name) for name in _CARGO_FILES)]
    if own_files:
        env["CARGO_HOME"] = str(_cargo_home_with(own_files, cache / "cargo", scratch / "cargo"))
    return [go_downloads, str(cargo / "registry/cache")]


def _go_setting(name: str, env: Mapping[str, str], files: list[SettingsFile]) -> str:
    saved = (re.search(rf"(?m)^{name}=(.+)", file.public_text) for file in files if file.variable == "GOENV")
    return env.get(name) or next((match[1] for match in saved if match), "")


def _go_downloads(env: Mapping[str, str], home: str, files: list[SettingsFile]) -> str:
    """Go's cache of downloads has the layout of a proxy, so it can serve as the first one."""
    workspace = _go_setting("GOPATH", env, files).partition(os.pathsep)[0] or f"{home}/go"
    return os.path.abspath(
        f"{_go_setting('GOMODCACHE', env, files) or workspace + '/pkg/mod'}/cache/download"
    )


def _start_cargo_home(cache: Path, users: Path) -> None:
    """It begins with what the user has downloaded, so that a first build needs no network."""
    if os.path.lexists(cache / "cargo") or not (users / "registry").is_dir():
        return
    with locked_folder(cache.parent):
        if os.path.lexists(cache / "cargo"):
            return
        draft = cache.with_name(f"{cache.name}.draft")  # No sandbox can reach it while it is filled.
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        for index in users.glob("registry/index/*"):
            if not (index / ".git").exists():  # That kind is old, and takes a gigabyte.
                shutil.copytree(index, draft / index.relative_to(users))
        for crate in users.glob("registry/cache/*/*.crate"):
            link = draft / crate.relative_to(users)
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(crate)
        draft.rename(cache / "cargo")


def _cargo_home_with(files: list[SettingsFile], shared: Path, own: Path) -> Path:
    """Cargo's settings must be in its home. Each command gets them afresh, so no run can change another's."""
    own.mkdir()
    for name in ("registry", "git", ".package-cache", ".package-cache-mutate"):
        (own / name).symlink_to(shared / name)
    for file in files:
        (own / os.path.basename(file.path)).write_bytes(os.fsencode(file.public_text))
    return own
