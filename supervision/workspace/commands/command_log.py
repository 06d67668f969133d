"""A command's log file, bounded by keeping its start and its end."""

import shutil
import tempfile
from pathlib import Path
from typing import IO

MAX_LOG_BYTES = 128 * 1024 * 1024


class CommandLog:
    """The first half of the cap is written as it comes. The rest takes turns in two spare files."""

    def __init__(self, path: Path, max_bytes: int = MAX_LOG_BYTES) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self._folder = path.parent
        self._head: IO[bytes] = path.open("wb")
        self._spares: list[IO[bytes]] = []
        self._spare_bytes = max_bytes // 4
        self._room = max_bytes - 2 * self._spare_bytes
        self._left_out = 0

    def write(self, text: str) -> None:
        data = text.encode(errors="replace")
        while len(data) > self._room:
            whole_file = self._room >= self._spare_bytes
            cut = data.rfind(b"\n", 0, self._room) + 1 or (self._room if whole_file else 0)
            self._append(data[:cut])
            data = data[cut:]
            self._next_spare()
        self._append(data)

    def close(self) -> None:
        with self._head:
            if self._left_out:
                self._head.write(f"\n[zqk: {self._left_out:,} bytes of output left out here]\n".encode())
            for spare in self._spares:
                with spare:
                    spare.seek(0)
                    shutil.copyfileobj(spare, self._head)

    def _append(self, data: bytes) -> None:
        file = self._spares[-1] if self._spares else self._head
        file.write(data)
        file.flush()
        self._room -= len(data)

    def _next_spare(self) -> None:
        if len(self._spares) == 2:
            with self._spares.pop(0) as oldest:
                self._left_out += oldest.tell()
        self._spares.append(tempfile.TemporaryFile(dir=self._folder))  # noqa: SIM115
        self._room = self._spare_bytes
