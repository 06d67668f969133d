"""Finding the virtual environment that a user works in."""

import os
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

_USUAL_NAMES = (".venv", "venv", "env", ".env")


def is_venv(folder: Path) -> bool:
    return os.path.isfile(folder / "pyvenv.cfg")


def users_venv(env: Mapping[str, str], *folders: Path) -> Path | None:
    """The active one, else the checkout's. ZQK's own, active only to start ZQK, comes last."""
    python = shutil.which("python3", path=env.get("PATH", os.defpath))
    named = [Path(python).absolute().parent.parent] if python else []
    named += [Path(env["VIRTUAL_ENV"])] if env.get("VIRTUAL_ENV") else []
    active = [folder.resolve() for folder in named if is_venv(folder)]
    zqks = [folder for folder in active if folder == Path(sys.prefix).resolve()]
    candidates = [
        *(folder for folder in active if folder not in zqks),
        *(folder / name for folder in folders for name in _USUAL_NAMES),
        *zqks,
    ]
    return next(filter(_works, candidates), None)


def site_packages(venv: Path) -> Path:
    """The newest, since an upgrade in place leaves the old one behind."""
    return max(venv.glob("lib/*/site-packages"), key=lambda folder: (len(str(folder)), folder))


def _works(folder: Path) -> bool:
    return is_venv(folder) and (folder / "bin/python").exists() and any(folder.glob("lib/*/site-packages"))
