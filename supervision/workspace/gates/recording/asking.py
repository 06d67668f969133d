"""Asking a command's test runners for reports through its environment, which reaches behind wrappers."""

import json
import os
import re
import shlex
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

from supervision.engine.outcomes import Selection

# An extra run passes over these. They would only cost time, or stop a mix of two trees before its tests.
LINTERS = (
    *("ruff", "flake8", "pylint", "mypy", "pyright", "black", "isort", "pre-commit"),
    *("eslint", "prettier", "standard", "xo", "tsd", "biome", "oxlint", "golangci-lint", "staticcheck"),
)

_HOOKS = Path(__file__).with_name("hooks")
_ENTRY_POINTS = "[pytest11]\nzqk = zqk_pytest\n[tox]\nzqk = zqk_tox\n"
_PYTHONS = ("python", "python3", "pytest", "coverage", "uv", "poetry")
_MOST_SCRIPT_BYTES = 200_000

# A stand-in takes its own folder off the PATH, so that a version manager's shim can't come back to it.
_STAND_IN = """#!/bin/sh
own={own}
case $PATH in *"$own":*) PATH=${{PATH%%"$own":*}}${{PATH#*"$own":}} ;; *) exit 127 ;; esac
{body}
exec {program} "$@"
"""


def ask_for_reports(
    env: Mapping[str, str], *, command: str, root: Path, folder: Path, only: Selection | None
) -> dict[str, str]:
    """`env`, with what makes the runners write to `folder`/reports. `folder` must be empty and writable."""
    node_option = f"--require {json.dumps(str(folder / 'zqk_node.cjs'), ensure_ascii=False)}"
    settings = {"root": str(root), "node_option": node_option, "linters": LINTERS}
    _copy_hooks(folder)
    chosen = {} if only is None else {"only": only.to_json()}
    (folder / "settings.json").write_text(json.dumps(settings | chosen))
    path = env.get("PATH", os.defpath)
    stand_ins = [
        _write_stand_in(folder, program, body)
        for program, body in _stand_ins(command, root, folder, is_extra_run=only is not None).items()
        if shutil.which(program, path=path)
    ]
    if only is not None:
        stand_ins.append(_write_idle_linters(folder))
    return {
        **env,
        "PATH": os.pathsep.join([*map(str, stand_ins), path]),
        "PYTHONPATH": os.pathsep.join(filter(None, [str(folder), env.get("PYTHONPATH")])),
        "NODE_OPTIONS": " ".join(filter(None, [env.get("NODE_OPTIONS"), node_option])),
    }


def keeping_the_hooks(command: str, folder: Path) -> str:
    """The command, with the hooks put back on a PYTHONPATH that it sets itself."""
    if shlex.quote(str(folder)) != str(folder):
        return command
    return re.sub(r"(?<![\w${])PYTHONPATH=(?=[\w./$~]|\"[^\"]|'[^'])", rf"\g<0>{folder}{os.pathsep}", command)


def _copy_hooks(folder: Path) -> None:
    (folder / "reports").mkdir()
    for hook in _HOOKS.glob("zqk_*"):
        shutil.copyfile(hook, folder / hook.name)
    startup = (_HOOKS / "startup.py").read_text(encoding="utf-8")
    scope = {"FOLDER": str(folder), "__name__": "zqk_startup"}
    (folder / "sitecustomize.py").write_text(f"exec(compile({startup!a}, '<zqk>', 'exec'), {scope!a})\n")
    package = folder / "zqk_report-1.dist-info"
    package.mkdir()
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: zqk-report\nVersion: 1\n")
    (package / "entry_points.txt").write_text(_ENTRY_POINTS)


def _stand_ins(command: str, root: Path, folder: Path, *, is_extra_run: bool) -> dict[str, str]:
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


def _write_stand_in(folder: Path, program: str, body: str) -> Path:
    own = folder / f"for-{program}"
    own.mkdir()
    _write_script(own / program, _STAND_IN.format(own=shlex.quote(str(own)), body=body, program=program))
    return own


def _write_idle_linters(folder: Path) -> Path:
    """A test may start a linter itself, and then it gets the real one."""
    own = folder / "linters"
    own.mkdir()
    body = f'[ "$ZQK_RECORDING" = {shlex.quote(str(folder))} ] || exit 0'
    for program in LINTERS:
        _write_script(own / program, _STAND_IN.format(own=shlex.quote(str(own)), body=body, program=program))
    return own


def _write_script(path: Path, text: str) -> None:
    path.write_bytes(os.fsencode(text))
    path.chmod(0o755)
