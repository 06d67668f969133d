"""Reading the audit trail: export and verification."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from supervision.models import AuditEntry, AuditHead
from supervision.runs.audit import DECISION

_PAGE = 1000
_CSV_COLUMNS = ("seq", "timestamp", "agent", "outcome", "kind", "cwd", "change", "runId", "stage", "reason")
_FORMULA_STARTS = ("=", "+", "-", "@")


def in_order(entries: QuerySet[AuditEntry]) -> Iterator[AuditEntry]:
    """A page at a time, so that a long trail takes little memory and holds no transaction open."""
    rest = entries.order_by("seq")
    while page := list(rest[:_PAGE]):
        yield from page
        rest = entries.filter(seq__gt=page[-1].seq).order_by("seq")


def exported(entry: AuditEntry) -> dict[str, Any]:
    """An entry under the names that OpenSpec-UI's audit.jsonl uses, with ZQK's own beside them."""
    return entry.data | {
        "seq": entry.seq,
        "timestamp": entry.at.isoformat(),
        "agent": entry.actor,
        "outcome": "message" if entry.kind == DECISION else entry.kind,
        "kind": entry.kind,
        "runId": None if entry.run_id is None else str(entry.run_id),
        "cwd": entry.project_path,
        "change": entry.change,
        "changeDir": f"{entry.project_path}/openspec/changes/{entry.change}" if entry.change else "",
        "stage": entry.stage,
        "reason": entry.reason,
        "previousHash": entry.previous_hash,
        "hash": entry.hash,
    }


def as_jsonl(entries: Iterable[AuditEntry]) -> Iterator[str]:
    return (json.dumps(exported(entry)) + "\n" for entry in entries)


def as_csv(entries: Iterable[AuditEntry]) -> Iterator[str]:
    yield _csv_row([*_CSV_COLUMNS, "data", "hash"])
    for entry in entries:
        fields = exported(entry)
        yield _csv_row([*(fields[name] for name in _CSV_COLUMNS), entry.data_json, entry.hash])


def _csv_row(cells: list[Any]) -> str:
    row = io.StringIO()
    csv.writer(row).writerow([_never_a_formula(cell) for cell in cells])
    return row.getvalue()


def _never_a_formula(cell: Any) -> Any:
    is_formula = isinstance(cell, str) and (cell.lstrip().startswith(_FORMULA_STARTS) or cell[:1] == "\t")
    return f"'{cell}" if is_formula else cell


@dataclass(frozen=True)
class Verification:
    entries: int
    head: str
    problem: str = ""


def verify() -> Verification:
    """Walks the chain up to its recorded end, and stops at the first entry that doesn't fit."""
    newest = AuditEntry.objects.order_by("-seq").values_list("seq", flat=True).first() or 0
    head = AuditHead.objects.filter(pk=1).first() or AuditHead()
    count, last_hash = 0, ""
    for entry in in_order(AuditEntry.objects.filter(seq__lte=head.seq)):
        if entry.seq != count + 1:
            return Verification(count, last_hash, f"entry {count + 1} is missing")
        if entry.previous_hash != last_hash or entry.hash != entry.compute_hash():
            return Verification(count, last_hash, f"entry {entry.seq} is not as it was written")
        count, last_hash = entry.seq, entry.hash
    if (count, last_hash) != (head.seq, head.hash):
        return Verification(count, last_hash, f"the entries after {count} are missing")
    if newest > head.seq:
        return Verification(count, last_hash, f"entry {newest} lies past the chain's recorded end")
    return Verification(count, last_hash)
