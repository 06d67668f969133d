"""Short commands that ZQK itself runs in a worktree, under the same guard as gates."""

import os
import shlex
import shutil
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from supervision.engine.durations import format_duration
from supervision.engine.text import one_line
from supervision.processes.masking import Masker
from supervision.processes.spawn import never
from supervision.workspace.commands.run import run_command

TIMEOUT_SECONDS = 600

_TAIL_BYTES = 600


@dataclass(frozen=True)
class Ran:
    passed: bool
    summary: str  # the command, how it ended, and its last words


@dataclass(frozen=True)
class Shell:
    worktree: Path
    env: Mapping[str, str]
    masker: Masker
    lock: Path | None = None
    should_stop: Callable[[], bool] = never

    def find(self, program: str) -> str | None:
        """The project's own npm install of it, else the one on the PATH."""
        folders = [str(self.worktree / "node_modules/.bin"), self.env.get("PATH", os.defpath)]
        return shutil.which(program, path=os.pathsep.join(folders))

    def run(self, program: str, *args: str) -> Ran:
        with tempfile.TemporaryDirectory(prefix="zqk-") as folder:
            log = Path(folder, "log")
            result = run_command(
                shlex.join([self.find(program) or program, *args]),
                worktree=self.worktree,
                env=self.env,
                lock=self.lock,
                timeout=TIMEOUT_SECONDS,
                log=log,
                masker=self.masker,
                should_stop=self.should_stop,
            )
            tail = log.read_bytes()[-_TAIL_BYTES:].decode(errors="replace") if log.exists() else ""
        ending = "was stopped" if result.stopped else f"exited {result.exit_code}"
        if result.timed_out:
            ending = f"did not finish in {format_duration(TIMEOUT_SECONDS)}"
        said = f": {one_line(tail, _TAIL_BYTES)}" if tail.strip() else ""
        return Ran(result.passed, f"`{shlex.join([program, *args])}` {ending}{said}")
