"""The zqk.toml that `zqk init` writes."""

from pathlib import Path
from typing import Any

from tomlkit import item

from supervision.engine.durations import format_duration
from supervision.engine.errors import Refused
from supervision.engine.settings import Gate, ProjectSettings

_TEMPLATE = """\
# ZQK's settings for this repository. Every key is optional. `zqk doctor` checks them.

# Runs once in each new worktree.
{setup}

# Ignored files that the worktree needs. They are never committed.
{copy}

# An attempt that edits or deletes one of these files fails its gate.
# protected = ["tests/**"]

# A change is done when every gate passes. The shell runs each one in the worktree.
{gates}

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
    content = _starter_text(found).encode(errors="replace")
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


def _starter_text(found: ProjectSettings) -> str:
    example = "\n".join(f"# {line}" for line in _gate(Gate("tests", "make test")).splitlines())
    return _TEMPLATE.format(
        setup=f"setup = {item(found.setup).as_string()}" if found.setup else '# setup = "make install"',
        copy=f"copy = {item(list(found.copy)).as_string()}" if found.copy else '# copy = [".env"]',
        gates="\n\n".join(map(_gate, found.gates)) or example,
    )


def _gate(gate: Gate) -> str:
    name, command = item(gate.name).as_string(), item(gate.command).as_string()
    return _GATE.format(name=name, command=command, timeout=format_duration(gate.timeout))
