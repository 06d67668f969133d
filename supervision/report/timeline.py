"""When a run worked, and when it waited."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from supervision.engine.causes import Cause
from supervision.models import Attempt, Decision, Run
from supervision.report.history import History, load_histories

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


def spans_of(run: Run, history: History, since: datetime, now: datetime) -> list[Span]:
    """Returns what lies between the two times, in order."""
    started = [(each.started_at, each) for each in history.attempts if each.started_at]
    spans = [Span(_kind_of(each), start, each.ended_at or now, _text_of(each)) for start, each in started]
    for decision in history.decisions:
        if decision.due_at:
            # A wait is cut short by whatever came next, such as a person's "Try now" or "Cancel".
            ends = [decision.due_at, now, *(start for start, _ in started if start > decision.created_at)]
            if run.state != Run.State.WAITING and run.state_since > decision.created_at:
                ends.append(run.state_since)
            spans.append(_wait(decision, min(ends)))
    shown = [Span(each.kind, max(each.start, since), each.end, each.text) for each in spans]
    return sorted((each for each in shown if each.seconds >= 0), key=lambda each: each.start)


def quota_seconds_since(since: datetime, now: datetime, project_id: int | None) -> float:
    """Runs on one agent wait side by side, so time in which several waited counts once."""
    waited = Decision.objects.filter(cause__in=_LIMITS, due_at__gte=since).values("run")
    rows = Run.objects.filter(pk__in=waited).only("project_id", "state", "state_since")
    runs = [run for run in rows if project_id in (None, run.project_id)]
    histories = load_histories([run.pk for run in runs])
    spans = [span for run in runs for span in spans_of(run, histories[run.pk], since, now)]
    seconds = 0.0
    counted_to = since
    for span in sorted(spans, key=lambda span: span.start):
        if span.kind is SpanKind.QUOTA and span.end > counted_to:
            seconds += (span.end - max(span.start, counted_to)).total_seconds()
            counted_to = span.end
    return seconds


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
