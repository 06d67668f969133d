"""Making proof's extra runs in a clean checkout."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from supervision.engine.outcomes import Selection, TestRecord
from supervision.engine.settings import Gate
from supervision.proof.result import Measurement
from supervision.workspace.commands.shell import SetupFailed
from supervision.workspace.gates.clean_checkout import CleanCheckout
from supervision.workspace.gates.runner import run_gate


@dataclass(frozen=True)
class ExtraRuns:
    """A `RunGate`. It raises Stopped."""

    checkout: CleanCheckout
    parent: str  # Each tree is checked out on top of this commit, for tests that ask git for a version.
    say: Callable[[str], None] = lambda _: None

    def __call__(self, tree: str, gate: Gate, only: Selection | None) -> Measurement:
        scope = "part of " if only and only.tests else ""
        self.say(f"Proof: running {scope}the gate {gate.name} once more.")
        try:
            with self.checkout.load(tree, parent=self.parent) as shell, TemporaryDirectory() as folder:
                return Measurement.of(run_gate(shell, gate, log=Path(folder, "log"), only=only))
        except SetupFailed as failure:
            return not_set_up(failure)


def not_set_up(failure: SetupFailed) -> Measurement:
    """Code that can't be set up says nothing of its tests, as with a run that timed out."""
    return Measurement(None, TestRecord(problem=f"`setup` failed: {failure.problem}"))
