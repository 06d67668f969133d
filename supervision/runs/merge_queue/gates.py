"""The gates on an entry's result, and whose fault it is when they fail."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from supervision.engine.anchors import Anchor
from supervision.engine.delta import compare
from supervision.engine.errors import Refused
from supervision.engine.settings import ProjectSettings
from supervision.engine.text import first_few, one_line, printable
from supervision.models import Event, GateResult, MergeEntry, Run
from supervision.runs.clean_gates import CleanGates
from supervision.runs.events import add_event, add_warning
from supervision.runs.gate_trials import GateObserver
from supervision.runs.leases import Lease
from supervision.runs.merge_queue import entries
from supervision.runs.merge_queue.entries import Blocked, Problem
from supervision.runs.merge_queue.lease import QueueLease
from supervision.runs.transcripts import Transcript

_LIVE_CHARACTERS = 200_000
_FAILURES_NAMED = 3


class QueueGates:
    def __init__(self, lease: QueueLease, entry: MergeEntry, run: Run, settings: ProjectSettings) -> None:
        self._lease = lease
        self._entry = entry
        self._run = run
        self._target = entry.queue.target
        self._settings = settings
        self._observer = _Observer(lease, entry, run)
        self._gates = CleanGates(run.project, settings, self._observer)

    def has_passed(self, tree: str) -> bool:
        return self._gates.has_passed(tree)

    def test(self, commit: str, target_tip: str) -> list[str]:
        """Returns the names of the failing gates that `anyway` overrides. Raises Blocked."""
        self._observer.log(f"Testing the result on {self._target} at {target_tip[:10]}.")
        results = self._gates.check(commit, self._expected_of(target_tip))
        failed = [result for result in results if not result.passed]
        if failed and self._entry.anyway:
            return [result.name for result in failed]
        if failed:
            self._refuse_if_worse(failed, target_tip)
        return []

    def note_pass_of_run(self) -> None:
        """On a target that hasn't moved, the queue has tested the run's own code, so it is verified."""
        if not self._settings.gates:
            self._observer.warn("There is no gate, so nothing has checked this work.")
        elif not self._run.verified and self._gates.has_passed(self._run.tree):
            with self._lease.fenced(self._entry) as run:
                run.passed_tree = self._run.tree
                run.passed_recipes = list(self._gates.recipes.values())

    def _expected_of(self, target_tip: str) -> dict[str, GateResult]:
        """The target is taken to be green until the result fails, so that a good result costs one run."""
        if any(gate.known_failures == "allow" for gate in self._settings.gates):
            return self._measure_target(target_tip, fresh=False)
        return {gate.name: GateResult(passed=True, exit_code=0) for gate in self._settings.gates}

    def _measure_target(self, target_tip: str, *, fresh: bool) -> dict[str, GateResult]:
        try:
            return self._gates.baseline(target_tip, fresh=fresh)
        except Refused as refusal:
            if self._entry.anyway:
                return {gate.name: GateResult(passed=False, exit_code=1) for gate in self._settings.gates}
            reason = f"The gates can't run on {self._target} itself, which is no fault of this run."
            raise Blocked(Problem.RED_TARGET, reason, output=str(refusal), fix=self._fix_target) from refusal

    def _refuse_if_worse(self, failed: list[GateResult], target_tip: str) -> None:
        on_target = self._measure_target(target_tip, fresh=True)
        unclear = []
        for result in failed:
            before = on_target[result.name]
            new = compare(before.failures, result.failures).new
            if before.passed or (new and before.complete and not before.timed_out):
                raise self._runs_fault(result, new)
            if new or result.timed_out or not result.complete:
                unclear.append(result)
        names = first_few([result.name for result in failed], _FAILURES_NAMED)
        red_target = f"{self._target} fails {names} by itself, which is no fault of this run."
        if unclear:
            reason = f"{red_target} The output doesn't show whether this run makes it worse."
            raise Blocked(Problem.RED_TARGET, reason, output=unclear[0].log_tail, fix=self._fix_target)
        self._observer.warn(f"{red_target} The run adds no failure, so it may land.")

    def _runs_fault(self, result: GateResult, new: Sequence[Anchor]) -> Blocked:
        reason = f"Merged with {self._target}, the work fails the gate {result.name}"
        if result.timed_out:
            reason += ", which timed out."
        elif new:
            reason += f": {first_few([_describe(anchor) for anchor in new], _FAILURES_NAMED)}."
        else:
            reason += "."
        run_id = self._entry.run_id
        fix = f"Have its agent fix that with `zqk update {run_id}`, or use `zqk merge {run_id} --anyway`."
        return Blocked(Problem.RED_GATES, reason, output=result.log_tail, fix=fix)

    @property
    def _fix_target(self) -> str:
        return f"Fix {self._target} and merge again, or use `zqk merge {self._entry.run_id} --anyway`."


def _describe(anchor: Anchor) -> str:
    return " ".join(filter(None, [anchor.place, anchor.test, one_line(anchor.message, 120)]))


class _Observer(GateObserver):
    """This puts the queue's gates into the log of the entry's run."""

    def __init__(self, lease: QueueLease, entry: MergeEntry, run: Run) -> None:
        self._lease = lease
        self._entry = entry
        self._log_source = Lease(run.pk, run.token)

    def log(self, text: str) -> None:
        with self._lease.fenced(self._entry) as run:
            add_event(run, Event.Kind.PROGRESS, text)

    def warn(self, text: str) -> None:
        with self._lease.fenced(self._entry) as run:
            add_warning(run, text)

    @contextmanager
    def output(self) -> Iterator[Callable[[str], None]]:
        with Transcript(self._log_source, None, limit=_LIVE_CHARACTERS) as transcript:
            yield lambda text: transcript.add(Event.Kind.COMMAND_OUTPUT, printable(text).removesuffix("\n"))

    def should_stop(self) -> bool:
        return self._lease.should_stop()

    def waiting_for_lock(self, is_waiting: bool) -> None:
        with self._lease.fenced(self._entry) as run:
            if is_waiting:
                entries.note(run, self._entry, "Waiting for its turn at the project's gates.")
            else:
                entries.begin_test(run, self._entry, self._entry.tested_against)
