"""Running one of the repository's shell commands: a gate, `setup`, `teardown` or a hook."""

import math
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path

from supervision.engine.durations import format_duration
from supervision.engine.text import one_line, printable
from supervision.processes.launcher import Policy, Role, launch
from supervision.processes.masking import Masker
from supervision.processes.output import Stream, pump
from supervision.processes.stopping import Stopped, never
from supervision.workspace.commands import start_failures
from supervision.workspace.commands.command_log import CommandLog
from supervision.workspace.commands.python_paths.bytecode import drop_stale_bytecode

_MAX_LINE_CHARS = 1024 * 1024  # longer lines still reach the log whole, in pieces
_NOT_EXECUTABLE = 126
_TAIL_CHARS = 4000


@dataclass(frozen=True)
class CommandResult:
    """`exit_code` is as a shell gives it (128 + a signal), and None if it timed out or was stopped."""

    exit_code: int | None
    seconds: float
    timed_out: bool = False
    stopped: bool = False
    could_not_start: bool = False
    # With could_not_start, the line that shows it.
    evidence: str = ""
    tail: str = field(default="", compare=False)  # This is the end of its masked output.

    @property
    def passed(self) -> bool:
        return self.exit_code == 0

    @property
    def ending(self) -> str:
        """Says how the command ended, in words that follow its name."""
        if self.stopped:
            return "was stopped."
        if self.timed_out:
            return f"did not finish in {format_duration(self.seconds)}."
        last_lines = self.evidence or " ".join(self.tail.strip().splitlines()[-3:])
        if not last_lines:
            return f"exited {self.exit_code}."
        return f'exited {self.exit_code}: "{one_line(last_lines, 400)}".'


def run_command(
    command: str,
    *,
    worktree: Path,
    env: Mapping[str, str],
    lock: Path | None,
    timeout: float | None,
    log: Path,
    masker: Masker,
    role: Role = Role.GATE,
    on_output: Callable[[str], None] | None = None,
    should_stop: Callable[[], bool] = never,
) -> CommandResult:
    """Run it with no input, and write its masked output, both streams in order, to `log` and `on_output`.

    The time starts once the lock is taken. Raises LockBusy if it never is.
    """
    if Path(env.get("ZQK_REPO", worktree)) != worktree:  # never in the user's own checkout
        drop_stale_bytecode(worktree)
    with ExitStack() as stack:
        output = stack.enter_context(closing(_Output(log, masker, on_output)))
        try:
            policy = Policy(env, lock, should_stop)
            child = stack.enter_context(
                launch(["/bin/sh", "-c", command], folder=worktree, role=role, policy=policy)
            )
        except Stopped:
            return CommandResult(None, 0.0, stopped=True)
        except (OSError, ValueError) as error:  # no such folder, or a NUL in the command
            evidence = f"Can't start the command in {worktree}: {error}"
            output.write("stderr", evidence + "\n")
            return CommandResult(_NOT_EXECUTABLE, 0.0, could_not_start=True, evidence=evidence, tail=evidence)
        began = time.monotonic()
        limit = _Limit(began + (timeout or math.inf), should_stop)
        code = pump(child, on_output=output.write, should_stop=limit.reached, max_line=_MAX_LINE_CHARS)
        seconds = time.monotonic() - began
    tail = printable(output.tail[-_TAIL_CHARS:])
    if code is None:
        return CommandResult(None, seconds, timed_out=limit.timed_out, stopped=not limit.timed_out, tail=tail)
    if code < 0:
        code = 128 - code
    evidence = start_failures.start_failure(code, output.tail) or ""
    return CommandResult(code, seconds, could_not_start=bool(evidence), evidence=evidence, tail=tail)


@dataclass
class _Limit:
    deadline: float
    should_stop: Callable[[], bool]
    timed_out: bool = False

    def reached(self) -> bool:
        if self.should_stop():
            return True
        self.timed_out = time.monotonic() >= self.deadline
        return self.timed_out


class _Output:
    def __init__(self, log: Path, masker: Masker, on_output: Callable[[str], None] | None) -> None:
        self.tail = ""
        self._log = CommandLog(log)
        self._masked = masker.stream()
        self._on_output = on_output

    def write(self, _stream: Stream, block: str) -> None:
        self._pass_on(self._masked.feed(block))

    def close(self) -> None:
        with closing(self._log):
            self._pass_on(self._masked.finish())

    def _pass_on(self, text: str) -> None:
        if not text:
            return
        self._log.write(text)
        self.tail = (self.tail + text[-start_failures.MAX_CHARS :])[-start_failures.MAX_CHARS :]
        if self._on_output:
            self._on_output(text)
