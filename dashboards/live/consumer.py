"""Live pages use the websocket at /ws/live/?topic=board&run=7. docs/reference/api.md has its messages.

The browser asks for each batch of lines by its cursor. So no line is lost or doubled, whatever was
dropped, and a slow reader makes nothing pile up on the server.
"""

import asyncio
import json
import logging
from typing import Any

from channels.consumer import get_handler_name
from channels.generic.websocket import AsyncJsonWebsocketConsumer
from django.conf import settings
from django.http import QueryDict
from django.http.cookie import parse_cookie

from dashboards.live.origin import is_own_origin
from dashboards.live.queries import lines_after, run_query
from dashboards.live.sessions import SignedOut, check_of
from dashboards.live.watcher import Subscription, watcher
from dashboards.numbers import whole_number
from supervision.runs.connections import OUTAGES

SIGNED_OUT = 4401
BAD_MESSAGE = 4400
SERVER_ERROR = 4500

NEWS_SECONDS = 0.4
HEARTBEAT_SECONDS = 15.0

logger = logging.getLogger(__name__)


class LiveConsumer(AsyncJsonWebsocketConsumer):
    channel_layer_alias = "none"  # the watcher listens for the whole process

    async def dispatch(self, message: dict[str, Any]) -> None:
        """Skips Channels' trip to a thread for each message, which closes connections that we never open."""
        await getattr(self, get_handler_name(message))(message)

    async def connect(self) -> None:
        self._serving: asyncio.Task[None] | None = None
        self._cursor: int | None = None  # None until the browser asks for more
        query = QueryDict(self.scope["query_string"])
        self._subscription = Subscription(whole_number(query.get("run")))
        headers = {name.decode("latin-1"): value.decode("latin-1") for name, value in self.scope["headers"]}
        self._session = check_of(parse_cookie(headers.get("cookie", "")).get(settings.SESSION_COOKIE_NAME))
        if not is_own_origin(headers.get("origin", ""), headers.get("host", "")):
            await self.close()
            return
        # Accepted first, since a browser is not told why a handshake failed. Nothing is sent unchecked.
        await self.accept()
        self._serving = asyncio.create_task(self._serve(self._subscription, query.getlist("topic")))

    async def disconnect(self, code: int) -> None:
        if self._serving:
            self._serving.cancel()

    async def receive(self, text_data: str | None = None, bytes_data: bytes | None = None) -> None:
        try:
            cursor = whole_number(str(json.loads(text_data or "")["after"]))
        except (ValueError, KeyError, TypeError, RecursionError):
            cursor = None
        if cursor is None:
            await self.close(
                BAD_MESSAGE, 'Send {"after": N}, where N is the number of the last event you have.'
            )
        else:
            self._cursor = cursor
            self._subscription.has_lines.set()

    async def _serve(self, subscription: Subscription, topics: list[str]) -> None:
        try:
            await self._session.require_signed_in()
            with watcher.subscribed(subscription):
                async with asyncio.TaskGroup() as tasks:
                    tasks.create_task(self._send_news(subscription, topics))
                    tasks.create_task(self._send_lines(subscription))
                    tasks.create_task(self._send_heartbeats())
        except* SignedOut:
            await self.close(SIGNED_OUT, "Sign in again.")
        except* OUTAGES:
            await self.close(SERVER_ERROR, "The database does not answer.")
        except* Exception:
            logger.exception("A live page's socket failed; its browser will connect again")
            await self.close(SERVER_ERROR)

    async def _send_news(self, subscription: Subscription, topics: list[str]) -> None:
        sent: dict[str, Any] = {}
        while True:
            await subscription.has_news.wait()
            subscription.has_news.clear()
            news = subscription.snapshot.by_topic(subscription.run_id)
            changed = {
                topic: value for topic, value in news.items() if topic in topics and sent.get(topic) != value
            }
            if changed:
                sent |= changed
                await self._send_checked({"news": changed})
                await asyncio.sleep(NEWS_SECONDS)

    async def _send_lines(self, subscription: Subscription) -> None:
        while True:
            await subscription.has_lines.wait()
            subscription.has_lines.clear()
            cursor = self._cursor
            if cursor is None or cursor >= subscription.last_seq:
                continue
            lines = await run_query(lines_after, subscription.run_id, cursor)
            if lines and cursor == self._cursor:
                self._cursor = None
                await self._send_checked({"lines": lines | {"newest": subscription.last_seq}})

    async def _send_heartbeats(self) -> None:
        while True:
            await self._send_checked({})
            await asyncio.sleep(HEARTBEAT_SECONDS)

    async def _send_checked(self, message: dict[str, Any]) -> None:
        await self._session.require_signed_in()
        await self.send_json(message)
