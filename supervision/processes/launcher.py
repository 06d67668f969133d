"""The one place where an agent, or a command of the user's project, is started."""

import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from supervision.processes.output import Stream, pump
from supervision.processes.spawn import ChildProcess, supervised_process
from supervision.processes.stopping import Stopped, never

_CAPTURED_CHARACTERS = 64_000


class Role(StrEnum):
    """What a program is started for."""

    AGENT = "agent"
    SETUP = "setup"  # This is also the role of `teardown`.
    GATE = "gate"  # This is also the role of a task's check and of archiving.
    GOAL = "goal"
    HOOK = "hook"
    PROBE = "probe"  # It only asks whether a program is there and works.


# These write one log, with both streams in order. The others' standard output is read on its own.
_ONE_LOG = (Role.SETUP, Role.GATE, Role.HOOK)


@dataclass(frozen=True)
class Policy:
    """What a program is given, and what ends it."""

    env: Mapping[str, str]
    lock: Path | None = None  # It is held until the program and all its descendants are gone.
    should_stop: Callable[[], bool] = never


@dataclass(frozen=True)
class Captured:
    exit_code: int | None  # This is None after a timeout, and minus the signal that killed the program.
    stdout: str
    stderr: str


def launch(
    argv: Sequence[str], *, folder: Path, role: Role, policy: Policy
) -> AbstractContextManager[ChildProcess]:
    """Starts the program on entering, and ends all its descendants on leaving. Only an agent gets input.

    Raises LockBusy, Stopped, or the OSError of a program that can't start.
    """
    return supervised_process(
        argv,
        cwd=folder,
        env=policy.env,
        lock=policy.lock,
        stdin=subprocess.PIPE if role is Role.AGENT else subprocess.DEVNULL,
        merge_stderr=role in _ONE_LOG,
        should_stop=policy.should_stop,
    )


def capture(argv: Sequence[str], *, folder: Path, role: Role, policy: Policy, timeout: float) -> Captured:
    """Runs the program to its end, and returns the end of each stream. It raises what `launch` does."""
    tails: dict[Stream, str] = {"stdout": "", "stderr": ""}

    def keep(stream: Stream, block: str) -> None:
        text = tails[stream] + block
        if text.endswith("\n"):
            text = text.rstrip() + "\n"  # Blank lines must not push the last words out.
        tails[stream] = text[-_CAPTURED_CHARACTERS:]

    with launch(argv, folder=folder, role=role, policy=policy) as child:
        deadline = time.monotonic() + timeout
        exit_code = pump(
            child, on_output=keep, should_stop=lambda: policy.should_stop() or time.monotonic() > deadline
        )
    if exit_code is None and policy.should_stop():
        raise Stopped(f"Stopped while {argv[0]} was running.")
    return Captured(exit_code, tails["stdout"], tails["stderr"])
