"""A repository's gates, setup and files to copy, where zqk.toml doesn't give them."""

import shlex
from pathlib import Path

from supervision.engine.settings import Gate, ProjectSettings
from supervision.workspace.config.toolchains import Toolchain, source_folders, toolchains_in
from supervision.workspace.git.command import Git

_ENV_FILES = (".env", ".env.local", ".env.test", ".env.test.local", ".env.testing")
_NOT_THE_PRODUCT = {"doc", "docs", "example", "examples", "openspec", "test", "tests", "third_party"}


def detect(root: Path) -> ProjectSettings:
    """From the root's own files, or where they show nothing, from the projects one folder down."""
    found = [(root, toolchain) for toolchain in toolchains_in(root)] or [
        (folder, toolchain)
        for folder in source_folders(root)
        if folder.name not in _NOT_THE_PRODUCT
        for toolchain in toolchains_in(folder)
    ]
    gates = [_gate(root, folder, toolchain, alone=len(found) == 1) for folder, toolchain in found]
    setups = [
        toolchain.setup if folder == root else f"({_within(root, folder, toolchain.setup)})"
        for folder, toolchain in found
        if toolchain.setup
    ]
    return ProjectSettings(
        setup=" && ".join(setups) or None,
        copy=_ignored_env_files(root, {root, *(folder for folder, _ in found)}),
        gates=tuple(gates),
        gates_detected=True,
    )


def _gate(root: Path, folder: Path, toolchain: Toolchain, *, alone: bool) -> Gate:
    place = [] if folder == root else [folder.name[:80]]
    name = "tests" if alone else " ".join([*place, toolchain.name, "tests"])
    command = _within(root, folder, toolchain.test)
    if folder != root and ".venv" in (toolchain.setup or ""):  # only the root's is put on the PATH
        command = command.replace("&& python3 ", "&& .venv/bin/python ")
    return Gate(name, command)


def _within(root: Path, folder: Path, command: str) -> str:
    name = f"./{folder.name}" if folder.name.startswith("-") else folder.name
    return command if folder == root else f"cd {shlex.quote(name)} && {command}"


def _ignored_env_files(root: Path, folders: set[Path]) -> tuple[str, ...]:
    paths = [folder / name for folder in sorted(folders) for name in _ENV_FILES]
    names = [path.relative_to(root).as_posix() for path in paths if path.is_file()]
    if not names:
        return ()
    ignored = Git(root).run("check-ignore", "-z", "--stdin", stdin="\0".join(names), ok=None).output
    return tuple(ignored.split("\0")[:-1])
