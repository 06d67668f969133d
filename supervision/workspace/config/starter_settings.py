"""The zqk.toml that `zqk init` writes."""

from pathlib import Path
from typing import Any

from tomlkit import item

from supervision.engine.durations import format_duration
from supervision.engine.errors import Refused
from supervision.engine.settings import Gate, ProjectSettings
from supervision.engine.text import one_line
from supervision.workspace.config.ports import named_ports
from supervision.workspace.files.paths import listed

_TEMPLATE = """\
# ZQK's settings for this repository. Every key is optional. `zqk doctor` checks them.

# Runs once in each new worktree.
{setup}

# Ignored files that the worktree needs. They are never committed.
{copy}

# An attempt that edits or deletes one of these files fails its gate.
# protected = ["tests/**"]

# Variables that look like secrets or databases' addresses are withheld, unless they are listed.
# pass_env = ["TEST_DATABASE_URL"]

# A change is done when every gate passes. The shell runs each one in the worktree.
{gates}

[defaults]
# New changes get these. After a rate limit, "overnight" goes on by itself and "default" asks you.
{agent}
preset = "overnight"

[sandbox]
# Agents and commands see their worktree, your tools and the package registries. List what else they need.
# read = ["~/data"]
# write = ["~/.cache/bazel"]
# hosts = ["api.example.com"]
{ports}

[watchdog]
# Stop an attempt after this long with no output, open tool call, CPU, I/O or `zqk heartbeat`.
idle = "20m"
"""
_GATE = """\
[[gates]]
name = {name}
command = {command}
timeout = "{timeout}"
# known_failures = "allow"  # excuse the tests that failed before the change"""


def write_starter(path: Path, found: ProjectSettings) -> None:
    content = _starter_text(found, named_ports(path.parent)).encode(errors="replace")
    try:
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError as error:
        raise Refused(
            f"{path} exists, and was left as it is. Edit it, or delete it to start again."
        ) from error
    except OSError as error:
        raise Refused(f"Can't write {path}: {error.strerror}. Check the folder and the disk.") from error


def detected_keys(found: ProjectSettings) -> dict[str, Any]:
    """What is detected only while there is no file, and so has to go into a new one."""
    return {key: value for key, value in (("setup", found.setup), ("copy", list(found.copy))) if value}


def _starter_text(found: ProjectSettings, ports: dict[int, str]) -> str:
    example = "\n".join(f"# {line}" for line in _gate(Gate("tests", "make test")).splitlines())
    agent = found.defaults.agent
    return _TEMPLATE.format(
        setup=f"setup = {item(found.setup).as_string()}" if found.setup else '# setup = "make install"',
        copy=f"copy = {item(list(found.copy)).as_string()}" if found.copy else '# copy = [".env"]',
        gates="\n\n".join(map(_gate, found.gates)) or example,
        agent=f"agent = {item(agent).as_string()}" if agent else '# agent = "claude-cli"',
        ports=_ports(ports),
    )


def _ports(ports: dict[int, str]) -> str:
    if not ports:
        return "# Ports of this machine's loopback, such as a test database's, go in `ports`.\n# ports = []"
    files = one_line(listed(ports.values()))
    comment = f"# These ports of this machine are named in {files}. Keep those that the tests need."
    return f"{comment}\n# ports = {sorted(ports)}"


def _gate(gate: Gate) -> str:
    name, command = item(gate.name).as_string(), item(gate.command).as_string()
    return _GATE.format(name=name, command=command, timeout=format_duration(gate.timeout))
