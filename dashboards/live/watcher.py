"""One thread of each web process notices changes in the database, for all its websockets.

SQLite says cheaply whether anyone has written. PostgreSQL is read when Redis announces news, and at
intervals besides, so a lost announcement only delays it.
"""

import asyncio
import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import TypeVar

from channels.layers import get_channel_layer
from django.conf import settings
from django.db import Error, connection

from dashboards.live.change_state import Snapshot, read_last_seqs, read_snapshot
from supervision.runs.announcements import AUDIT_GROUP, BOARD_GROUP
from supervision.runs.connections import note_outage

Value = TypeVar("Value")

# How often to look: while a run that someone follows is running, and otherwise.
_SQLITE_SECONDS = (0.008, 0.2)
_POSTGRESQL_SECONDS = (0.03, 0.25)
_UNANNOUNCED_SECONDS = 1.0
# The pause after each snapshot, however much is being written. New lines are still looked for meanwhile.
_BUSY_REST_SECONDS = 0.25
_QUIET_REST_SECONDS = 0.1
_LINES_SECONDS = 0.01
_RETRY_SECONDS = 1.0

logger = logging.getLogger(__name__)


@dataclass(eq=False)
class Subscription:
    run_id: int | None
    snapshot: Snapshot = field(default_factory=Snapshot)
    last_seq: int = 0
    has_news: asyncio.Event = field(default_factory=asyncio.Event)
    has_lines: asyncio.Event = field(default_factory=asyncio.Event)

    def update(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.has_news.set()
        self.update_lines(snapshot.last_seqs)

    def update_lines(self, last_seqs: dict[int, int]) -> None:
        last_seq = last_seqs.get(self.run_id, 0) if self.run_id else 0
        if last_seq != self.last_seq:
            self.last_seq = last_seq
            self.has_lines.set()


class Watcher:
    """The watcher polls only while someone is subscribed, so an unwatched server does nothing."""

    def __init__(self) -> None:
        self._subscriptions: set[Subscription] = set()
        self._poll_thread: _PollThread | None = None

    @contextmanager
    def subscribed(self, subscription: Subscription) -> Iterator[None]:
        self._subscriptions.add(subscription)
        self._poll_thread = self._poll_thread or _PollThread(self._subscriptions)
        self._poll_thread.poll_now.set()
        try:
            yield
        finally:
            self._subscriptions.remove(subscription)
            if not self._subscriptions and self._poll_thread:
                self._poll_thread.stop()
                self._poll_thread = None


class _PollThread:
    def __init__(self, subscriptions: set[Subscription]) -> None:
        self.poll_now = threading.Event()
        self._subscriptions = subscriptions
        self._stopped = threading.Event()
        self._expects_lines = False
        self._loop = asyncio.get_running_loop()
        self._relay = self._loop.create_task(self._relay_announcements()) if settings.ZQK_REDIS_URL else None
        threading.Thread(target=self._watch, name="live-watcher", daemon=True).start()

    def stop(self) -> None:
        self._stopped.set()
        self.poll_now.set()
        if self._relay:
            self._relay.cancel()

    def _watch(self) -> None:
        poll_times = self._each_sqlite_write if connection.vendor == "sqlite" else self._each_interval
        while not self._stopped.is_set():
            try:
                for _ in poll_times():
                    self._publish()
            except Error as error:
                note_outage(error)
                self._stopped.wait(_RETRY_SECONDS)
            finally:
                connection.close()

    def _each_sqlite_write(self) -> Iterator[None]:
        connection.ensure_connection()
        sqlite = connection.connection
        seen = None
        while not self._stopped.is_set():
            with connection.wrap_database_errors:
                version = sqlite.execute("PRAGMA data_version").fetchall()
            if version != seen or self.poll_now.is_set():
                seen = version
                yield
            else:
                self._wait(*_SQLITE_SECONDS)

    def _each_interval(self) -> Iterator[None]:
        while not self._stopped.is_set():
            yield
            if self._relay:
                self.poll_now.wait(_UNANNOUNCED_SECONDS)
            else:
                self._wait(*_POSTGRESQL_SECONDS)

    def _wait(self, busy_seconds: float, quiet_seconds: float) -> None:
        self.poll_now.wait(busy_seconds if self._expects_lines else quiet_seconds)

    def _publish(self) -> None:
        self.poll_now.clear()
        subscriptions = self._subscriptions.copy()
        snapshot = read_snapshot({each.run_id for each in subscriptions if each.run_id})
        self._expects_lines = snapshot.expects_lines
        self._tell(subscriptions, Subscription.update, snapshot)
        if self._expects_lines:
            self._follow_lines(subscriptions, snapshot.last_seqs)
        else:
            self._stopped.wait(_QUIET_REST_SECONDS)

    def _follow_lines(self, subscriptions: set[Subscription], told: dict[int, int]) -> None:
        """Lines can't wait for the next snapshot, and they need only a small part of one."""
        until = time.monotonic() + _BUSY_REST_SECONDS
        followed = list(told)
        while time.monotonic() < until and not self._stopped.wait(_LINES_SECONDS):
            if (last_seqs := read_last_seqs(followed)) != told:
                told = last_seqs
                self._tell(subscriptions, Subscription.update_lines, last_seqs)

    def _tell(
        self, subscriptions: set[Subscription], update: Callable[[Subscription, Value], None], value: Value
    ) -> None:
        def update_all() -> None:
            for subscription in subscriptions:
                update(subscription, value)

        with suppress(RuntimeError):  # the server has stopped, and its loop with it
            self._loop.call_soon_threadsafe(update_all)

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
            self.poll_now.set()


watcher = Watcher()
