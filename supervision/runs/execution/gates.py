"""Putting an attempt's tree to the gates: what failed last time first, then each gate in full."""

import zlib
from dataclasses import dataclass
from functools import partial

from supervision.engine.anchors import Anchor
from supervision.engine.delta import compare
from supervision.engine.durations import format_duration
from supervision.engine.records import to_plain
from supervision.engine.settings import Gate
from supervision.engine.text import counted, one_line
from supervision.models import Attempt, Baseline, Event, GateResult
from supervision.models.gates import as_anchors
from supervision.runs.events import add_event, add_warning
from supervision.runs.execution import baselines, work
from supervision.runs.execution.commands import Ran, findings_of, run_logged, turn_at_the_gates
from supervision.runs.execution.job import Job

Kind = GateResult.Kind


def run_gates(job: Job, attempt: Attempt) -> list[GateResult]:
    """Each gate's last word. A narrowed command that still fails is the only one, and costs seconds."""
    if not job.settings.gates:
        return []
    on_base, last = baselines.of_gates(job), results_before(job, attempt)
    trials = [
        _Trial(job, attempt, gate, on_base[gate.name], last.get(gate.name)) for gate in job.settings.gates
    ]
    with turn_at_the_gates(job), work.undoing_afterwards(job):
        miss = next(filter(None, (trial.narrowed_miss() for trial in trials)), None)
        return [miss] if miss else [trial.in_full() for trial in trials]


def latest_results(job: Job, *, but: Attempt | None = None) -> dict[str, GateResult]:
    """By gate name, those of the latest attempt that was put to the gates, or of the one gone back to."""
    results = GateResult.objects.filter(attempt__run=job.run, decisive=True).defer("compressed_log")
    if but and but.rolled_back_to:
        results = results.filter(attempt__stage=but.stage, attempt__number=but.rolled_back_to)
    latest = results.exclude(attempt=but).values_list("attempt_id", flat=True).last()
    return {result.name: result for result in results.filter(attempt_id=latest)} if latest else {}


def results_before(job: Job, attempt: Attempt) -> dict[str, GateResult]:
    """Without those of a gate that a person has since changed or removed: it may no longer run that test."""
    results = latest_results(job, but=attempt)
    in_full = GateResult.objects.filter(attempt__run=job.run, kind=Kind.FULL, name__in=results)
    commands = dict(in_full.values_list("name", "command"))
    return {
        gate.name: results[gate.name]
        for gate in job.settings.gates
        if commands.get(gate.name) == gate.command
    }


@dataclass(frozen=True)
class _Trial:
    job: Job
    attempt: Attempt
    gate: Gate
    baseline: Baseline
    last: GateResult | None

    def narrowed_miss(self) -> GateResult | None:
        if not self.last or self.last.passed or not self.last.narrow:
            return None
        result = self._run(Kind.NARROWED, self.last.narrow)
        # A command that ran no test, say because one was renamed, proves nothing either way.
        shows_a_fault = result.delta["still_failing"] or any(anchor["test"] for anchor in result.anchors)
        result.narrow = self.last.narrow
        return self._decide(result) if not result.passed and shows_a_fault else None

    def in_full(self) -> GateResult:
        first = self._run(Kind.FULL, self.gate.command)
        passed_before = (self.last or self.baseline).passed
        if first.passed or first.timed_out or not (first.delta["new"] or passed_before):
            return self._decide(first)
        rerun = self._run(Kind.RERUN if first.narrow else Kind.FULL, first.narrow or self.gate.command)
        if not rerun.passed and not _gone(as_anchors(first.delta["new"]), rerun):
            return self._decide(first)
        final = self._run(Kind.FULL, self.gate.command) if first.narrow else rerun
        final.flaky = to_plain(_gone(as_anchors(first.delta["new"]), final))
        return self._decide(final)

    def _run(self, kind: Kind, command: str) -> GateResult:
        scope = "" if kind == Kind.FULL else f" ({kind.label.lower()})"
        self.job.say(f"Gate {self.gate.name}{scope}: {command}", self.attempt)
        ran = run_logged(self.job, command, timeout=self.gate.timeout, attempt=self.attempt)
        result = self._read(kind, command, ran)
        with self.job.fenced() as run:
            result.save()
            add_event(run, Event.Kind.PROGRESS, summary(result), attempt=self.attempt)
        result.compressed_log = b""
        return result

    def _read(self, kind: Kind, command: str, ran: Ran) -> GateResult:
        known, excuses = as_anchors(self.baseline.anchors), self.gate.known_failures == "allow"
        found = findings_of(self.job, command, ran, known if excuses else ())
        on_base = compare(known, found.anchors)
        counting, excused = (on_base.new, on_base.still_failing) if excuses else (found.anchors, ())
        is_all_excused = bool(excused) and not counting and found.complete and not ran.result.timed_out
        before = as_anchors(self.last.anchors if self.last else [] if excuses else self.baseline.anchors)
        return GateResult(
            attempt=self.attempt,
            name=self.gate.name,
            kind=kind,
            command=command,
            exit_code=ran.result.exit_code,
            timed_out=ran.result.timed_out,
            seconds=ran.result.seconds,
            passed=ran.result.passed or is_all_excused,
            tests_ran=found.tests_ran,
            narrow=found.narrow or "",
            anchors=to_plain(counting),
            excused=to_plain(excused),
            delta=to_plain(compare(before, counting)),
            base_delta=to_plain(on_base),
            log_tail=ran.tail,
            compressed_log=_compressed(ran),
        )

    def _decide(self, result: GateResult) -> GateResult:
        result.decisive = True
        with self.job.fenced() as run:
            result.save(update_fields=["decisive", "flaky", "narrow"])
            for anchor in as_anchors(result.flaky)[:5]:
                add_warning(run, f"Flaky: {_name(anchor)} failed, then passed on the same tree.")
        return result


def summary(result: GateResult) -> str:
    subject = f"Gate {result.name}" if result.kind == Kind.FULL else f"Part of gate {result.name}"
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


def _gone(anchors: tuple[Anchor, ...], later: GateResult) -> tuple[Anchor, ...]:
    return compare(anchors, as_anchors(later.anchors)).fixed if later.passed or later.anchors else ()


def _name(anchor: Anchor) -> str:
    return one_line(" ".join(filter(None, [anchor.place, anchor.test])) or "a failure")


def _compressed(ran: Ran) -> bytes:
    compressor = zlib.compressobj(level=1)
    with ran.log.open("rb") as log:
        pieces = [compressor.compress(piece) for piece in iter(partial(log.read, 1 << 20), b"")]
    return b"".join([*pieces, compressor.flush()])
