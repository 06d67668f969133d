"""Names for all that decides a gate's result besides the code: its definition, `setup` and the copies."""

import hashlib
import json
import re
from dataclasses import replace

from supervision.engine.records import to_plain
from supervision.engine.settings import ProjectSettings
from supervision.workspace.git.command import Git
from supervision.workspace.git.copy_files import digest_of_copies
from supervision.workspace.git.repository import Repository
from supervision.workspace.git.trees import text_in, tree_entries

# These commands install dependencies, and read nothing of the project but its manifests.
_INSTALL = re.compile(
    r"(npm (ci|install)|(pnpm|yarn|bun) install|uv sync|poetry install|pdm sync|pipenv sync|bundle install"
    r"|go mod download|cargo fetch)( +--?(?!no-editable)[\w=-]+( +\w+)?)*"
    r"|python3? -m venv [\w./-]+"
    r"|([\w./-]*python3? -m pip|[\w./-]*pip3?) install"
    r"( +(-q|--quiet|-r \S*requirements\S*\.txt|\w[\w=<>-]*))+"
)
_MANIFEST = re.compile(
    r"(^|/)(package\.json|[^/]*[.-]lock(\.json|\.yaml|b)?|npm-shrinkwrap\.json|\.npmrc|\.yarnrc(\.yml)?"
    r"|pnpm-workspace\.yaml|pyproject\.toml|uv\.toml|\.python-version|Pipfile|Gemfile|[^/]*\.gemspec"
    r"|go\.(mod|sum|work)|Cargo\.toml|[^/]*\.patch)$|(requirements|constraints).*\.txt$"
)
# With one of these, an install may compile or generate something from the project's own code.
_BUILDS_ON_INSTALL = re.compile(r"(^|/)(setup\.py|meson\.build|CMakeLists\.txt|binding\.gyp|[^/]*\.prisma)$")
_BUILDING_MANIFEST = re.compile(
    r'"((pre|post)?install|prepare|prepublish)"\s*:\s*"(?!husky)|"file:|maturin|build\.hooks|\bpath\s*='
    r"|^\s*\.|\bfile://",
    re.MULTILINE,
)


def setup_recipe(repository: Repository, settings: ProjectSettings) -> str:
    return _digest([settings.setup, digest_of_copies(repository.git, settings.copy)])


def gate_recipes(repository: Repository, settings: ProjectSettings) -> dict[str, str]:
    """Returns each gate's recipe, by its name. To rename a gate leaves its recipe as it was."""
    setup = setup_recipe(repository, settings)
    return {gate.name: _digest([to_plain(replace(gate, name="")), setup]) for gate in settings.gates}


def setup_inputs(git: Git, tree: str, settings: ProjectSettings) -> str | None:
    """Returns a name for the files that `setup` reads, or None where it may read any, or must run again."""
    commands = [command.strip() for command in (settings.setup or "").split("&&")]
    if settings.teardown or not all(map(_INSTALL.fullmatch, commands)):
        return None
    entries = tree_entries(git, tree)
    if ".gitmodules" in entries or any(map(_BUILDS_ON_INSTALL.search, entries)):
        return None
    manifests = {path: entry for path, entry in entries.items() if _MANIFEST.search(path)}
    for path in manifests:
        is_read = path.endswith(("package.json", "pyproject.toml", ".txt"))
        if is_read and _BUILDING_MANIFEST.search(text_in(git, tree, path)):
            return None
    return _digest(manifests)


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
