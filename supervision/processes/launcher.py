"""The one place where an agent, or a command of the user's project, is started."""

import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from supervision.processes.output import Stream, pump
from supervision.processes.sandbox.confinement import Confinement
from supervision.processes.sandbox.grants import Purpose, Sandbox
from supervision.processes.sandbox.refusals import Refusal
from supervision.processes.spawn import ChildProcess, supervised_process
from supervision.processes.stopping import Stopped, never

_CAPTURED_CHARACTERS = 64_000


# These write one log, with both streams in order. The others' standard output is read on its own.
_ONE_LOG = (Purpose.SETUP, Purpose.GATE, Purpose.HOOK)


@dataclass(frozen=True)
class LaunchOptions:
    """What a program is given, and what ends it."""

    env: Mapping[str, str]  # The sandbox filters it.
    sandbox: Sandbox
    lock: Path | None = None  # It is held until the program and all its descendants are gone.
    should_stop: Callable[[], bool] = never


@dataclass(frozen=True)
class Captured:
    exit_code: int | None  # This is None after a timeout. Death by a signal is 128 more, as in a shell.
    stdout: str
    stderr: str
    refusals: tuple[Refusal, ...] = ()


@contextmanager
def launch(
    argv: Sequence[str], *, folder: Path, purpose: Purpose, options: LaunchOptions
) -> Iterator[tuple[ChildProcess, Confinement]]:
    """Starts the program on entering, and ends all its descendants on leaving. Only an agent gets input.

    `argv` starts with a full path. Raises LockBusy, Stopped, Refused where there is no sandbox to be had,
    or the OSError of a program that can't start.
    """
    with (
        closing(Confinement(options.sandbox, purpose, folder)) as confinement,
        supervised_process(
            argv,
            cwd=folder,
            env=options.env,
            lock=options.lock,
            stdin=subprocess.PIPE if purpose is Purpose.AGENT else subprocess.DEVNULL,
            merge_stderr=purpose in _ONE_LOG,
            should_stop=options.should_stop,
            wrap=confinement.wrap,
        ) as child,
    ):
        confinement.finish_starting(child.process)
        yield child, confinement


def capture(
    argv: Sequence[str], *, folder: Path, purpose: Purpose, options: LaunchOptions, timeout: float
) -> Captured:
    """Runs the program to its end, and returns the end of each stream. It raises what `launch` does."""
    tails: dict[Stream, str] = {"stdout": "", "stderr": ""}

    def keep(stream: Stream, block: str) -> None:
        text = tails[stream] + block
        if text.endswith("\n"):
            text = text.rstrip() + "\n"  # Blank lines must not push the last words out.
        tails[stream] = text[-_CAPTURED_CHARACTERS:]

    with launch(argv, folder=folder, purpose=purpose, options=options) as (child, confinement):
        deadline = time.monotonic() + timeout
        exit_code = pump(
            child, on_output=keep, should_stop=lambda: options.should_stop() or time.monotonic() > deadline
        )
    if exit_code is None and options.should_stop():
        raise Stopped(f"Stopped while {argv[0]} was running.")
    if exit_code is not None and exit_code < 0:
        exit_code = 128 - exit_code
    refusals = confinement.refusals_in("\n".join(tails.values())) if exit_code else ()
    return Captured(exit_code, tails["stdout"], tails["stderr"], refusals)
