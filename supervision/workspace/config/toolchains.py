"""How each kind of project is installed and tested, as its own files show it."""

import json
import re
import shlex
import shutil
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from supervision.engine.errors import Refused
from supervision.processes.environment import user_environment
from supervision.workspace.commands.python_paths.venvs import users_venv
from supervision.workspace.files.text import read_text

_NODE_LOCKS = {
    "pnpm-lock.yaml": ("pnpm", "pnpm install --frozen-lockfile"),
    "yarn.lock": ("yarn", "yarn install --frozen-lockfile"),
    "bun.lock": ("bun", "bun install --frozen-lockfile"),
    "bun.lockb": ("bun", "bun install --frozen-lockfile"),
    "package-lock.json": ("npm", "npm ci"),
    "npm-shrinkwrap.json": ("npm", "npm ci"),
}
_PYTHON_LOCKS = {
    "uv.lock": ("uv", "uv sync --frozen"),
    "poetry.lock": ("poetry", "poetry install --no-interaction"),
    "pdm.lock": ("pdm", "pdm sync"),
    "Pipfile.lock": ("pipenv", "pipenv sync --dev"),
}
_PYTHON_SETTINGS = ("pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "Pipfile", "requirements*.txt")
_PYTEST_FILES = ("pytest.ini", "conftest.py", "test*/conftest.py")
_PYTHON_TESTS = ("test_*.py", "*_test.py", "tests.py")
_NOT_SOURCE = {"node_modules", "vendor", "target", "build", "dist", "venv", "env"}


@dataclass(frozen=True)
class Toolchain:
    name: str
    test: str
    setup: str | None = None


def toolchains_in(folder: Path) -> list[Toolchain]:
    return list(filter(None, (find(folder) for find in (_python, _go, _node, _cargo))))


def source_folders(folder: Path) -> list[Path]:
    """Its subfolders, less those that are hidden, installed or built."""
    return [
        inner
        for inner in sorted(folder.glob("[!.]*/"))
        if inner.name not in _NOT_SOURCE and not inner.is_symlink()
    ]


def node_scripts(folder: Path) -> dict[str, Any]:
    return _table(_parsed(folder / "package.json", json.loads), "scripts")


def _go(folder: Path) -> Toolchain | None:
    if (folder / "go.mod").is_file():
        return Toolchain("go", "go test ./...")
    modules = re.findall(r"^\s*(?:use\s+)?(\./[\w./-]+)", _text(folder / "go.work"), re.MULTILINE)
    return Toolchain("go", f"go test {' '.join(f'{module}/...' for module in modules)}") if modules else None


def _cargo(folder: Path) -> Toolchain | None:
    if not (folder / "Cargo.toml").is_file():
        return None
    is_workspace = "workspace" in _parsed(folder / "Cargo.toml", tomllib.loads)
    return Toolchain("cargo", "cargo test --workspace" if is_workspace else "cargo test")


def _node(folder: Path) -> Toolchain | None:
    script = str(node_scripts(folder).get("test") or "")
    if not script or "no test specified" in script:  # as `npm init` writes it
        return None
    package = _parsed(folder / "package.json", json.loads)
    declared = str(package.get("packageManager", "")).partition("@")[0]
    locked = [found for name, found in _NODE_LOCKS.items() if (folder / name).exists()]
    manager, setup = min(locked, key=lambda found: found[0] != declared, default=("npm", ""))
    if manager == "yarn" and "__metadata:" in _text(folder / "yarn.lock"):
        setup = "yarn install --immutable"
    if not setup and any(package.get(key) for key in ("dependencies", "devDependencies", "workspaces")):
        setup = "npm install --no-package-lock"
    test = "bun run test" if manager == "bun" else f"{manager} test"
    watches_unless_told = re.search(r"\b(?:react-scripts|craco) test", script)
    return Toolchain(manager, f"CI=true {test}" if watches_unless_told else test, setup or None)


def _python(folder: Path) -> Toolchain | None:
    if not (runner := _python_runner(folder)):
        return None
    for lock, (manager, setup) in _PYTHON_LOCKS.items():
        if (folder / lock).exists():
            test = runner.removeprefix("-m ") if "pytest" in runner else f"python {runner}"
            extra = _uv_option_for_pytest(folder) if manager == "uv" else ""
            return Toolchain("python", f"{manager} run {test}", setup + extra)
    env = user_environment()
    if users_venv(env, folder) or "CONDA_PREFIX" in env:
        return Toolchain("python", f"python3 {runner}")
    if "pytest" in runner and shutil.which("pytest", path=env.get("PATH")):
        return Toolchain("python", "pytest -q")  # it may belong to another Python than python3
    return Toolchain("python", f"python3 {runner}", _pip_setup(folder, needs_pytest="pytest" in runner))


def _python_runner(folder: Path) -> str | None:
    """The arguments that make Python run the tests."""
    settings = [path for name in _PYTHON_SETTINGS for path in folder.glob(name)]
    tests = _python_tests(folder, depth=4 if settings else 1)[:20]
    says_pytest = any(any(folder.glob(name)) for name in _PYTEST_FILES) or any(
        "pytest" in _text(path) for path in [*settings, *folder.glob("requirements/*.txt")]
    )
    if (folder / "manage.py").is_file() and not says_pytest:
        return "manage.py test"
    if says_pytest or not all("unittest" in text and "pytest" not in text for text in map(_text, tests)):
        return "-m pytest -q"
    if not tests:
        return None
    top = folder / tests[0].relative_to(folder).parts[0]
    if top.is_file() or (top / "__init__.py").exists():
        return "-m unittest"
    return f"-m unittest discover -s {shlex.quote(top.name)}"


def _python_tests(folder: Path, depth: int) -> list[Path]:
    """Below `depth`, only folders named for tests are entered."""
    here = [path for name in _PYTHON_TESTS for path in sorted(folder.glob(name))]
    if here:
        return here
    for inner in source_folders(folder):
        is_for_tests = inner.name in ("test", "tests")
        if (depth > 1 or is_for_tests) and (found := _python_tests(inner, 3 if is_for_tests else depth - 1)):
            return found
    return []


def _uv_option_for_pytest(folder: Path) -> str:
    """uv installs the `dev` group unasked, and no other group or extra."""
    project = _parsed(folder / "pyproject.toml", tomllib.loads)
    groups = _table(project, "dependency-groups")
    extras = _table(_table(project, "project"), "optional-dependencies")
    if "pytest" in str(groups.get("dev")):
        return ""
    options = [
        f" {option} {shlex.quote(name)}"
        for option, table in (("--group", groups), ("--extra", extras))
        for name, packages in table.items()
        if "pytest" in str(packages)
    ]
    return options[0] if options else ""


def _pip_setup(folder: Path, *, needs_pytest: bool) -> str | None:
    names = (
        "requirements.txt",
        "requirements[-_]dev.txt",
        "requirements[-_]test*.txt",
        "dev-requirements.txt",
    )
    wanted = [f"-r {shlex.quote(path.name)}" for name in names for path in sorted(folder.glob(name))]
    if not wanted:
        return None
    return f"python3 -m venv .venv && .venv/bin/pip install -q {' '.join(wanted + ['pytest'] * needs_pytest)}"


def _text(path: Path) -> str:
    """A file that can't be read says nothing: its own tool will report it."""
    try:
        return read_text(path)
    except Refused:
        return ""


def _parsed(path: Path, parse: Callable[[str], object]) -> dict[str, Any]:
    try:
        value = parse(_text(path))
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _table(parent: dict[str, Any], key: str) -> dict[str, Any]:
    value = parent.get(key)
    return value if isinstance(value, dict) else {}
