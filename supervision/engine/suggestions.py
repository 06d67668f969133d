"""What the supervisor points out to a person. A suggestion runs nothing."""

from dataclasses import dataclass
from enum import StrEnum

from supervision.engine.causes import NEEDS_ANOTHER_AGENT, Cause
from supervision.engine.durations import format_duration
from supervision.engine.harness import Mode, Policy
from supervision.engine.text import one_line


class Kind(StrEnum):
    WAITS_ON_YOU = "run-waits-on-you"
    SAYS_NOTHING_NEW = "run-says-nothing-new"
    CANNOT_BE_REPEATED = "last-run-cannot-be-repeated"


@dataclass(frozen=True)
class LiveRun:
    change: str
    waiting_seconds: float | None = None  # how long it has waited for a person; None if it doesn't
    waiting_for: str = ""
    quiet_seconds: float | None = None  # None while no agent or gate is at work, as in a timed wait
    last_words: str = ""


@dataclass(frozen=True)
class FailedRun:
    """The last run of a change that has none live."""

    change: str
    agent: str
    cause: Cause
    evidence: str = ""
    remedy: str = ""
    fallback: str | None = None  # the last decision's `offer`


@dataclass(frozen=True)
class Suggestion:
    kind: Kind
    subject: str
    because: str


def suggest(run: LiveRun | FailedRun, policy: Policy) -> Suggestion | None:
    if policy.mode is Mode.OFF:
        return None
    if isinstance(run, FailedRun):
        return _cannot_be_repeated(run) if run.cause in NEEDS_ANOTHER_AGENT | {Cause.QUOTA} else None
    if run.waiting_seconds is not None:
        overdue = run.waiting_seconds > policy.waiting_after_seconds
        return _waits_on_you(run, run.waiting_seconds) if overdue else None
    if run.quiet_seconds is not None and run.quiet_seconds > policy.silent_after_seconds:
        return _says_nothing_new(run, run.quiet_seconds)
    return None


def _waits_on_you(run: LiveRun, seconds: float) -> Suggestion:
    what = f": {one_line(run.waiting_for).rstrip('.')}" if run.waiting_for else ""
    because = f"It has been waiting for {format_duration(seconds)}{what}."
    return Suggestion(Kind.WAITS_ON_YOU, f"{run.change} is waiting for you", because)


def _says_nothing_new(run: LiveRun, seconds: float) -> Suggestion:
    # Quiet is all that is known: a long build looks the same from here as an agent that is stuck.
    words = f'It last said: "{one_line(run.last_words)}"' if run.last_words else "It has said nothing yet."
    because = f"It has been quiet for {format_duration(seconds)}. {words}"
    return Suggestion(Kind.SAYS_NOTHING_NEW, f"{run.change} has gone quiet", because)


def _cannot_be_repeated(run: FailedRun) -> Suggestion:
    fallback = None if run.fallback == run.agent else run.fallback
    sentences = [
        f"{run.agent} {run.cause.phrase}.",
        run.evidence and f'It said: "{one_line(run.evidence)}"',
        run.remedy,
        fallback and f"Its fallback {fallback} is allowed to take over.",
    ]
    subject = f"Retrying {run.change} as it is would fail again"
    return Suggestion(Kind.CANNOT_BE_REPEATED, subject, " ".join(filter(None, sentences)))
