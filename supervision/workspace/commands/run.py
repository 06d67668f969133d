"""Running one of the repository's shell commands: a gate, `setup`, `teardown` or a hook."""

import math
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from supervision.engine.durations import format_duration
from supervision.engine.text import one_line, printable
from supervision.processes.launcher import LaunchOptions, launch
from supervision.processes.masking import Masker
from supervision.processes.output import Stream, pump
from supervision.processes.sandbox.grants import Purpose, Sandbox
from supervision.processes.sandbox.refusals import Refusal
from supervision.processes.stopping import Stopped, never
from supervision.workspace.commands import start_failures
from supervision.workspace.commands.command_log import CommandLog
from supervision.workspace.commands.python_paths.bytecode import drop_stale_bytecode

_MAX_LINE_CHARS = 1024 * 1024  # longer lines still reach the log whole, in pieces
_NOT_EXECUTABLE = 126
_TAIL_CHARS = 4000
_SEARCHED_CHARS = 200_000  # This much of the end is searched for what the sandbox refused.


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
    refusals: tuple[Refusal, ...] = ()  # Its output complains of these.
    refused_hosts: tuple[str, ...] = ()  # It may have done without these.

    @property
    def refusal(self) -> str:
        return " ".join(map(str, self.refusals))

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
        said = f': "{one_line(last_lines, 400)}"' if last_lines else ""
        return f"exited {self.exit_code}{said}. {self.refusal}".rstrip()


def run_command(
    command: str,
    *,
    worktree: Path,
    env: Mapping[str, str],
    lock: Path | None,
    timeout: float | None,
    log: Path,
    masker: Masker,
    sandbox: Sandbox | None = None,
    purpose: Purpose = Purpose.GATE,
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
            options = LaunchOptions(env, sandbox or Sandbox(), lock, should_stop)
            child, confinement = stack.enter_context(
                launch(["/bin/sh", "-c", command], folder=worktree, purpose=purpose, options=options)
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
    refusals = confinement.refusals_in(printable(output.tail)) if code or limit.timed_out else ()
    result = CommandResult(
        code, seconds, tail=tail, refusals=refusals, refused_hosts=confinement.refused_hosts
    )
    if on_output and refusals:
        on_output(f"{result.refusal}\n")
    if code is None:
        return replace(result, timed_out=limit.timed_out, stopped=not limit.timed_out)
    if code < 0:
        code = 128 - code
    evidence = start_failures.start_failure(code, output.tail[-start_failures.MAX_CHARS :]) or ""
    return replace(result, exit_code=code, could_not_start=bool(evidence), evidence=evidence)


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
        self.tail = (self.tail + text[-_SEARCHED_CHARS:])[-_SEARCHED_CHARS:]
        if self._on_output:
            self._on_output(text)
