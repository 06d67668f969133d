"""Telling web processes that there is something new to read.

An announcement carries no data and may be lost: readers fetch what lies after their cursor. Without
Redis nothing is sent, and the web process watches the database instead.
"""

import asyncio
import logging
import threading
from functools import cache
from queue import SimpleQueue

from channels.layers import get_channel_layer
from django.conf import settings
from django.db import transaction

BOARD_GROUP = "board"
AUDIT_GROUP = "audit"
NEWS = {"type": "news"}

logger = logging.getLogger(__name__)


def announce_runs() -> None:
    announce(BOARD_GROUP)


def announce(*groups: str) -> None:
    if settings.ZQK_REDIS_URL:
        transaction.on_commit(lambda: _outbox().put(groups))


@cache
def _outbox() -> SimpleQueue[tuple[str, ...]]:
    """One thread keeps one connection, so that a slow or absent Redis never holds up a run."""
    outbox: SimpleQueue[tuple[str, ...]] = SimpleQueue()
    threading.Thread(target=_send_forever, args=[outbox], name="announcer", daemon=True).start()
    return outbox


def _send_forever(outbox: SimpleQueue[tuple[str, ...]]) -> None:
    loop = asyncio.new_event_loop()
    while True:
        groups = set(outbox.get())
        while not outbox.empty():
            groups.update(outbox.get())
        try:
            for group in groups:
                loop.run_until_complete(get_channel_layer().group_send(group, NEWS))
        except Exception as error:
            logger.info("Could not announce over Redis: %s", error)
