"""Running one gate in a folder, and reading its log. It needs no run and no database."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from supervision.engine.anchors import Anchor, Findings
from supervision.engine.outcomes import Selection, TestRecord
from supervision.engine.settings import Gate
from supervision.processes.sandbox.grants import Purpose
from supervision.processes.stopping import Stopped
from supervision.workspace.commands.gate_logs import read_findings
from supervision.workspace.commands.run import CommandResult
from supervision.workspace.commands.shell import Shell
from supervision.workspace.gates.recording import recording


@dataclass(frozen=True)
class GateRun:
    command: str
    result: CommandResult
    findings: Findings
    log: Path
    record: TestRecord  # This says which tests ran, and how each ended.

    @property
    def refusal(self) -> str:
        """Says what the sandbox refused, where that made the gate fail. Other faults are the code's own."""
        tests = [anchor for anchor in self.findings.anchors if anchor.test]
        return " ".join(
            str(each)
            for each in self.result.refusals
            if not tests or any(each.explains(test.message) for test in tests)
        )


def run_gate(
    shell: Shell,
    gate: Gate,
    *,
    log: Path,
    command: str | None = None,
    excused: Sequence[Anchor] = (),
    only: Selection | None = None,
) -> GateRun:
    """Runs the gate, or a narrowed `command` in its place. Raises Stopped.

    The command that reruns the failures leaves out the `excused` ones. With `only`, it is an extra run of
    those tests, and its exit status says nothing of the gate.
    """
    command = command or gate.command
    root = shell.worktree
    with recording(command, root=root, env=shell.env, report=gate.report, only=only) as recorder:
        instrumented = replace(shell, env=recorder.env, sandbox=shell.sandbox.working_in(recorder.folder))
        result = instrumented.run_command(
            recorder.command, purpose=Purpose.GATE, timeout=gate.timeout, log=log
        )
        if result.stopped:
            raise Stopped(f"Stopped during the gate {gate.name}.")
        exit_code = 1 if result.exit_code is None else result.exit_code
        findings = read_findings(log, command=command, exit_code=exit_code, repo=root, excused=excused)
        record = recorder.read(log, findings, passed=result.passed, masker=shell.masker)
    # The log was masked as it was written, but an anchor's source is read from the files.
    anchors = tuple(replace(anchor, source=shell.masker.mask(anchor.source)) for anchor in findings.anchors)
    return GateRun(command, result, replace(findings, anchors=anchors), log, record)
