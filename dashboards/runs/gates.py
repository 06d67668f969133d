"""An attempt's gate results, with each failure linked to its place in the diff."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.urls import reverse

from dashboards.runs.diffs import Review, run_patch
from supervision.engine.anchors import Anchor
from supervision.models import Attempt, GateResult, Run
from supervision.models.gates import as_anchors

_SHOWN_FAILURES = 50
_DELTA = (("fixed", "fixed", "good"), ("still_failing", "still failing", "warn"), ("new", "new", "bad"))


@dataclass(frozen=True)
class FailureRow:
    anchor: Anchor
    url: str  # blank where the diff doesn't touch its file
    label: str = ""
    tone: str = "plain"


class Places:
    """Line numbers are those of the attempt's tree, so a later diff of the run would mislead."""

    def __init__(self, run: Run, attempt: Attempt) -> None:
        is_latest = attempt.tree == run.tree
        self._review = Review(run_patch(run) if is_latest else attempt.diff)
        self._start = reverse("runs:files", args=[run.pk]) + ("?" if is_latest else f"?attempt={attempt.pk}&")

    def url(self, anchor: Anchor) -> str:
        found = self._review.find(anchor.file, anchor.line) if anchor.file else None
        return f"{self._start}page={found[0]}#{found[1]}" if found else ""


@dataclass(frozen=True)
class GateView:
    result: GateResult
    places: Places

    @property
    def is_telling(self) -> bool:
        """Part of a gate, run on the way to its verdict, would only repeat that verdict's failures."""
        return self.result.decisive or self.result.kind == GateResult.Kind.FULL

    @cached_property
    def failures(self) -> list[FailureRow]:
        """The root fault first, then what doesn't count against the attempt."""
        labels = {
            anchor.identity: (label, tone)
            for key, label, tone in _DELTA[1:]
            for anchor in as_anchors(self.result.delta.get(key, []))
        }
        counting = self._anchors(self.result.anchors)
        return [
            *(FailureRow(each, self.places.url(each), *labels.get(each.identity, ())) for each in counting),
            *self._labelled(self.result.delta.get("fixed", []), "fixed", "good"),
            *self._labelled(self.result.flaky, "flaky", "wait"),
            *self._labelled(self.result.excused, "failed on the base too", "plain"),
        ]

    @property
    def failures_left_out(self) -> int:
        return max(len(self.result.anchors) - _SHOWN_FAILURES, 0)

    @property
    def deltas(self) -> list[tuple[str, list[tuple[int, str, str]]]]:
        """Counts, each with its label and tone. A first attempt has only the base to compare with."""
        against = {"Against the base": self.result.base_delta}
        if self.result.delta != self.result.base_delta:
            against = {"Against the last attempt": self.result.delta, **against}
        return [
            (title, [(len(delta[key]), label, tone) for key, label, tone in _DELTA if delta.get(key)])
            for title, delta in against.items()
            if any(delta.values())
        ]

    def _anchors(self, stored: list[dict[str, Any]]) -> tuple[Anchor, ...]:
        return as_anchors(stored[:_SHOWN_FAILURES])

    def _labelled(self, stored: list[dict[str, Any]], label: str, tone: str) -> Iterator[FailureRow]:
        return (FailureRow(each, self.places.url(each), label, tone) for each in self._anchors(stored))


def last_gated(run: Run, attempts: list[Attempt]) -> Attempt | None:
    gated = GateResult.objects.filter(attempt__run=run).values_list("attempt_id", flat=True).last()
    return next((attempt for attempt in attempts if attempt.pk == gated), None)


def gates_of(run: Run, attempt: Attempt) -> list[GateView]:
    places = Places(run, attempt)
    return [GateView(result, places) for result in attempt.gate_results.defer("compressed_log")]
