"""Putting an attempt's tree to the gates: what failed last time first, then each gate in full."""

import hashlib
import json
import math
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from supervision.engine.anchors import Anchor
from supervision.engine.delta import compare
from supervision.engine.durations import format_duration
from supervision.engine.errors import Refused
from supervision.engine.records import to_plain
from supervision.engine.settings import Gate
from supervision.engine.text import counted, one_line
from supervision.models import Attempt, Baseline, Event, GateResult
from supervision.models.gates import as_anchors
from supervision.processes.guard import evict
from supervision.processes.locks import hold_lock
from supervision.runs.events import add_event, add_warning
from supervision.runs.execution import worktree
from supervision.runs.execution.context import RunContext
from supervision.workspace.gates.runner import GateRun, run_gate

Kind = GateResult.Kind


def run_gates(context: RunContext, attempt: Attempt) -> list[GateResult]:
    """Each gate's last word. A narrowed command that still fails is the only one, and costs seconds."""
    if not context.settings.gates:
        return []
    on_base, last = baselines(context), results_before(context, attempt)
    trials = [
        _Trial(context, attempt, gate, on_base[gate.name], last.get(gate.name))
        for gate in context.settings.gates
    ]
    with _project_gate_lock(context), worktree.restoring_worktree(context):
        miss = next(filter(None, (trial.narrowed_miss() for trial in trials)), None)
        return [miss] if miss else [trial.in_full() for trial in trials]


def latest_results(context: RunContext, *, but: Attempt | None = None) -> dict[str, GateResult]:
    """By gate name, those of the latest attempt that was put to the gates, or of the one gone back to."""
    results = GateResult.objects.filter(attempt__run=context.run, decisive=True).defer("compressed_log")
    if but and but.rolled_back_to:
        results = results.filter(attempt__stage=but.stage, attempt__number=but.rolled_back_to)
    latest = results.exclude(attempt=but).values_list("attempt_id", flat=True).last()
    return {result.name: result for result in results.filter(attempt_id=latest)} if latest else {}


def results_before(context: RunContext, attempt: Attempt) -> dict[str, GateResult]:
    """Without those of a gate that a person has since changed or removed: it may no longer run that test."""
    results = latest_results(context, but=attempt)
    in_full = GateResult.objects.filter(attempt__run=context.run, kind=Kind.FULL, name__in=results)
    commands = dict(in_full.values_list("name", "command"))
    return {
        gate.name: results[gate.name]
        for gate in context.settings.gates
        if commands.get(gate.name) == gate.command
    }


@dataclass(frozen=True)
class _Trial:
    context: RunContext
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
        self.context.log(f"Gate {self.gate.name}{scope}: {command}", self.attempt)
        excused = as_anchors(self.baseline.anchors) if self.gate.known_failures == "allow" else ()
        ran = _run_logged(self.context, self.gate, command, self.attempt, excused)
        result = self._read(kind, command, ran)
        with self.context.fenced() as run:
            result.save()
            add_event(run, Event.Kind.PROGRESS, summary(result), attempt=self.attempt)
        result.compressed_log = b""
        return result

    def _read(self, kind: Kind, command: str, ran: GateRun) -> GateResult:
        known, excuses = as_anchors(self.baseline.anchors), self.gate.known_failures == "allow"
        found = ran.findings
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
            log_tail=ran.result.tail,
            compressed_log=_compressed(ran),
        )

    def _decide(self, result: GateResult) -> GateResult:
        result.decisive = True
        with self.context.fenced() as run:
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


def _compressed(ran: GateRun) -> bytes:
    compressor = zlib.compressobj(level=1)
    with ran.log.open("rb") as log:
        pieces = [compressor.compress(piece) for piece in iter(partial(log.read, 1 << 20), b"")]
    return b"".join([*pieces, compressor.flush()])


def baselines(context: RunContext) -> dict[str, Baseline]:
    """By gate name. Refused where a gate can't even start: that is the machine's fault, not an agent's."""
    if len(known := _stored(context)) == len(context.settings.gates):
        return known
    with _project_gate_lock(context), worktree.restoring_worktree(context):
        known = _stored(context)  # the run before us in the queue may have measured them
        missing = [gate for gate in context.settings.gates if gate.name not in known]
        if missing and worktree.changed_code(context, context.run.base_commit, context.run.tree):
            with context.locked_worktree() as files:
                files.restore(context.run.base_commit)
        return known | {gate.name: _measure(context, gate) for gate in missing}


def _stored(context: RunContext) -> dict[str, Baseline]:
    rows = Baseline.objects.filter(project_id=context.run.project_id, commit=context.run.base_commit)
    by_recipe = {row.recipe: row for row in rows} if context.settings.gates else {}
    recipes = {gate.name: _recipe(context, gate) for gate in context.settings.gates}
    return {name: by_recipe[recipe] for name, recipe in recipes.items() if recipe in by_recipe}


def _recipe(context: RunContext, gate: Gate) -> str:
    parts = [gate.command, gate.timeout, context.settings.setup, context.settings.copy]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def _measure(context: RunContext, gate: Gate) -> Baseline:
    context.log(f"Gate {gate.name}, on the base: {gate.command}")
    ran = _run_logged(context, gate, gate.command, None)
    if ran.result.could_not_start:
        raise Refused(
            f"The gate {gate.name} can't start on the base, so no attempt was spent: `{gate.command}` "
            f"{ran.result.ending} Install what it needs, or mend the gate in zqk.toml, then retry."
        )
    anchors = ran.findings.anchors
    verdict = "passes" if ran.result.passed else f"already fails, with {counted(len(anchors), 'failure')}"
    with context.fenced() as run:
        add_event(run, Event.Kind.PROGRESS, f"On the base, {gate.name} {verdict}.")
        baseline, _ = Baseline.objects.get_or_create(
            project=run.project,
            commit=run.base_commit,
            recipe=_recipe(context, gate),
            defaults={"passed": ran.result.passed, "anchors": to_plain(anchors)},
        )
    return baseline


def _run_logged(
    context: RunContext, gate: Gate, command: str, attempt: Attempt | None, excused: Sequence[Anchor] = ()
) -> GateRun:
    log = context.scratch / f"command-{context.lease.token}.log"
    with context.logged_shell(attempt) as shell:
        return run_gate(shell, gate, log=log, command=command, excused=excused)


@contextmanager
def _project_gate_lock(context: RunContext) -> Iterator[None]:
    """On one machine a project's gates run one at a time, since they may share a port or a database."""
    lock = context.lock.with_name(f"gates-{context.run.project_id}.lock")

    def should_stop() -> bool:
        evict(lock, only_if_paused=True)
        return context.is_interrupted()

    with hold_lock(lock, should_stop=should_stop, lock_wait=math.inf, evictable=True):
        yield
