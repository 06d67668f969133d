"""A page of the audit trail is found by cursor, so that the last costs no more than the first."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from dashboards.audit.differences import BEFORE_AND_AFTER, DiffLine, diff_of
from supervision.engine.text import shorten
from supervision.models import AuditEntry, Run
from supervision.runs.audit_kinds import AuditKind
from supervision.runs.audit_trail import data_of, is_intact

PAGE_SIZE = 50
_MAX_DATA_SHOWN = 4000
_TONE_BY_ENDING = {
    "good": ("completed", "merged", "approved", "met"),
    "bad": ("failed", "over-budget", "throttled", "escalated"),
    "warn": ("needs-person", "denied"),
    "accent": (AuditKind.DECISION,),
}


@dataclass(frozen=True)
class AuditRow:
    entry: AuditEntry
    has_run: bool  # an entry outlives its run

    @cached_property
    def is_intact(self) -> bool:
        return is_intact(self.entry)

    @cached_property
    def data(self) -> dict[str, Any]:
        return data_of(self.entry)

    @cached_property
    def diff(self) -> list[DiffLine]:
        return diff_of(self.data)

    @cached_property
    def data_text(self) -> str:
        """Leaves out what the diff shows."""
        rest = {key: value for key, value in self.data.items() if not (self.diff and key in BEFORE_AND_AFTER)}
        return shorten(json.dumps(rest, indent=2, ensure_ascii=False), _MAX_DATA_SHOWN) if rest else ""

    @property
    def project(self) -> str:
        return str(self.entry.project_path).rpartition("/")[2]

    @property
    def decision_id(self) -> int | None:
        found = self.data.get("decision")
        if self.has_run and self.entry.kind == AuditKind.DECISION and isinstance(found, int):
            return found
        return None

    @property
    def tone(self) -> str:
        kind = str(self.entry.kind)
        return next((tone for tone, endings in _TONE_BY_ENDING.items() if kind.endswith(endings)), "plain")


@dataclass(frozen=True)
class AuditPage:
    rows: list[AuditRow]  # newest first
    older: int | None  # the cursor for `before`
    newer: int | None  # the cursor for `after`


def load_page(entries: QuerySet[AuditEntry], *, before: int | None, after: int | None) -> AuditPage:
    entries = entries.annotate(has_run=Exists(Run.objects.filter(pk=OuterRef("run_id"))))
    if after is not None:
        found = list(entries.filter(seq__gt=after).order_by("seq")[: PAGE_SIZE + 1])
        if len(found) > PAGE_SIZE:
            shown = found[:PAGE_SIZE][::-1]
            return AuditPage(_rows(shown), older=shown[-1].seq, newer=shown[0].seq)
        before = None  # what is left is part of the newest page
    if before:
        entries = entries.filter(seq__lt=before)
    found = list(entries.order_by("-seq")[: PAGE_SIZE + 1])
    shown = found[:PAGE_SIZE]
    older = shown[-1].seq if len(found) > PAGE_SIZE else None
    return AuditPage(_rows(shown), older, newer=before - 1 if before else None)


def _rows(entries: list[Any]) -> list[AuditRow]:
    return [AuditRow(entry, entry.has_run) for entry in entries]
