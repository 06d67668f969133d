"""Claiming a merge queue or a forge's watch. Each claim brings its own sign of life."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import TypeVar

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from supervision.models.leased import Leased
from supervision.runs import presence
from supervision.runs.connections import OUTAGES

Row = TypeVar("Row", bound=Leased)


def is_free(row: Leased) -> bool:
    """A holder on this host is known to have died at once. Any other must let its lease run out."""
    if row.lease_until is None or row.lease_until < timezone.now():
        return True
    return row.host == settings.ZQK_HOST_ID and not presence.lives_on_this_host(row.holder)


@contextmanager
def claim_row(rows: QuerySet[Row], job: str, until: datetime) -> Iterator[Row | None]:
    """Yields the first of the rows with its new token, or None where there is none or someone else has it.

    Nothing waits here, and it is the caller's job to renew the lease.
    """
    row = rows.first()
    if row is None or not is_free(row):
        yield None
        return
    holder = f"{job}-{os.getpid()}-{os.urandom(4).hex()}"
    with presence.alive_as(holder):
        as_seen = rows.filter(pk=row.pk, token=row.token, lease_until=row.lease_until)
        row.token += 1
        if not as_seen.update(holder=holder, host=settings.ZQK_HOST_ID, token=row.token, lease_until=until):
            yield None
            return
        if row.holder:
            presence.remove_sign_of_life(row.holder)
        try:
            yield row
        finally:
            with suppress(*OUTAGES):  # The sign of life goes anyway, and that frees the row.
                held = rows.model._default_manager.filter(pk=row.pk, token=row.token)
                held.update(holder="", lease_until=None)
