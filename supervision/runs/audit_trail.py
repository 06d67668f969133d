"""Reading the audit trail: search, export and verification."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC
from typing import Any

from django.db.models import QuerySet

from supervision.engine.text import printable
from supervision.models import AuditEntry, AuditHead
from supervision.models.text_search import few_candidates, holding, searched_fields
from supervision.runs.audit_kinds import AuditKind

_PAGE = 1000
_CSV_COLUMNS = ("seq", "timestamp", "agent", "outcome", "kind", "cwd", "change", "runId", "stage", "reason")
_MAX_SEARCH_WORDS = 10
_FORMULA_STARTS = ("=", "+", "-", "@")


def in_order(entries: QuerySet[AuditEntry]) -> Iterator[AuditEntry]:
    """A page at a time, so that a long trail takes little memory and holds no transaction open."""
    rest = entries.order_by("seq")
    while page := list(rest[:_PAGE]):
        yield from page
        rest = entries.filter(seq__gt=page[-1].seq).order_by("seq")


def search(entries: QuerySet[AuditEntry], words: str) -> QuerySet[AuditEntry]:
    """Keeps the entries that hold every word, or part of a word, in their reason, actor, kind or change."""
    wanted = printable(words).split()[:_MAX_SEARCH_WORDS]
    entries = entries.filter(*(holding(word, searched_fields(AuditEntry)) for word in wanted))
    for word in sorted(wanted, key=len, reverse=True):
        if (candidates := few_candidates(AuditEntry, word)) is not None:
            return entries.filter(pk__in=candidates)
    return entries


def data_of(entry: AuditEntry) -> dict[str, Any]:
    """An altered trail must still be readable, since reading it is how a person finds what changed."""
    try:
        data = entry.data
    except (ValueError, TypeError, RecursionError):
        data = None
    return data if isinstance(data, dict) else {"unreadable": str(entry.data_json)}


def exported(entry: AuditEntry) -> dict[str, Any]:
    """An entry under the names that OpenSpec-UI's audit.jsonl uses, with ZQK's own beside them."""
    data = data_of(entry)
    return data | {
        "seq": entry.seq,
        "timestamp": entry.at and entry.at.astimezone(UTC).isoformat(timespec="microseconds"),
        "agent": entry.actor,
        "outcome": "message" if entry.kind == AuditKind.DECISION else entry.kind,
        "kind": entry.kind,
        "runId": None if entry.run_id is None else str(entry.run_id),
        "cwd": entry.project_path,
        "change": entry.change,
        "changeDir": f"{entry.project_path}/openspec/changes/{entry.change}" if entry.change else "",
        "stage": entry.stage,
        "reason": entry.reason,
        "data": data,  # whole, since the names above may hide some of its keys
        "previousHash": entry.previous_hash,
        "hash": entry.hash,
    }


def as_jsonl(entries: Iterable[AuditEntry]) -> Iterator[str]:
    return (json.dumps(exported(entry), default=str) + "\n" for entry in entries)


def as_csv(entries: Iterable[AuditEntry]) -> Iterator[str]:
    yield _csv_row([*_CSV_COLUMNS, "data", "previousHash", "hash"])
    for entry in entries:
        fields = exported(entry)
        yield _csv_row(
            [*(fields[name] for name in _CSV_COLUMNS), entry.data_json, entry.previous_hash, entry.hash]
        )


def _csv_row(cells: list[Any]) -> str:
    row = io.StringIO()
    csv.writer(row).writerow([_as_text(cell) for cell in cells])
    return row.getvalue()


def _as_text(cell: Any) -> Any:
    """Neither a formula to a spreadsheet, nor a command to a terminal."""
    if not isinstance(cell, str):
        return cell
    text = printable(cell)
    return f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) or text.startswith("\t") else text


FORMATS = {"jsonl": as_jsonl, "csv": as_csv}


@dataclass(frozen=True)
class Verification:
    entries: int  # those found sound
    head: str  # the hash of the last of them
    problem: str = ""


def is_intact(entry: AuditEntry) -> bool:
    """Whether it fits its own hash. Only `verify` can tell that it fits its neighbours."""
    try:
        return entry.hash == entry.compute_hash()
    except (AttributeError, TypeError):  # SQLite lets any column be given a value of any type
        return False


def chain_head() -> AuditHead:
    return AuditHead.objects.filter(pk=1).first() or AuditHead()


def last_seq() -> int:
    """Entries commit in order, so none up to this one is still to come."""
    return AuditHead.objects.values_list("seq", flat=True).first() or 0


def verify(known_hash: str = "") -> Verification:
    """Walks the chain up to its recorded end, and stops at the first entry that doesn't fit.

    A hash that was kept elsewhere also shows a chain that was written afresh, or cut with its head.
    """
    # Read in this order, an entry that is appended meanwhile can't seem to lie past the end.
    newest = AuditEntry.objects.order_by("-seq").values_list("seq", flat=True).first() or 0
    head = chain_head()
    count, last_hash, has_known = 0, "", not known_hash
    for entry in in_order(AuditEntry.objects.filter(seq__lte=head.seq)):
        if problem := _misfit(entry, count + 1, last_hash):
            return Verification(count, last_hash, problem)
        count, last_hash, has_known = entry.seq, entry.hash, has_known or entry.hash == known_hash
    if count < head.seq:
        problem = f"the entries after {count} are missing"
    elif newest > head.seq:
        problem = f"entry {newest} lies past the chain's recorded end"
    elif last_hash != head.hash:
        problem = f"entry {count} is not the one that the chain ended in"
    else:
        problem = "" if has_known else f"no entry has the hash {known_hash}"
    return Verification(count, last_hash, problem)


def _misfit(entry: AuditEntry, seq: int, previous_hash: str) -> str:
    if entry.seq > seq:
        return f"entry {seq} is missing"
    if entry.seq < seq or not is_intact(entry):
        return f"entry {entry.seq} is not as it was written"
    if entry.previous_hash != previous_hash:
        return f"entry {seq} does not follow from the one before it"
    return ""
