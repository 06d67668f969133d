"""When a run worked, and when it waited."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from supervision.engine.causes import Cause
from supervision.models import Attempt, Decision, Run

_LIMITS = (Cause.QUOTA, Cause.RATE_LIMITED)


class SpanKind(StrEnum):
    WORK = "work"
    FAILED = "failed"
    QUOTA = "quota"  # This is a wait for a quota or a rate limit.
    WAIT = "wait"


@dataclass(frozen=True)
class Span:
    kind: SpanKind
    start: datetime
    end: datetime
    text: str

    @property
    def seconds(self) -> float:
        return (self.end - self.start).total_seconds()


def spans_of(run: Run, since: datetime, now: datetime) -> list[Span]:
    """Returns what lies between the two times, in order. It reads the run's attempts and decisions."""
    started = [(each.started_at, each) for each in run.attempts.all() if each.started_at]
    spans = [Span(_kind_of(each), start, each.ended_at or now, _text_of(each)) for start, each in started]
    for decision in run.decisions.all():
        if decision.due_at:
            # A wait is cut short by whatever came next, such as a person's "Try now" or "Cancel".
            ends = [decision.due_at, now, *(start for start, _ in started if start > decision.created_at)]
            if run.state != Run.State.WAITING and run.state_since > decision.created_at:
                ends.append(run.state_since)
            spans.append(_wait(decision, min(ends)))
    shown = [Span(each.kind, max(each.start, since), each.end, each.text) for each in spans]
    return sorted((each for each in shown if each.seconds >= 0), key=lambda each: each.start)


def _kind_of(attempt: Attempt) -> SpanKind:
    return SpanKind.FAILED if attempt.outcome == Attempt.Outcome.FAILED else SpanKind.WORK


def _text_of(attempt: Attempt) -> str:
    who = f" by {attempt.agent}" if attempt.uses_agent else ""
    return f"{attempt.stage.name}, attempt {attempt.number}{who}: {attempt.cause or attempt.outcome}"


def _wait(decision: Decision, end: datetime) -> Span:
    kind = SpanKind.QUOTA if decision.cause in _LIMITS else SpanKind.WAIT
    return Span(
        kind, decision.created_at, end, f"waited: {decision.from_agent} {Cause(decision.cause).phrase}"
    )
