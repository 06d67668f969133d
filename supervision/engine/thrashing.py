"""Whether a stage's attempts are going in circles, and which of their trees is worth going back to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from supervision.engine.anchors import Anchor

SAME_FAILURES_LIMIT = 3


@dataclass(frozen=True, kw_only=True)
class Tried:
    """An attempt whose gates failed."""

    number: int
    agent: str
    tree: str  # an id of the files outside openspec/, so that ticking a task doesn't make a new tree
    failures: Mapping[str, Sequence[Anchor]]  # by failed gate; empty where the output gave no anchor
    gates_not_run: int = 0  # those that an earlier gate's failure, or a narrowed command's, kept from running
    narrowed: bool = False  # only what had failed before was run, so it may have broken anything else

    @property
    def identities(self) -> frozenset[tuple[str, str]]:
        return frozenset((gate, anchor.identity) for gate, found in self.failures.items() for anchor in found)


def thrashing_reason(history: Sequence[Tried]) -> str | None:
    """Why another go by the same agent is pointless, if it is. `history` ends with the latest attempt."""
    if not history:
        return None
    *earlier, last = history
    if twin := next((tried for tried in earlier if tried.tree == last.tree), None):
        return f"attempt {last.number} left the same code as attempt {twin.number}, which had already failed"
    # An agent that takes a stage over gets its own three tries at a failure.
    streak = [
        tried
        for tried in history[-SAME_FAILURES_LIMIT:]
        if tried.identities == last.identities and tried.agent == last.agent
    ]
    if last.identities and len(streak) == SAME_FAILURES_LIMIT:
        numbers = ", ".join(str(tried.number) for tried in streak[:-1])
        return f"attempts {numbers} and {last.number} ended with the same failures"
    return None


def best_attempt(history: Sequence[Tried]) -> Tried:
    """The one that hides the least and then fails the least. Of equals, the latest: it has the most work."""
    test_gates = {
        gate
        for tried in history
        for gate, anchors in tried.failures.items()
        if any(anchor.test for anchor in anchors)
    }

    def badness(tried: Tried) -> tuple[int, int, bool]:
        blind = sum(_hides_failures(found, gate in test_gates) for gate, found in tried.failures.items())
        return blind + tried.gates_not_run, len(tried.identities), tried.narrowed

    return min(reversed(history), key=badness)


def _hides_failures(anchors: Sequence[Anchor], runs_tests: bool) -> bool:
    """Where a gate runs tests, a fault outside any test (compiling, importing) kept some from running."""
    return not anchors or (runs_tests and not all(anchor.test for anchor in anchors))
