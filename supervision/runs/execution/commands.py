"""Running the repository's own commands for a run, with their output on its live log."""

import math
import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from supervision.engine.anchors import Anchor, Findings
from supervision.engine.durations import format_duration
from supervision.engine.text import one_line, printable
from supervision.models import Attempt, Event
from supervision.processes.guard import evict
from supervision.processes.locks import hold_lock
from supervision.runs.execution.job import Interrupted, Job
from supervision.runs.execution.transcripts import Transcript
from supervision.workspace.commands.gate_logs import read_findings
from supervision.workspace.commands.run import CommandResult, run_command

_LIVE_CHARACTERS = 200_000
_TAIL_BYTES = 4000
_LOOK_UP_SECONDS = 0.5

_lines_at_the_gates: dict[int, threading.Lock] = {}  # by project


@dataclass(frozen=True)
class Ran:
    result: CommandResult
    log: Path  # good until the run's next command

    @property
    def tail(self) -> str:
        with self.log.open("rb") as log:
            log.seek(max(log.seek(0, os.SEEK_END) - _TAIL_BYTES, 0))
            return printable(log.read().decode(errors="replace"))


def run_logged(job: Job, command: str, *, timeout: float, attempt: Attempt | None = None) -> Ran:
    log = job.scratch / f"command-{job.lease.token}.log"
    with Transcript(job.lease, attempt, limit=_LIVE_CHARACTERS) as transcript:
        result = run_command(
            command,
            worktree=job.folder,
            env=job.environment(),
            lock=job.lock,
            timeout=timeout,
            log=log,
            masker=job.masker,
            on_output=lambda text: transcript.add(
                Event.Kind.COMMAND_OUTPUT, printable(text).removesuffix("\n")
            ),
            should_stop=job.should_stop,
        )
    job.stop_if_interrupted()
    if result.stopped:
        job.worktree.snapshot()  # refuses, saying whether the worktree or the repository has gone
    return Ran(result, log)


def findings_of(job: Job, command: str, ran: Ran, excused: Sequence[Anchor] = ()) -> Findings:
    """The log was masked as it was written, but an anchor's source is read from the files."""
    exit_code = 1 if ran.result.exit_code is None else ran.result.exit_code
    found = read_findings(ran.log, command=command, exit_code=exit_code, repo=job.folder, excused=excused)
    masked = (replace(anchor, source=job.masker.mask(anchor.source)) for anchor in found.anchors)
    return replace(found, anchors=tuple(masked))


def describe_ending(ran: Ran) -> str:
    result = ran.result
    if result.timed_out:
        return f"did not finish in {format_duration(result.seconds)}."
    last_lines = result.evidence or " ".join(ran.tail.strip().splitlines()[-3:])
    return (
        f'exited {result.exit_code}: "{one_line(last_lines, 400)}".'
        if last_lines
        else f"exited {result.exit_code}."
    )


@contextmanager
def turn_at_the_gates(job: Job) -> Iterator[None]:
    """A project's gates run one at a time, since they may share a port or a database."""
    lock = job.lock.with_name(f"gates-{job.run.project_id}.lock")

    def should_stop() -> bool:
        evict(lock, only_if_paused=True)
        return job.is_interrupted()

    # Only one of this process's runs polls the file: sixty that did would starve the one at work.
    line = _lines_at_the_gates.setdefault(job.run.project_id, threading.Lock())
    while not line.acquire(timeout=_LOOK_UP_SECONDS):
        if job.is_interrupted():
            raise Interrupted
    try:
        with hold_lock(lock, should_stop=should_stop, lock_wait=math.inf, evictable=True):
            yield
    finally:
        line.release()
