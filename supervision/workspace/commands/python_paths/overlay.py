"""A thin virtual environment that sees the packages of the user's, and keeps installs to itself."""

import os
import re
import shlex
from pathlib import Path

from supervision.workspace.commands.python_paths.venvs import site_packages
from supervision.workspace.files.remove import remove_path

_MARK = "zqk-overlay"
_INTERPRETER = re.compile(r"(?:python|pypy)[\d.]*t?")
# pip's first line, or the two that it writes for a long path.
_PYTHON_SCRIPT = re.compile(rb"#![^\n]*(?:python|pypy)|#!/bin/sh\n'''exec' ")


def is_overlay(folder: Path) -> bool:
    return (folder / _MARK).exists()


def make_overlay(folder: Path, *, venv: Path, redirect_source: str) -> None:
    """Make it, or add what the user has installed since. What was installed in the overlay stays."""
    theirs = site_packages(venv)
    ours = folder / theirs.relative_to(venv)
    for each in (*reversed(ours.parents[:3]), ours, folder / "bin"):
        _make_folder(each)
    _write(folder / ".gitignore", "*\n")
    _write(folder / _MARK, "")
    _write(folder / "pyvenv.cfg", os.fsdecode((venv / "pyvenv.cfg").read_bytes()))
    module = f"_zqk_overlay_{len(list(theirs.glob('_zqk_overlay_*.py')))}"  # theirs may be an overlay too
    _write(ours / f"{module}.py", redirect_source)
    # Path files run in the order of their names, and the overlay's own installs must come first.
    _write(
        ours / "zz_zqk_overlay.pth",
        f"import site, {module} as m; site.addsitedir({str(theirs)!a}); m.redirect(m.MOVE)\n",
    )
    for program in (venv / "bin").iterdir():
        if not os.path.lexists(folder / "bin" / program.name):
            _add_program(program, folder)


def _make_folder(folder: Path) -> None:
    """An agent can write in the overlay, and a link that it left must not lead ZQK outside."""
    if folder.is_symlink() or not folder.is_dir():
        remove_path(folder)
        folder.mkdir(parents=True)


def _write(file: Path, text: str) -> None:
    remove_path(file)
    file.write_bytes(os.fsencode(text))


def _add_program(program: Path, overlay: Path) -> None:
    target = overlay / "bin" / program.name
    if _INTERPRETER.fullmatch(program.name):
        target.symlink_to(program.resolve())
    elif program.name == "activate":
        home = shlex.quote(str(overlay))
        target.write_bytes(
            os.fsencode(f'export VIRTUAL_ENV={home} PATH={home}/bin:"$PATH"\ndeactivate() {{ :; }}\n')
        )
    elif program.is_file() and os.access(program, os.R_OK | os.X_OK):
        # A wrapper, never a link: an installer could write through a link into the user's file.
        with program.open("rb") as file:
            interpreter = [str(overlay / "bin/python")] if _PYTHON_SCRIPT.match(file.read(512)) else []
        target.write_bytes(os.fsencode(f'#!/bin/sh\nexec {shlex.join([*interpreter, str(program)])} "$@"\n'))
        target.chmod(0o755)
