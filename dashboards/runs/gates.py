"""The Gates tab shows an attempt's gate results, with each failure linked to its place in the diff."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePath
from typing import Any

from django.urls import reverse

from dashboards.runs.diffs import PagedDiff, run_patch
from supervision.engine.anchors import Anchor
from supervision.engine.edits import Edit, edits_in, exercised_by, is_test_file
from supervision.models import Attempt, GateResult, Run
from supervision.models.gates import as_anchors

_MAX_SHOWN_FAILURES = 50
_MAX_EXERCISED = 3
_DELTA_LABELS = (
    ("fixed", "fixed", "good"),
    ("still_failing", "still failing", "warn"),
    ("new", "new", "bad"),
)


@dataclass(frozen=True)
class FailureRow:
    anchor: Anchor
    url: str  # blank where the diff doesn't touch its file
    label: str = ""
    tone: str = "plain"
    exercised: Sequence[tuple[str, str]] = ()  # Each is a changed function that it runs, and its address.


class DiffLinks:
    """Line numbers are those of the attempt's tree, so links avoid any later diff of the run."""

    def __init__(self, run: Run, attempt: Attempt) -> None:
        is_latest = attempt.tree == run.tree
        self._diff = PagedDiff(run_patch(run) if is_latest else attempt.diff)
        files_url = reverse("runs:files", args=[run.pk])
        self._url_prefix = f"{files_url}?" if is_latest else f"{files_url}?attempt={attempt.pk}&"

    def url(self, anchor: Anchor) -> str:
        found = self._diff.locate(anchor.file, anchor.line) if anchor.file else None
        if found is None:
            return ""
        page, element_id = found
        return f"{self._url_prefix}page={page}#{element_id}"

    def exercised(self, anchor: Anchor) -> list[tuple[str, str]]:
        """A plain assertion fails in the test, so these link to the changed code that the test calls."""
        if not anchor.test or (self.url(anchor) and not is_test_file(anchor.file or "")):
            return []
        links = []
        for edit in exercised_by(anchor, self._edits) or self._likely_edits(anchor):
            place = Anchor(file=edit.path, line=edit.line.new_number)
            links.append(
                (f"{edit.function} in {place.place}" if edit.function else place.place, self.url(place))
            )
        return links[:_MAX_EXERCISED]

    @cached_property
    def _edits(self) -> list[Edit]:
        return edits_in([file for file in self._diff.files if not file.is_plan])

    def _likely_edits(self, anchor: Anchor) -> list[Edit]:
        """A test may reach a change through other code. Its file's name says which, or there is only one."""
        first: dict[str, Edit] = {}
        for edit in sorted(self._edits, key=lambda edit: edit.line.kind != "added"):
            if not is_test_file(edit.path):
                first.setdefault(edit.path, edit)
        test_file = PurePath(anchor.file or anchor.suite).name
        namesakes = [edit for path, edit in first.items() if PurePath(path).stem in test_file]
        return namesakes or (list(first.values()) if len(first) == 1 else [])


@dataclass(frozen=True)
class GateView:
    result: GateResult
    links: DiffLinks

    @property
    def shows_failures(self) -> bool:
        """A partial run of a gate lists no failures, since it would only repeat those of the verdict."""
        return self.result.decisive or self.result.kind == GateResult.Kind.FULL

    @cached_property
    def failures(self) -> list[FailureRow]:
        """Lists the root fault first, and last the failures that don't count against the attempt."""
        labels = {
            anchor.identity: (label, tone)
            for key, label, tone in _DELTA_LABELS[1:]
            for anchor in as_anchors(self.result.delta.get(key, []))
        }
        counting = [
            FailureRow(each, self.links.url(each), *labels.get(each.identity, ()))
            for each in self._anchors(self.result.anchors)
        ]
        return [
            *(replace(row, exercised=self.links.exercised(row.anchor)) for row in counting),
            *self._labelled(self.result.delta.get("fixed", []), "fixed", "good"),
            *self._labelled(self.result.flaky, "flaky", "wait"),
            *self._labelled(self.result.excused, "failed on the base too", "plain"),
        ]

    @property
    def hidden_failure_count(self) -> int:
        return max(len(self.result.anchors) - _MAX_SHOWN_FAILURES, 0)

    @property
    def deltas(self) -> list[tuple[str, list[tuple[int, str, str]]]]:
        """Returns counts, each with its label and tone. A first attempt has only the base to compare with."""
        against = {"Against the base": self.result.base_delta}
        if self.result.delta != self.result.base_delta:
            against = {"Against the last attempt": self.result.delta, **against}
        return [
            (title, [(len(delta[key]), label, tone) for key, label, tone in _DELTA_LABELS if delta.get(key)])
            for title, delta in against.items()
            if any(delta.values())
        ]

    def _anchors(self, stored: list[dict[str, Any]]) -> tuple[Anchor, ...]:
        return as_anchors(stored[:_MAX_SHOWN_FAILURES])

    def _labelled(self, stored: list[dict[str, Any]], label: str, tone: str) -> Iterator[FailureRow]:
        return (FailureRow(each, self.links.url(each), label, tone) for each in self._anchors(stored))


def last_attempt_with_gates(run: Run, attempts: list[Attempt]) -> Attempt | None:
    gated = GateResult.objects.filter(attempt__run=run).values_list("attempt_id", flat=True).last()
    return next((attempt for attempt in attempts if attempt.pk == gated), None)


def gates_of(run: Run, attempt: Attempt) -> list[GateView]:
    links = DiffLinks(run, attempt)
    return [GateView(result, links) for result in attempt.gate_results.defer("compressed_log")]
