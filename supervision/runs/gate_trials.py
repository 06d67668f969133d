"""Putting code to one gate: reading what failed against the base, and running new failures again."""

import math
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from supervision.engine.anchors import Anchor
from supervision.engine.delta import compare
from supervision.engine.durations import format_duration
from supervision.engine.records import to_plain
from supervision.engine.settings import Gate
from supervision.engine.text import counted, one_line
from supervision.models import Attempt, GateResult
from supervision.models.gates import as_anchors
from supervision.processes.guard import evict
from supervision.processes.locks import hold_lock
from supervision.runs import config
from supervision.workspace.gates.runner import GateRun

Kind = GateResult.Kind

_MOST_FLAKY_NAMED = 5


class GateObserver:
    """This hears how gates go, and stores their results. A run and the merge queue each have their own."""

    attempt: Attempt | None = None

    def log(self, text: str) -> None:
        """Takes one line of progress."""

    def warn(self, text: str) -> None:
        """Takes what a person should know, such as a flaky test or a `teardown` that failed."""

    def output(self) -> AbstractContextManager[Callable[[str], None] | None]:
        """Yields the function that takes a command's output as it comes."""
        return nullcontext()

    def save(self, result: GateResult) -> None:
        result.save()

    def should_stop(self) -> bool:
        return False

    def waiting_for_lock(self, is_waiting: bool) -> None:
        """Hears that someone else is at the project's gates, and then that the wait is over."""


@contextmanager
def project_gate_lock(project_id: int, observer: GateObserver) -> Iterator[None]:
    """On one machine a project's gates run one at a time, since they may share a port or a database."""
    lock = config.gate_lock(project_id)
    has_waited = False

    def should_stop() -> bool:
        nonlocal has_waited
        if not has_waited:
            has_waited = True
            observer.waiting_for_lock(True)
        evict(lock, only_if_paused=True)
        return observer.should_stop()

    with hold_lock(lock, should_stop=should_stop, lock_wait=math.inf, evictable=True):
        if has_waited:
            observer.waiting_for_lock(False)
        yield


# This runs the gate with a command, and leaves the given failures out of the narrowed command.
RunCommand = Callable[[Gate, str, Sequence[Anchor]], GateRun]


