"""Websockets read the database on one thread, which keeps its connection."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from django.db import Error, connection

from dashboards.runs.log import render_events, window_after

Result = TypeVar("Result")

# Channels' own helper would open a new connection for every batch of lines.
_reader = ThreadPoolExecutor(max_workers=1, thread_name_prefix="live-reader")


async def run_query(query: Callable[..., Result], *arguments: Any) -> Result:
    def run() -> Result:
        try:
            return query(*arguments)
        except Error:
            connection.close()
            raise

    return await asyncio.get_running_loop().run_in_executor(_reader, run)


def lines_after(run_id: int, cursor: int) -> dict[str, Any] | None:
    events = window_after(run_id, cursor)
    return {"after": cursor, "last": events[-1].seq, "html": render_events(events)} if events else None
