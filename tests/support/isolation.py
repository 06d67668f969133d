"""Running a test's body with no network but loopback, an empty environment and a fresh HOME.

A real agent program must never find the developer's keys, settings or providers.
"""

import fcntl
import functools
import importlib
import os
import pickle
import shutil
import socket
import struct
import subprocess
import sys
import traceback
from pathlib import Path

import pytest

from supervision.agents.programs import PROGRAMS
from tests.support.needs import ROOT, TOOLS, missing, program

# Where each program is under .tools. The install scripts that would link two of them are never run.
_PROGRAMS = {
    "gemini": "agents/node_modules/.bin/gemini",
    "codex": "agents/node_modules/.bin/codex",
    "claude": "more-agents/node_modules/@anthropic-ai/claude-code-linux-*/claude",
    "claude-agent-acp": "more-agents/node_modules/.bin/claude-agent-acp",
    "codex-acp": "more-agents/node_modules/.bin/codex-acp",
    "copilot": "more-agents/node_modules/.bin/copilot",
    "opencode": "more-agents/node_modules/opencode-linux-*/bin/opencode",
    "dsh": "more-agents/node_modules/.bin/dsh",
}
_SYSTEM_PROGRAMS = (
    "node",
    "git",
    "sh",
    "bash",
    "env",
    "cat",
    "grep",
    "touch",
    "which",
    "uname",
    "ps",
    "bwrap",
)
_SIOCSIFFLAGS, _IFF_UP = 0x8914, 0x1


def isolated(test):
    """Decorates a test that takes `tmp_path`, the id of an `agent`, and no other fixture."""

    @functools.wraps(test)
    def run_in_namespace(**arguments):
        module = ".".join(Path(test.__code__.co_filename).relative_to(ROOT).with_suffix("").parts)
        done = subprocess.run(
            [*_unshare(), sys.executable, "-m", "tests.support.isolation"],
            input=pickle.dumps((module, test.__name__, arguments)),
            env=_environment(arguments["tmp_path"], arguments["agent"]),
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


def _environment(folder, agent_id):
    home, links = folder / "user", folder / "bin"
    home.mkdir()
    links.mkdir()
    for name in _SYSTEM_PROGRAMS:  # linked one by one: their folders may hold the developer's own agents
        if found := shutil.which(name):
            (links / name).symlink_to(found)
    for name, pattern in _PROGRAMS.items():
        if found := min(TOOLS.glob(pattern), default=None):
            (links / name).symlink_to(found)
    for name in ("node", PROGRAMS[agent_id].command[0]):
        if not (links / name).exists():
            missing(f"{name} is not installed for the tests; docs/testing.md says how")
    return {"HOME": str(home), "ZQK_HOME": str(folder / "zqk"), "PATH": str(links), "LANG": "C.UTF-8"}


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
