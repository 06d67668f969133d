"""A worker's threads and the database: getting through an outage, and keeping few connections."""

import logging
import time
from collections.abc import Callable
from typing import TypeVar

from django.db import InterfaceError, InternalError, OperationalError, connection

from supervision.engine.text import one_line

Result = TypeVar("Result")

# The database is restarting, unreachable, locked or full. PostgreSQL's "internal" errors are those of a
# transaction that it ended because its process was paused, and of a server that is read-only in a failover.
# Any other database error would only happen again.
OUTAGES = (OperationalError, InterfaceError, InternalError)

_RETRY_SECONDS = 0.5
_WARN_EVERY_SECONDS = 30.0
_warned_at = float("-inf")

logger = logging.getLogger(__name__)


def note_outage(error: Exception) -> None:
    """Drops this thread's connection, so that its next query makes a new one."""
    global _warned_at
    connection.close()
    if time.monotonic() - _warned_at >= _WARN_EVERY_SECONDS:
        _warned_at = time.monotonic()
        logger.warning("Waiting for the database: %s", one_line(str(error)))


def retry_on_db_outage(query: Callable[[], Result], give_up: Callable[[], bool] = lambda: False) -> Result:
    """Waits an outage out. `query` must be safe to repeat, and no transaction may be open."""
    is_last_try = False
    while True:
        try:
            return query()
        except OUTAGES as error:
            note_outage(error)
            if is_last_try:
                raise
        time.sleep(_RETRY_SECONDS)
        is_last_try = give_up()


def release_connection() -> None:
    """For a long wait: a server allows fewer connections than its workers have slots."""
    if connection.vendor != "sqlite" and not connection.in_atomic_block:
        connection.close()
