"""Running one gate in a folder, and reading its log. It needs no run and no database."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from supervision.engine.anchors import Anchor, Findings
from supervision.engine.settings import Gate
from supervision.processes.launcher import Role
from supervision.processes.stopping import Stopped
from supervision.workspace.commands.gate_logs import read_findings
from supervision.workspace.commands.run import CommandResult
from supervision.workspace.commands.shell import Shell


@dataclass(frozen=True)
class GateRun:
    command: str
    result: CommandResult
    findings: Findings
    log: Path


def run_gate(
    shell: Shell, gate: Gate, *, log: Path, command: str | None = None, excused: Sequence[Anchor] = ()
) -> GateRun:
    """Runs the gate, or a narrowed `command` in its place. Raises Stopped.

    The command that reruns the failures leaves out the `excused` ones.
    """
    command = command or gate.command
    result = shell.run_command(command, role=Role.GATE, timeout=gate.timeout, log=log)
    if result.stopped:
        raise Stopped(f"Stopped during the gate {gate.name}.")
    exit_code = 1 if result.exit_code is None else result.exit_code
    findings = read_findings(log, command=command, exit_code=exit_code, repo=shell.worktree, excused=excused)
    # The log was masked as it was written, but an anchor's source is read from the files.
    anchors = tuple(replace(anchor, source=shell.masker.mask(anchor.source)) for anchor in findings.anchors)
    return GateRun(command, result, replace(findings, anchors=anchors), log)
