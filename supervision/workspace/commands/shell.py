"""A folder and its environment, in which the project's commands are run."""

import os
import shlex
import shutil
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from supervision.engine.errors import Refused
from supervision.engine.text import one_line
from supervision.processes.masking import Masker
from supervision.processes.sandbox.grants import Purpose, Sandbox
from supervision.processes.stopping import Stopped, never
from supervision.workspace.commands.run import CommandResult, run_command

PROGRAM_SECONDS = 600
SETUP_SECONDS = 3600
TEARDOWN_SECONDS = 600

_SUMMARY_CHARACTERS = 600


class SetupFailed(Refused):
    def __init__(self, command: str, result: CommandResult) -> None:
        self.result = result
        self.problem = f"`{command}` {result.ending}"
        super().__init__(f"`setup` {result.ending} Fix it in zqk.toml.")


@dataclass(frozen=True)
class ProgramResult:
    passed: bool
    summary: str  # This names the command, how it ended, and its last words.


@dataclass(frozen=True)
class Shell:
    worktree: Path
    env: Mapping[str, str]
    masker: Masker
    lock: Path | None = None
    should_stop: Callable[[], bool] = never
    on_output: Callable[[str], None] | None = None
    sandbox: Sandbox = field(default_factory=Sandbox, kw_only=True)

    def run_command(
        self, command: str, *, purpose: Purpose, timeout: float, log: Path | None = None
    ) -> CommandResult:
        """Runs a shell command. Without `log`, only the end of its output is kept."""
        with tempfile.TemporaryDirectory(prefix="zqk-") as folder:
            return run_command(
                command,
                worktree=self.worktree,
                env=self.env,
                sandbox=self.sandbox,
                lock=self.lock,
                timeout=timeout,
                log=log or Path(folder, "log"),
                masker=self.masker,
                purpose=purpose,
                on_output=self.on_output,
                should_stop=self.should_stop,
            )

    def set_up(self, command: str) -> None:
        """Runs the project's `setup`. Raises SetupFailed or Stopped."""
        result = self.run_command(command, purpose=Purpose.SETUP, timeout=SETUP_SECONDS)
        if result.stopped:
            raise Stopped("Stopped during `setup`.")
        if not result.passed:
            raise SetupFailed(command, result)

    def tear_down(self, command: str) -> str | None:
        """Runs the project's `teardown`, and returns a warning if it failed."""
        result = self.run_command(command, purpose=Purpose.GATE, timeout=TEARDOWN_SECONDS)
        if result.passed:
            return None
        ending = "timed out" if result.timed_out else f"exited {result.exit_code}"
        return f"teardown {ending}: `{command}`. Check what it left running."

    def find(self, program: str) -> str | None:
        """Returns the project's own npm install of the program, else the one on the PATH."""
        folders = [str(self.worktree / "node_modules/.bin"), self.env.get("PATH", os.defpath)]
        return shutil.which(program, path=os.pathsep.join(folders))

    def run(self, program: str, *args: str) -> ProgramResult:
        """Runs a program that ZQK itself chose, such as `openspec` or `npm`."""
        command = shlex.join([self.find(program) or program, *args])
        result = self.run_command(command, purpose=Purpose.GATE, timeout=PROGRAM_SECONDS)
        summary = f"`{shlex.join([program, *args])}` "
        if result.exit_code is None:
            return ProgramResult(False, summary + result.ending.removesuffix("."))
        summary += f"exited {result.exit_code}"
        if result.tail.strip():
            summary += f": {one_line(result.tail[-_SUMMARY_CHARACTERS:], _SUMMARY_CHARACTERS)}"
        return ProgramResult(result.passed, f"{summary} {result.refusal}".rstrip())
