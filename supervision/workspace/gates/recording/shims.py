"""Scripts that stand before real programs on the PATH, for runners that have no plugins."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path

# An extra run passes over these. They would only cost time, or stop a mix of two trees before its tests.
LINTERS = (
    *("ruff", "flake8", "pylint", "mypy", "pyright", "black", "isort", "pre-commit"),
    *("eslint", "prettier", "standard", "xo", "tsd", "biome", "oxlint", "golangci-lint", "staticcheck"),
)

_PYTHONS = ("python", "python3", "pytest", "coverage", "uv", "poetry")
_MOST_SCRIPT_BYTES = 200_000

# A shim takes its own folder off the PATH, so that a version manager's own can't come back to it.
_SHIM = """#!/bin/sh
own={own}
case $PATH in *"$own":*) PATH=${{PATH%%"$own":*}}${{PATH#*"$own":}} ;; *) exit 127 ;; esac
{body}
exec {program} "$@"
"""


def write_shims(folder: Path, *, command: str, root: Path, path: str, is_extra_run: bool) -> list[Path]:
    """Returns the folders to put before `path`. A program that isn't installed gets no shim."""
    shims = [
        _write_shim(folder, program, body)
        for program, body in _preambles(command, root, folder, is_extra_run=is_extra_run).items()
        if shutil.which(program, path=path)
    ]
    return [*shims, _write_linter_shims(folder)] if is_extra_run else shims


def _preambles(command: str, root: Path, folder: Path, *, is_extra_run: bool) -> dict[str, str]:
    """By program, the shell code that comes before the real one is started."""
    python = f"{shlex.quote(sys.executable)} -ESB"
    go_hook = shlex.quote(str(folder / "zqk_go.py"))
    cargo_hook = shlex.quote(str(folder / "zqk_cargo.py"))
    has_python = f"[ -x {shlex.quote(sys.executable)} ]"
    bodies = {
        "go": f'if [ "$1" = test ] && {has_python}; then shift; exec {python} {go_hook} "$@"; fi',
        "cargo": f'case "$1 $2" in "test "*|"t "*|+*" test") '
        f'{has_python} && exec {python} {cargo_hook} "$@";; esac',
    }
    if is_extra_run:
        bodies["go"] += '\n[ "$1" = vet ] && exit 0'
        bodies["cargo"] += '\ncase "$1" in clippy|fmt) exit 0;; esac'
    if _sets_python_path(command, root):
        put_back = f"export PYTHONPATH={shlex.quote(str(folder))}${{PYTHONPATH:+:$PYTHONPATH}}"
        bodies |= dict.fromkeys(_PYTHONS, put_back)
    return bodies


def _sets_python_path(command: str, root: Path) -> bool:
    """Whether a script that the command may run could drop the hooks from Python's path."""
    for name in {"Makefile", "justfile", "package.json", *re.findall(r"\w[\w./-]{0,200}", command)}:
        script = root / name
        if os.path.isfile(script) and os.access(script, os.R_OK):
            with script.open("rb") as file:
                if b"PYTHONPATH" in file.read(_MOST_SCRIPT_BYTES):
                    return True
    return False


def _write_shim(folder: Path, program: str, body: str) -> Path:
    own = folder / f"for-{program}"
    own.mkdir()
    _write_script(own / program, _SHIM.format(own=shlex.quote(str(own)), body=body, program=program))
    return own


def _write_linter_shims(folder: Path) -> Path:
    """A test may start a linter itself, and then it gets the real one."""
    own = folder / "linters"
    own.mkdir()
    body = f'[ "$ZQK_RECORDING" = {shlex.quote(str(folder))} ] || exit 0'
    for program in LINTERS:
        _write_script(own / program, _SHIM.format(own=shlex.quote(str(own)), body=body, program=program))
    return own


def _write_script(path: Path, text: str) -> None:
    path.write_bytes(os.fsencode(text))
    path.chmod(0o755)
