"""The environment of the programs that ZQK starts."""

import hashlib
import os
import shlex
import socket
import sys
import tempfile
import threading
from collections import deque
from pathlib import Path

from supervision.processes.atomic import atomic_write

# What git sets for its hooks and aliases. Each would point a child's git at the user's checkout.
GIT_LOCATION_VARIABLES = frozenset(
    {
        "GIT_ALTERNATE_OBJECT_DIRECTORIES",
        "GIT_COMMON_DIR",
        "GIT_DIR",
        "GIT_GRAFT_FILE",
        "GIT_IMPLICIT_WORK_TREE",
        "GIT_INDEX_FILE",
        "GIT_NAMESPACE",
        "GIT_OBJECT_DIRECTORY",
        "GIT_PREFIX",
        "GIT_QUARANTINE_PATH",
        "GIT_SHALLOW_FILE",
        "GIT_WORK_TREE",
    }
)
_DROPPED = GIT_LOCATION_VARIABLES | {"PWD", "OLDPWD"}

_remembered: dict[str, str] | None = None
_recent_ports: deque[int] = deque(maxlen=500)
_ports_lock = threading.Lock()


def remember_user_environment() -> None:
    """Call before anything changes os.environ. Later calls do nothing."""
    global _remembered
    if _remembered is None:
        _remembered = dict(os.environ)


def user_environment() -> dict[str, str]:
    """The environment as the user gave it, with today's ZQK_* variables: for ZQK's own processes."""
    now = dict(os.environ)
    given = now if _remembered is None else _remembered
    theirs = {name: value for name, value in given.items() if not name.startswith("ZQK_")}
    return theirs | {name: value for name, value in now.items() if name.startswith("ZQK_")}


def child_environment(*, run_id: int | str, repo: Path) -> dict[str, str]:
    """The environment for an agent, gate or goal. The launcher adds PWD."""
    env = {
        name: value
        for name, value in user_environment().items()
        if not name.startswith("ZQK_") and name not in _DROPPED
    }
    launcher_folder = _launcher_folder()
    env["PATH"] = os.pathsep.join([env.get("PATH") or os.defpath, str(launcher_folder)])
    env["SUPERVISED_ZQK"] = str(launcher_folder / "zqk")  # A login shell may set its own PATH.
    return env | {"ZQK_RUN_ID": str(run_id), "ZQK_REPO": str(repo), "ZQK_PORT": str(free_port())}


def free_port() -> int:
    """A port that nothing listens on, and that wasn't just given to a run that has yet to use it."""
    with _ports_lock:
        for _ in range(20):
            with socket.socket() as probe:
                probe.bind(("", 0))
                port: int = probe.getsockname()[1]
            if port not in _recent_ports:
                break
        _recent_ports.append(port)
    return port


def _launcher_folder() -> Path:
    """A folder that holds only `zqk`, so that ZQK's own python and pytest stay off the child's PATH."""
    # -I, because the child's PYTHONPATH and working folder are its project's, not ZQK's.
    root = str(Path(__file__).parents[2])
    code = f"import sys; sys.path.append({root!r}); import zqk_site.__main__"
    script = f'#!/bin/sh\nexec {shlex.join([sys.executable, "-I", "-c", code])} "$@"\n'
    folder = _private_temporary_folder() / hashlib.sha256(os.fsencode(script)).hexdigest()[:12]
    if not (folder / "zqk").exists():
        folder.mkdir(parents=True, exist_ok=True)
        with atomic_write(folder / "zqk", 0o700) as draft:
            draft.write_bytes(os.fsencode(script))
    return folder


def _private_temporary_folder() -> Path:
    folder = Path(tempfile.gettempdir(), f"zqk-tools-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    status = folder.lstat()
    if status.st_uid == os.getuid() and not status.st_mode & 0o077:
        return folder
    return Path(tempfile.mkdtemp(prefix="zqk-tools-"))  # someone else took the usual name
