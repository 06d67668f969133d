"""Reading a program's output as blocks of whole lines, while feeding its input."""

import codecs
import os
import select
import selectors
import time
from collections.abc import Callable
from typing import IO, Literal

from supervision.processes.spawn import ChildProcess
from supervision.processes.stopping import never

Stream = Literal["stdout", "stderr"]

MAX_LINE_CHARS = 32 * 1024 * 1024
PARTIAL_LINE_SECONDS = 1.0
TICK_SECONDS = 0.04
_CHUNK_BYTES = 256 * 1024
_BURST_BYTES = 16 * 1024  # a quarter of what a pipe holds
# More than a pipe holds. It bounds the last read, should a writer have survived.
_DRAIN_BYTES = 4 * 1024 * 1024


class LineBuffer:
    """Bytes in, text out that ends at a line's end. A line over the cap comes out in pieces."""

    def __init__(self, max_line: int = MAX_LINE_CHARS) -> None:
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        self._max_line = max_line
        self._pieces: list[str] = []
        self._size = 0
        self._since = 0.0

    def feed(self, data: bytes) -> str:
        lines, newline, rest = self._decoder.decode(data).rpartition("\n")
        block = self.flush() + lines + newline if newline else ""
        if rest:
            if not self._pieces:
                self._since = time.monotonic()
            self._pieces.append(rest)
            self._size += len(rest)
        return block + self.flush() if self._size >= self._max_line else block

    def overdue(self) -> bool:
        """Whether an unfinished line, such as a question or a row of dots, has waited long enough."""
        return bool(self._pieces) and time.monotonic() - self._since >= PARTIAL_LINE_SECONDS

    def flush(self) -> str:
        """The unfinished line so far. Half a character stays behind."""
        text = "".join(self._pieces)
        self._pieces, self._size = [], 0
        return text

    def finish(self) -> str:
        return self.flush() + self._decoder.decode(b"", final=True)


def pump(
    child: ChildProcess,
    *,
    on_output: Callable[[Stream, str], None],
    stdin: bytes = b"",
    should_stop: Callable[[], bool] = never,
    whole_stdout_lines: bool = False,
    max_line: int = MAX_LINE_CHARS,
) -> int | None:
    """Write `stdin` and close it, and pass on output until the program exits or `should_stop` says so.

    Either way the whole tree is ended and its last output delivered. Returns the exit code (minus the
    signal that killed it), or None if it was stopped. `should_stop` is asked every TICK_SECONDS.
    A block ends in a newline unless its line is overdue, over the cap or the last; `whole_stdout_lines`
    is for JSON lines, which are never overdue.
    """
    process = child.process
    pipes: dict[Stream, IO[bytes] | None] = {"stdout": process.stdout, "stderr": process.stderr}
    readers = [_Reader(name, pipe, on_output, max_line) for name, pipe in pipes.items() if pipe]
    impatient = [reader for reader in readers if not (whole_stdout_lines and reader.name == "stdout")]
    with selectors.DefaultSelector() as selector:
        selector.register(child.exit_fd, selectors.EVENT_READ)
        for reader in readers:
            selector.register(reader.pipe, selectors.EVENT_READ, reader)
        if process.stdin and not process.stdin.closed:
            selector.register(process.stdin, selectors.EVENT_WRITE, _Writer(process.stdin, stdin))
        exited = _serve(selector, child, readers, impatient, should_stop)
    child.end()
    for reader in readers:
        reader.drain()
    return process.returncode if exited else None


def _serve(
    selector: selectors.BaseSelector,
    child: ChildProcess,
    readers: "list[_Reader]",
    impatient: "list[_Reader]",
    should_stop: Callable[[], bool],
) -> bool:
    exit_watch = select.poll()
    exit_watch.register(child.exit_fd)
    next_tick = _next_tick()
    while True:
        ready = [key for key, _ in selector.select(next_tick - time.monotonic())]
        for key in ready:
            if key.data is None:
                return True
            if not key.data.step():
                selector.unregister(key.fileobj)
                key.data.pipe.close()
        if ready and all(key.data in readers and key.data.is_trickling() for key in ready):
            # Fifty programs that each woke a thread for every line would starve the one that stores them.
            exit_watch.poll(1000 * max(next_tick - time.monotonic(), 0))
        if time.monotonic() >= next_tick:
            for reader in impatient:
                reader.flush_overdue()
            if should_stop():
                return False
            next_tick = _next_tick()


def _next_tick() -> float:
    """All programs are read at the same moments, so that one transaction stores their lines at once."""
    return (time.monotonic() // TICK_SECONDS + 1) * TICK_SECONDS


class _Reader:
    def __init__(
        self, name: Stream, pipe: IO[bytes], on_output: Callable[[Stream, str], None], max_line: int
    ) -> None:
        self.name = name
        self.pipe = pipe
        self._on_output = on_output
        self._lines = LineBuffer(max_line)
        self._burst_at = float("-inf")
        os.set_blocking(pipe.fileno(), False)

    def is_trickling(self) -> bool:
        """Whether what comes before the next tick can wait in the pipe without holding the program up."""
        return time.monotonic() - self._burst_at > 1

    def step(self) -> bool:
        """Read what is ready. False at the end."""
        data = self.pipe.read(_CHUNK_BYTES)
        if data and len(data) >= _BURST_BYTES:
            self._burst_at = time.monotonic()
        if data:
            self._deliver(self._lines.feed(data))
        return data != b""

    def flush_overdue(self) -> None:
        if self._lines.overdue():
            self._deliver(self._lines.flush())

    def drain(self) -> None:
        left = 0 if self.pipe.closed else _DRAIN_BYTES
        while left > 0 and (data := self.pipe.read(_CHUNK_BYTES)):
            left -= len(data)
            self._deliver(self._lines.feed(data))
        self._deliver(self._lines.finish())

    def _deliver(self, text: str) -> None:
        if text:
            self._on_output(self.name, text)


class _Writer:
    def __init__(self, pipe: IO[bytes], data: bytes) -> None:
        self.pipe = pipe
        self._left = memoryview(data)
        os.set_blocking(pipe.fileno(), False)

    def step(self) -> bool:
        """Write what fits. False once all is written, or the program has closed its input."""
        try:
            self._left = self._left[self.pipe.write(self._left[:_CHUNK_BYTES]) or 0 :]
        except BrokenPipeError:
            return False
        return bool(self._left)
