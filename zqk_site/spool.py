"""A Celery broker with no server: a folder per queue, a file per message.

Kombu's own file transport writes messages in place, and a worker that reads a half-written one dies.
"""

import os
import shutil
import time
import uuid
from pathlib import Path
from queue import Empty
from typing import Any

from kombu.transport import virtual
from kombu.utils import json

from supervision.processes.atomic import atomic_write


class Channel(virtual.Channel):
    def _folder(self, queue: str) -> Path:
        return Path(self.connection.client.transport_options["folder"], queue)

    def _waiting(self, queue: str) -> list[str]:
        try:
            return sorted(name for name in os.listdir(self._folder(queue)) if name.endswith(".msg"))
        except FileNotFoundError:
            return []

    def _put(self, queue: str, message: Any, **kwargs: Any) -> None:
        folder = self._folder(queue)
        folder.mkdir(parents=True, exist_ok=True)
        with atomic_write(folder / f"{time.time_ns()}-{uuid.uuid4().hex}.msg") as draft:
            draft.write_text(json.dumps(message))

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        for name in self._waiting(queue):
            path = self._folder(queue) / name
            try:
                content = path.read_bytes()
                path.unlink()  # of workers that race, only one succeeds here
                return json.loads(content)
            except (OSError, ValueError):
                continue  # Another worker took it, or it is damaged and the reconciler sends it again.
        raise Empty

    def _size(self, queue: str) -> int:
        return len(self._waiting(queue))

    def _delete(self, queue: str, *args: Any, **kwargs: Any) -> None:
        shutil.rmtree(self._folder(queue), ignore_errors=True)

    def _purge(self, queue: str) -> int:
        names = self._waiting(queue)
        for name in names:
            (self._folder(queue) / name).unlink(missing_ok=True)
        return len(names)


class Transport(virtual.Transport):
    Channel = Channel
    driver_type = driver_name = "spool"
    polling_interval = 0.2  # only a start waits for this: a hand-over stays in its worker
