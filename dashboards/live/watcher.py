"""The one thread of a web process that notices changes in the database, for all its websockets.

SQLite says cheaply whether anyone has written. PostgreSQL is read when Redis announces news, and at
intervals besides, so a lost announcement only delays it.
"""

import asyncio
import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field

from channels.layers import get_channel_layer
from django.conf import settings
from django.db import Error, connection

from dashboards.live.change_state import Marks, read_marks
from supervision.runs.announcements import AUDIT_GROUP, BOARD_GROUP
from supervision.runs.connections import note_outage

_TICK_SECONDS = 0.05
_QUIET_TICK_SECONDS = 0.2
_LIVELY_SECONDS = 1.0
_UNANNOUNCED_SECONDS = 1.0
_POLL_SECONDS = 0.25
_RETRY_SECONDS = 1.0

logger = logging.getLogger(__name__)


@dataclass(eq=False)
class Subscription:
    run_id: int | None
    marks: Marks = field(default_factory=Marks)
    has_news: asyncio.Event = field(default_factory=asyncio.Event)
    has_lines: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def last_seq(self) -> int:
        return self.marks.last_seqs.get(self.run_id, 0) if self.run_id else 0

    def tell(self, marks: Marks) -> None:
        known = self.last_seq
        self.marks = marks
        self.has_news.set()
        if self.last_seq != known:
            self.has_lines.set()


class Watcher:
    """It runs from the first subscription to the last, so a server that no one is looking at does nothing."""

    def __init__(self) -> None:
        self._subscriptions: set[Subscription] = set()
        self._shift: _Shift | None = None

    @contextmanager
    def telling(self, subscription: Subscription) -> Iterator[None]:
        self._subscriptions.add(subscription)
        self._shift = self._shift or _Shift(self._subscriptions)
        self._shift.wanted.set()
        try:
            yield
        finally:
            self._subscriptions.remove(subscription)
            if not self._subscriptions and self._shift:
                self._shift.end()
                self._shift = None


class _Shift:
    def __init__(self, subscriptions: set[Subscription]) -> None:
        self.wanted = threading.Event()
        self._subscriptions = subscriptions
        self._ended = threading.Event()
        self._loop = asyncio.get_running_loop()
        self._relay = self._loop.create_task(self._relay_announcements()) if settings.ZQK_REDIS_URL else None
        threading.Thread(target=self._watch, name="live-watcher", daemon=True).start()

    def end(self) -> None:
        self._ended.set()
        self.wanted.set()
        if self._relay:
            self._relay.cancel()

    def _watch(self) -> None:
        while not self._ended.is_set():
            try:
                for _ in self._writes() if connection.vendor == "sqlite" else self._intervals():
                    self._publish()
            except Error as error:
                note_outage(error)
                self._ended.wait(_RETRY_SECONDS)
            finally:
                connection.close()

    def _writes(self) -> Iterator[None]:
        connection.ensure_connection()
        sqlite = connection.connection
        seen = None
        written_at = 0.0
        while not self._ended.is_set():
            with connection.wrap_database_errors:
                version = sqlite.execute("PRAGMA data_version").fetchall()
            if version != seen or self.wanted.is_set():
                seen = version
                written_at = time.monotonic()
                yield
            is_lively = time.monotonic() - written_at < _LIVELY_SECONDS
            time.sleep(_TICK_SECONDS if is_lively else _QUIET_TICK_SECONDS)

    def _intervals(self) -> Iterator[None]:
        while not self._ended.is_set():
            yield
            self._ended.wait(_TICK_SECONDS)
            self.wanted.wait(_UNANNOUNCED_SECONDS if self._relay else _POLL_SECONDS)

    def _publish(self) -> None:
        self.wanted.clear()
        subscriptions = self._subscriptions.copy()
        marks = read_marks({each.run_id for each in subscriptions if each.run_id})

        def tell_all() -> None:
            for subscription in subscriptions:
                subscription.tell(marks)

        with suppress(RuntimeError):  # the server has stopped, and its loop with it
            self._loop.call_soon_threadsafe(tell_all)

    async def _relay_announcements(self) -> None:
        while True:
            try:
                await self._listen_to_redis()
            except Exception as error:
                logger.info("Could not listen to Redis: %s", error)
                await asyncio.sleep(_RETRY_SECONDS)

    async def _listen_to_redis(self) -> None:
        layer = get_channel_layer()
        channel = await layer.new_channel()
        for group in (BOARD_GROUP, AUDIT_GROUP):
            await layer.group_add(group, channel)
        while True:
            await layer.receive(channel)
            self.wanted.set()


watcher = Watcher()
