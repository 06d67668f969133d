"""These rules say how long to wait before the next attempt."""

from datetime import datetime

from supervision.engine.decision.inputs import Failure, Situation

MAX_WAIT_SECONDS = 24 * 3600  # long enough for a daily quota; a weekly one goes to a person
FIRST_BACKOFF_SECONDS = 2
MAX_BACKOFF_SECONDS = 300
_MAX_DOUBLINGS = 16


def stated_wait(failure: Failure, situation: Situation) -> float | None:
    """Returns the wait that the provider asked for. Of a wait and a reset time, the later one holds."""
    waits = [] if failure.retry_after_seconds is None else [max(failure.retry_after_seconds, 0)]
    if failure.resets_at is not None:
        # A reset that has passed may be two clocks disagreeing: back off rather than hammer.
        waits.append(seconds_until(failure.resets_at, situation.now) or backoff(failure, situation))
    return max(waits, default=None)


def backoff(failure: Failure, situation: Situation) -> float:
    """Doubles with each like failure. The jitter keeps runs that failed together from returning together."""
    doublings = min(situation.history.earlier.count((failure.agent, failure.cause)), _MAX_DOUBLINGS)
    longest = min(FIRST_BACKOFF_SECONDS * 1.25 * 2**doublings, MAX_BACKOFF_SECONDS)
    return round(longest * (0.6 + 0.4 * situation.jitter), 2)


def seconds_until(moment: datetime, now: datetime) -> float:
    return max((moment - now).total_seconds(), 0)
