"""Telling a busy program from a stalled one."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from supervision.engine.durations import format_duration
from supervision.processes.activity import ActivityMeter
from supervision.processes.heartbeat import announced_until
from supervision.processes.spawn import ChildProcess

WARN_AFTER_SECONDS = 300.0
_BUSY = {"cpu": "its processes are using the CPU", "io": "its processes are reading or writing"}


@dataclass(frozen=True)
class Alarm:
    """A warning, or with `stalled` the reason to stop the attempt."""

    stalled: bool
    message: str
    busy: bool = False  # silent, but with another sign of life


class Watchdog:
    """Call `check` often; it is cheap. The clock is monotonic, and stands still while a laptop sleeps."""

    def __init__(
        self,
        child: ChildProcess | None = None,
        *,
        idle: float | None,
        warn_after: float = WARN_AFTER_SECONDS,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._idle = idle
        self._warn_after = min(warn_after, idle / 2) if idle else warn_after
        self._sample_every = min(max(self._warn_after / 3, 0.1), 10.0)
        self._clock = clock
        self._has_open_tool_call = False
        self._pauses: list[object] = []
        self._warned = False
        self._output_at = self._alive_at = self._sampled_at = clock()
        self._watched = (ActivityMeter(child.tree), child.heartbeat_file) if child else None

    def saw_output(self, *, has_open_tool_call: bool = False) -> None:
        self._has_open_tool_call = has_open_tool_call
        self._output_at = self._alive_at = self._clock()
        self._warned = False

    @contextmanager
    def paused(self) -> Iterator[None]:
        """For as long as a person is being asked."""
        self._pauses.append(object())
        try:
            yield
        finally:
            self.saw_output(has_open_tool_call=self._has_open_tool_call)
            self._pauses.pop()

    def check(self) -> Alarm | None:
        """A warning once per silence, a stall past the idle limit, and otherwise None."""
        now = self._clock()
        if self._pauses or now - max(self._output_at, self._sampled_at) < self._sample_every:
            return None
        life = self._sign_of_life(now)
        if self._idle and now - self._alive_at >= self._idle:
            return Alarm(
                stalled=True,
                message=f"No sign of life for {format_duration(self._idle)}: no output, open tool call, "
                "heartbeat, CPU or I/O. If it needs longer, raise watchdog.idle in zqk.toml.",
            )
        if self._warned or now - self._output_at < self._warn_after:
            return None
        self._warned = True
        silence = format_duration(now - self._output_at)
        return Alarm(stalled=False, message=f"No output for {silence}{self._outlook(life)}", busy=bool(life))

    def _sign_of_life(self, now: float) -> str | None:
        elapsed, self._sampled_at = now - self._sampled_at, now
        life = "a tool call is open" if self._has_open_tool_call else None
        if self._watched:
            meter, heartbeat_file = self._watched
            if busy_with := meter.sample(elapsed):
                life = _BUSY[busy_with]
            promised = announced_until(heartbeat_file)
            if promised >= now:
                life = "it has announced quiet work with `zqk heartbeat`"
            elif promised > self._alive_at:
                self._alive_at = promised
        if life:
            self._alive_at = now
        return life

    def _outlook(self, life: str | None) -> str:
        if life:
            return f", but {life}."
        if self._idle:
            return f". It will be stopped after {format_duration(self._idle)} with no sign of life."
        return ", and no other sign of life. Set watchdog.idle in zqk.toml to stop such attempts."
