"""A project's own package caches. The user's are never written, since an agent could plant code there."""

import os
import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from supervision.processes.atomic import atomic_write
from supervision.processes.locks import locked_folder
from supervision.processes.sandbox.grants import Sandbox
from supervision.processes.sandbox.tool_settings import SettingsFile, read_settings

_FOLDERS = {
    "XDG_CACHE_HOME": "cache",
    "PIP_CACHE_DIR": "pip",
    "UV_CACHE_DIR": "uv",
    "POETRY_CACHE_DIR": "poetry",
    "PDM_CACHE_DIR": "pdm",
    "HATCH_DATA_DIR": "hatch",
    "WORKON_HOME": "pipenv",
    "PRE_COMMIT_HOME": "pre-commit",
    "npm_config_cache": "npm",
    "PNPM_HOME": "pnpm",
    "COREPACK_HOME": "corepack",
    "YARN_GLOBAL_FOLDER": "yarn",
    "BUN_INSTALL_CACHE_DIR": "bun",
    "DENO_DIR": "deno",
    "GOPATH": "go",
    "GOMODCACHE": "go/pkg/mod",
    "GOCACHE": "go-build",
    "CCACHE_DIR": "ccache",
    "GRADLE_USER_HOME": "gradle",
    "NUGET_PACKAGES": "nuget",
    "DOTNET_CLI_HOME": "dotnet",
}
# These would be looked for in the cache that has moved. They are large, and only read.
_BROWSERS = {"PLAYWRIGHT_BROWSERS_PATH": "ms-playwright", "CYPRESS_CACHE_FOLDER": "Cypress"}
_WRITTEN_BY_CARGO = ("registry", "git", ".package-cache", ".package-cache-mutate", ".global-cache")


def writable_part(cache: Path) -> Path:
    folder = cache / "packages"
    folder.mkdir(exist_ok=True)
    return folder


def use_project_caches(
    env: dict[str, str], sandbox: Sandbox, *, home: str, files: list[SettingsFile]
) -> list[str]:
    """Points `env` at the project's caches. Returns the further folders that must be readable for that."""
    if sandbox.cache is None:
        return []
    packages = writable_part(sandbox.cache)
    users_cargo = Path(env.get("CARGO_HOME") or f"{home}/.cargo")
    go_downloads = _go_downloads(env, home, files)
    if os.path.isdir(go_downloads):
        proxies = _go_setting("GOPROXY", env, files) or "https://proxy.golang.org,direct"
        env["GOPROXY"] = f"{Path(go_downloads).as_uri()},{proxies}"
    for variable, name in _BROWSERS.items():
        if os.path.isdir(f"{home}/.cache/{name}"):
            env.setdefault(variable, f"{home}/.cache/{name}")

    folders = dict(_FOLDERS)
    if sandbox.agent is None:  # An agent may keep its own state there.
        folders["XDG_STATE_HOME"] = "state"
    if sandbox.checkout and (sandbox.checkout / "pnpm-lock.yaml").exists():  # npm would warn of these.
        folders |= dict.fromkeys(("npm_config_store_dir", "pnpm_config_store_dir"), "pnpm/store")
    for variable, name in folders.items():
        env.pop(variable.upper(), None)
        env[variable] = str(packages / name)
    env.pop("YARN_CACHE_FOLDER", None)
    env.setdefault("UV_LINK_MODE", "copy")  # Links can't cross from one mount to another.
    env["MAVEN_OPTS"] = f"{env.get('MAVEN_OPTS', '')} -Dmaven.repo.local={packages / 'maven'}".strip()
    if not shutil.which("cargo", path=env.get("PATH", os.defpath)):
        return [go_downloads]
    env["CARGO_HOME"] = str(_cargo_home(sandbox.cache, users_cargo, files))
    return [go_downloads, str(users_cargo / "registry/cache"), env["CARGO_HOME"]]


def _go_setting(name: str, env: Mapping[str, str], files: list[SettingsFile]) -> str:
    saved = (re.search(rf"(?m)^{name}=(.+)", file.public_text) for file in files if file.variable == "GOENV")
    return env.get(name) or next((match[1] for match in saved if match), "")


def _go_downloads(env: Mapping[str, str], home: str, files: list[SettingsFile]) -> str:
    """Go's cache of downloads has the layout of a proxy, so it can serve as the first one."""
    workspace = _go_setting("GOPATH", env, files).partition(os.pathsep)[0] or f"{home}/go"
    return os.path.abspath(
        f"{_go_setting('GOMODCACHE', env, files) or workspace + '/pkg/mod'}/cache/download"
    )


def _cargo_home(cache: Path, users: Path, files: list[SettingsFile]) -> Path:
    """Cargo's settings lie beside its downloads. So its home is read-only, with links to what it writes."""
    settings = "".join(file.public_text for file in files if os.path.dirname(file.path) == str(users))
    home = cache / "cargo-home"
    config = home / "config.toml"
    if config.exists() and read_settings(config) == settings and (cache / "packages/cargo").exists():
        return home
    with locked_folder(cache):
        home.mkdir(exist_ok=True)
        _start_cargo_downloads(cache, users)
        links = {name: cache / "packages/cargo" / name for name in _WRITTEN_BY_CARGO}
        for name, target in {**links, "credentials.toml": users / "credentials.toml"}.items():
            if not os.path.lexists(home / name):
                (home / name).symlink_to(target)
        with atomic_write(config) as draft:
            draft.write_bytes(os.fsencode(settings))
    return home


def _start_cargo_downloads(cache: Path, users: Path) -> None:
    """They begin with what the user has downloaded, so that a first build needs no network."""
    if os.path.lexists(cache / "packages/cargo"):
        return
    draft = cache / "cargo-draft"  # No sandbox can reach it while it is filled.
    shutil.rmtree(draft, ignore_errors=True)
    for name in ("registry", "git"):
        (draft / name).mkdir(parents=True)
    for index in users.glob("registry/index/*"):
        if not (index / ".git").exists():  # That kind is old, and takes a gigabyte.
            shutil.copytree(index, draft / index.relative_to(users))
    for crate in users.glob("registry/cache/*/*.crate"):
        link = draft / crate.relative_to(users)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.symlink_to(crate)
    draft.rename(cache / "packages/cargo")
