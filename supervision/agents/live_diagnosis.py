"""Diagnosis while the agent runs: some retry a dead endpoint for minutes, or hang after an error."""

import time
from collections.abc import Sequence
from datetime import UTC, datetime

from supervision.engine.causes import Cause
from supervision.engine.diagnosis import Diagnosis, Signal, diagnose_running
from supervision.engine.streams import Turn

LOOK_EVERY_SECONDS = 0.5
# A look reads hundreds of lines, and an agent that prints without a pause is seldom stuck.
PAUSE_SECONDS = 0.2
LOOK_WITHOUT_PAUSE_SECONDS = 20.0
# How long a cause must stand, with no work after it. An error event is the program's own word, and
# needs only the time to refresh a token. A connection may come back, and a line on standard error may
# be about something that the agent can do without.
SETTLE_SECONDS = 3.0
PATIENT_SETTLE_SECONDS = 12.0


def local_now() -> datetime:
    """Agents state reset times in this machine's time zone."""
    return datetime.now(UTC).astimezone()


class LiveDiagnosis:
    def __init__(self, turn: Turn, signals: Sequence[Signal]) -> None:
        self._turn = turn
        self._signals = signals
        self._has_news = False
        self._suspected: Diagnosis | None = None
        self._heard_at = self._looked_at = self._suspected_at = time.monotonic()

    def saw_output(self) -> None:
        self._has_news, self._heard_at = True, time.monotonic()

    def certain(self) -> Diagnosis | None:
        now = time.monotonic()
        is_chatter = now - self._heard_at < PAUSE_SECONDS and not self._turn.reports
        interval = LOOK_WITHOUT_PAUSE_SECONDS if is_chatter else LOOK_EVERY_SECONDS
        if self._has_news and now - self._looked_at >= interval:
            self._look(now)
        if self._suspected is None or self._has_news:
            return None
        is_clear = bool(self._turn.reports) and self._suspected.cause is not Cause.NETWORK
        settle = SETTLE_SECONDS if is_clear else PATIENT_SETTLE_SECONDS
        return self._suspected if now - self._suspected_at >= settle else None

    def _look(self, now: float) -> None:
        found = diagnose_running(self._turn, now=local_now(), extra_signals=self._signals)
        if found and not (self._suspected and self._suspected.cause is found.cause):
            self._suspected_at = now
        self._suspected, self._looked_at, self._has_news = found, now, False
