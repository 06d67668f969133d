"""Running a test's body with no network but loopback, an empty environment and a fresh HOME.

A real agent program must never find the developer's keys, settings or providers.
"""

import fcntl
import functools
import importlib
import os
import pickle
import socket
import struct
import subprocess
import sys
import traceback
from pathlib import Path

import pytest

from tests.support.needs import ROOT, TOOLS, missing, program

AGENTS_BIN = TOOLS / "agents" / "node_modules" / ".bin"
INSTALL = (
    "mkdir -p .tools/agents && cp tests/support/package.json .tools/agents && "
    "npm install --ignore-scripts --no-package-lock --prefix .tools/agents"
)
_SIOCSIFFLAGS, _IFF_UP = 0x8914, 0x1


def isolated(test):
    """Decorates a test that takes `tmp_path`, and no other fixture."""

    @functools.wraps(test)
    def run_in_namespace(**arguments):
        module = ".".join(Path(test.__code__.co_filename).relative_to(ROOT).with_suffix("").parts)
        done = subprocess.run(
            [*_unshare(), sys.executable, "-m", "tests.support.isolation"],
            input=pickle.dumps((module, test.__name__, arguments)),
            env=_environment(arguments["tmp_path"]),
            cwd=ROOT,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        if done.returncode:
            pytest.fail(done.stdout.decode(errors="replace"), pytrace=False)

    return run_in_namespace


@functools.cache
def _unshare():
    if sys.platform != "linux":
        pytest.skip("network namespaces need Linux")
    command = [program("unshare"), "--net", *(["--map-root-user"] if os.geteuid() else [])]
    if subprocess.run([*command, "true"], capture_output=True).returncode:
        missing("this user may not make a network namespace")
    return command


def _environment(folder):
    if not all((AGENTS_BIN / name).exists() for name in ("gemini", "codex")):
        missing(f"the real agent programs are not installed: {INSTALL}")
    home, links = folder / "user", folder / "bin"
    home.mkdir()
    links.mkdir()
    for name in ("node", "git"):  # linked one by one: their folders may hold the developer's own agents
        (links / name).symlink_to(program(name))
    return {
        "HOME": str(home),
        "ZQK_HOME": str(folder / "zqk"),
        "PATH": f"{AGENTS_BIN}:{links}:/usr/bin:/bin",
        "LANG": "C.UTF-8",
    }


def _run_body():
    with socket.socket() as handle:
        fcntl.ioctl(handle, _SIOCSIFFLAGS, struct.pack("16sH14x", b"lo", _IFF_UP))
    module, name, arguments = pickle.load(sys.stdin.buffer)
    try:
        getattr(importlib.import_module(module), name).__wrapped__(**arguments)
    except Exception as error:  # pytest isn't here to explain an assertion, so show the values
        traceback.TracebackException.from_exception(error, capture_locals=True).print()
        sys.exit(1)


if __name__ == "__main__":
    _run_body()
