"""The run page leads with what shows that the work is right, and what a reviewer should look at."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.urls import reverse

from dashboards.runs.diffs import PagedDiff, run_patch
from supervision.models import Run
from supervision.proof.wording import MEANINGS
from supervision.runs import proofs

_TESTS_SHOWN = 5


@dataclass(frozen=True)
class ConcernRow:
    kind: str
    text: str
    place: str
    url: str  # It is blank where the diff doesn't have the file.


@dataclass(frozen=True)
class ProofView:
    run: Run

    @cached_property
    def proof(self) -> dict[str, Any]:
        return proofs.report(self.run) or {}

    @property
    def meaning(self) -> str:
        return MEANINGS[self.proof["level"]]

    @property
    def is_stale(self) -> bool:
        """A live run is proved again by itself, so only a completed one needs saying so."""
        is_waiting_to_merge = self.run.state == Run.State.COMPLETED and not self.run.disposition
        return is_waiting_to_merge and bool(self.run.proof) and not self.proof

    @property
    def first_tests(self) -> list[str]:
        return self.proof["tests"][:_TESTS_SHOWN]

    @property
    def more_tests(self) -> list[str]:
        return self.proof["tests"][_TESTS_SHOWN:]

    @cached_property
    def concerns(self) -> list[ConcernRow]:
        return [self._row(concern) for concern in self.proof.get("concerns", [])]

    @cached_property
    def _diff(self) -> PagedDiff:
        return PagedDiff(run_patch(self.run))

    def _row(self, concern: dict[str, Any]) -> ConcernRow:
        file, line = concern["file"] or "", concern["line"]
        url = ""
        if file and (found := self._diff.locate(file, line, or_nearest=True)):
            page, element_id = found
            url = f"{reverse('runs:files', args=[self.run.pk])}?page={page}#{element_id}"
        place = f"{file}:{line}" if line else file
        return ConcernRow(concern["kind"].replace("-", " "), concern["text"], place, url)