@dataclass(frozen=True)
class GateTrial:
    gate: Gate
    run_command: RunCommand
    observer: GateObserver
    baseline: GateResult | None  # There is none when the base itself is measured.
    last: GateResult | None = None
    place: str = ""  # These words follow the gate's name in the log.
    label: Callable[[GateResult, GateRun], None] = lambda result, ran: None  # This runs before each save.

    def narrowed_miss(self) -> GateResult | None:
        """Reruns only what failed last time, and returns the result if that still fails."""
        if not self.last or self.last.passed or not self.last.narrow:
            return None
        result = self._run(Kind.NARROWED, self.last.narrow)
        # A command that ran no test, say because one was renamed, proves nothing either way.
        shows_a_fault = result.changes.still_failing or any(anchor.test for anchor in result.failures)
        if result.passed or not shows_a_fault:
            return None
        result.narrow = self.last.narrow
        return self._decide(result)

    def in_full(self) -> GateResult:
        """Runs the whole gate. New failures run again, and if they then pass, so does the whole gate."""
        first = self._run(Kind.FULL, self.gate.command)
        if self.baseline is None or first.passed or first.timed_out:
            return self._decide(first)
        new = first.changes.new
        passed_before = self.last.passed if self.last else self.baseline.exit_code == 0
        if not new and not passed_before:
            return self._decide(first)
        rerun = self._run(Kind.RERUN if first.narrow else Kind.FULL, first.narrow or self.gate.command)
        if not rerun.passed and not _gone(new, rerun):
            return self._decide(first)
        final = self._run(Kind.FULL, self.gate.command) if first.narrow else rerun
        final.flaky = to_plain(_gone(new, final))
        return self._decide(final)

    def _run(self, kind: Kind, command: str) -> GateResult:
        scope = "" if kind == Kind.FULL else f" ({kind.label.lower()})"
        self.observer.log(f"Gate {self.gate.name}{scope}{self.place}: {command}")
        on_base = self.baseline.failures if self.baseline else ()
        ran = self.run_command(self.gate, command, on_base if self._excuses_known_failures else ())
        result = self._read(kind, ran, on_base)
        self.label(result, ran)
        self.observer.save(result)
        self.observer.log(summary(result) if self.baseline else _summary_of_base(result))
        result.compressed_log = b""
        return result

    @property
    def _excuses_known_failures(self) -> bool:
        return self.gate.known_failures == "allow"

    def _read(self, kind: Kind, ran: GateRun, on_base: tuple[Anchor, ...]) -> GateResult:
        found = ran.findings
        against_base = compare(on_base, found.anchors)
        counting = found.anchors
        excused: tuple[Anchor, ...] = ()
        before = on_base
        if self._excuses_known_failures:
            counting = against_base.new
            excused = against_base.still_failing
            before = ()
        if self.last:
            before = as_anchors(self.last.anchors)
        is_all_excused = bool(excused) and not counting and found.complete and not ran.result.timed_out
        return GateResult(
            attempt=self.observer.attempt,
            name=self.gate.name,
            kind=kind,
            command=ran.command,
            exit_code=ran.result.exit_code,
            timed_out=ran.result.timed_out,
            seconds=ran.result.seconds,
            passed=ran.result.passed or is_all_excused,
            complete=found.complete,
            tests_ran=found.tests_ran,
            narrow=found.narrow or "",
            anchors=to_plain(counting),
            excused=to_plain(excused),
            delta=to_plain(compare(before, counting)),
            base_delta=to_plain(against_base),
            log_tail=ran.result.tail,
            refusal=ran.refusal,
            refused_hosts=list(ran.result.refused_hosts),
            compressed_log=_compressed(ran.log) if self.observer.attempt else b"",
        )

    def _decide(self, result: GateResult) -> GateResult:
        result.decisive = True
        del result.compressed_log  # It is stored already, and a deferred field isn't saved again.
        self.observer.save(result)
        for anchor in as_anchors(result.flaky)[:_MOST_FLAKY_NAMED]:
            self.observer.warn(f"Flaky: {_name(anchor)} failed, then passed on the same tree.")
        return result


def summary(result: GateResult) -> str:
    subject = f"Gate {result.name}" if result.kind == Kind.FULL else f"Part of gate {result.name}"
    if result.is_clean:
        subject += ", on a clean checkout,"
    took = format_duration(result.seconds)
    if result.timed_out:
        return f"{subject} timed out after {took}."
    if result.passed:
        excused = f", excusing {counted(len(result.excused), 'known failure')}" if result.excused else ""
        return f"{subject} passed in {took}{excused}."
    counts = [
        f"{len(result.delta[key]):,} {key.replace('_', ' ')}" for key in result.delta if result.delta[key]
    ]
    faults = as_anchors(result.delta["new"] or result.anchors)
    first = f": {_name(faults[0])}: {one_line(faults[0].message, 160)}" if faults else "."
    return f"{subject} failed in {took} ({', '.join(counts) or f'exit {result.exit_code}'}){first}"


def _summary_of_base(result: GateResult) -> str:
    if result.passed:
        return f"On the base, {result.name} passes."
    return f"On the base, {result.name} already fails, with {counted(len(result.anchors), 'failure')}."


def _gone(anchors: tuple[Anchor, ...], later: GateResult) -> tuple[Anchor, ...]:
    return compare(anchors, as_anchors(later.anchors)).fixed if later.passed or later.anchors else ()


def _name(anchor: Anchor) -> str:
    return one_line(" ".join(filter(None, [anchor.place, anchor.test])) or "a failure")


def _compressed(path: Path) -> bytes:
    compressor = zlib.compressobj(level=1)
    with path.open("rb") as log:
        pieces = [compressor.compress(piece) for piece in iter(partial(log.read, 1 << 20), b"")]
    return b"".join([*pieces, compressor.flush()])
