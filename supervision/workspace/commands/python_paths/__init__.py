"""Making Python import the worktree's code, where the user's own set-up points at their checkout.

Two things do it. A `sitecustomize` on PYTHONPATH redirects any interpreter as it starts. And the user's
virtual environment is replaced by an overlay, which redirects even under `python -I` and takes the
installs that would otherwise re-point the user's own.
"""

import os
import re
import shutil
import threading
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from supervision.workspace.commands.python_paths import redirect
from supervision.workspace.commands.python_paths.overlay import is_overlay, make_overlay
from supervision.workspace.commands.python_paths.venvs import is_venv, site_packages, users_venv
from supervision.workspace.files.paths import key_of, top_of
from supervision.workspace.files.remove import remove_path
from supervision.workspace.home import home_folder, home_path

_PROJECT_FILE = re.compile(r"pyproject\.toml|setup\.py|setup\.cfg|requirements.*\.txt|Pipfile")
_PROJECT_FILE_DEPTH = 2
_MAKES_A_VENV = re.compile(
    r"\buv\s+sync\b|(?:-m\s*venv|(?<!install )\bvirtualenv|\buv\s+venv)\b"
    r"(?: +(?:(?:-p|--python|--prompt) +\S+|-\S+))*(?: +(?P<folder>[\w./-]+))?"
)
_preparing = threading.Lock()
_generations: Counter[Path] = Counter()


@dataclass(frozen=True)
class _Prepared:
    move: redirect.Move
    startup_folder: Path | None
    overlay: Path | None


def worktree_environment(
    env: Mapping[str, str], *, repo: Path, worktree: Path, setup: str | None = None
) -> dict[str, str]:
    """`env` for an agent or command in the worktree. Call it after `copy`; later calls are cached.

    `setup` is the project's setup command: one that makes its own environment finds the place free.
    """
    repo, worktree = repo.resolve(), worktree.resolve()
    if repo == worktree or not worktree.is_dir():
        return dict(env)
    # A project in a subfolder may import its neighbours, and may use the whole repository's environment.
    top = top_of(worktree)
    project = worktree.relative_to(top)
    repo_top = (repo, *repo.parents)[len(project.parts)]
    venv = users_venv(env, repo, repo_top)
    makes_its_own = _MAKES_A_VENV.search(setup or "")
    prepared = _prepare(repo_top, top, project, venv, may_nest=not makes_its_own)
    adjusted = {"PYTHONDONTWRITEBYTECODE": "1", **env}
    for name in ("PYTHONPATH", "MYPYPATH"):
        if name in env:
            adjusted[name] = os.pathsep.join(map(prepared.move, env[name].split(os.pathsep)))
    if os.path.isabs(env.get("UV_PROJECT_ENVIRONMENT", "")):
        del adjusted["UV_PROJECT_ENVIRONMENT"]
    if prepared.startup_folder:
        _put_first(adjusted, "PYTHONPATH", prepared.startup_folder)
    if prepared.overlay:
        _put_first(adjusted, "PATH", prepared.overlay / "bin")
        adjusted["VIRTUAL_ENV"] = str(prepared.overlay)
    if makes_its_own:
        own = worktree / (makes_its_own["folder"] or ".venv")
        _put_first(adjusted, "PATH", own / "bin")
        adjusted["VIRTUAL_ENV"] = str(own)
    return adjusted


def forget_worktree(worktree: Path, *, with_installs: bool) -> None:
    """Call this when a folder gets other code. `with_installs` also drops what was installed for it."""
    with _preparing:
        if with_installs:
            remove_path(_folder_for(worktree.resolve()))
        _generations[worktree.resolve()] += 1


def outside_overlays(worktree: Path) -> list[Path]:
    """Lists the overlays that `worktree_environment` has made for a worktree, other than inside it."""
    return list((home_path() / "python" / key_of(worktree.resolve())).glob("venv-*"))


def _put_first(env: dict[str, str], name: str, folder: Path) -> None:
    env[name] = os.pathsep.join(filter(None, [str(folder), env.get(name)]))


def _prepare(repo: Path, worktree: Path, project: Path, venv: Path | None, *, may_nest: bool) -> _Prepared:
    installed_at = (venv / "bin").stat().st_mtime_ns if venv else 0
    with _preparing:
        stamp = (installed_at, _generations[worktree])
        prepared = _build(repo, worktree, project, venv, may_nest, stamp)
        if all(folder.exists() for folder in (prepared.startup_folder, prepared.overlay) if folder):
            return prepared
        _build.cache_clear()  # `git clean -x` has been at it
        return _build(repo, worktree, project, venv, may_nest, stamp)


@lru_cache(maxsize=256)
def _build(
    repo: Path, worktree: Path, project: Path, venv: Path | None, may_nest: bool, _stamp: object
) -> _Prepared:
    names = sorted(entry.name for entry in worktree.iterdir() if not is_venv(entry))
    move = redirect.Move(str(repo), str(worktree), names)
    if not _uses_python(repo, worktree / project, venv):
        return _Prepared(move, None, None)
    folder = _folder_for(worktree)
    source = Path(redirect.__file__).read_text(encoding="utf-8")
    source += f"\nMOVE = Move({str(repo)!a}, {str(worktree)!a}, {names!a})\n"
    (folder / "startup").mkdir(exist_ok=True)
    startup = folder / "startup" / "sitecustomize.py"
    startup.write_text(source + "redirect(MOVE)\nrun_next_sitecustomize()\n", encoding="utf-8")
    if venv is None:
        return _Prepared(move, startup.parent, None)
    # In the same place as the checkout's, so that a gate such as `.venv/bin/pytest` works.
    is_in_project = venv.parent == repo / project
    nested = (worktree / project if is_in_project else worktree) / venv.name
    is_in_checkout = is_in_project or venv.parent == repo
    nests = may_nest and is_in_checkout and (is_overlay(nested) or not os.path.lexists(nested))
    overlay = nested if nests else folder / f"venv-{key_of(venv)}"
    make_overlay(overlay, venv=venv, redirect_source=source)
    return _Prepared(move, startup.parent, overlay)


def _uses_python(repo: Path, worktree: Path, venv: Path | None) -> bool:
    if (venv and venv.is_relative_to(repo)) or _has_project_file(str(worktree)):
        return True
    path_files = site_packages(venv).glob("*.pth") if venv else ()
    return any(os.fsencode(repo) in file.read_bytes() for file in path_files if file.is_file())


def _has_project_file(top: str) -> bool:
    for folder, subfolders, files in os.walk(top, followlinks=True):
        if any(map(_PROJECT_FILE.fullmatch, files)):
            return True
        if folder.removeprefix(top).count("/") == _PROJECT_FILE_DEPTH:
            subfolders.clear()
    return False


def _folder_for(worktree: Path) -> Path:
    """The worktree's own folder under ZQK_HOME. Those of worktrees that are gone are removed."""
    for other in home_folder("python").iterdir():
        with suppress(OSError):
            if not os.path.exists((other / "worktree").read_bytes() or "/"):
                shutil.rmtree(other)
    folder = home_folder("python", key_of(worktree))
    (folder / "worktree").write_bytes(os.fsencode(worktree))
    return folder
