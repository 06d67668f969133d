"""The access that this home has taken away, noted outside the database so that a restore can't undo it."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any

from django.db import transaction

from supervision.models import AuditEntry
from supervision.processes.atomic import PRIVATE
from supervision.runs.audit_kinds import AuditKind
from supervision.workspace.home import home_folder

KINDS = (AuditKind.PERSON_REMOVED, AuditKind.TOKEN_REVOKED, AuditKind.ROLE_CHANGED, AuditKind.PASSWORD_SET)

_FILE = "revocations.jsonl"


@dataclass(frozen=True)
class Revocation:
    """This is a copy of an audit entry's facts. It holds no secret."""

    kind: str
    at: datetime
    data: dict[str, Any]


def note(entry: AuditEntry) -> None:
    """A full disk must not keep a token alive, so a failure to write is only logged."""
    revocation = Revocation(entry.kind, entry.at, json.loads(entry.data_json))
    transaction.on_commit(lambda: add([revocation]), robust=True)


def add(revocations: Iterable[Revocation]) -> None:
    rows = [{"kind": each.kind, "at": each.at.isoformat(), "data": each.data} for each in revocations]
    with open(home_folder() / _FILE, "a", opener=partial(os.open, mode=PRIVATE)) as file:
        file.write("".join(f"\n{json.dumps(row)}" for row in rows))  # So a cut line spoils no other.


def noted() -> list[Revocation]:
    """Lists them, oldest first."""
    path = home_folder() / _FILE
    found = []
    for line in path.read_bytes().splitlines() if path.exists() else []:
        with suppress(ValueError):
            row = json.loads(line)
            found.append(Revocation(row["kind"], datetime.fromisoformat(row["at"]), row["data"]))
    return sorted(found, key=lambda each: each.at)
