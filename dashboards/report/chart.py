"""The timeline's bars and ticks, placed in percent so that it fits any width."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils import timezone

from supervision.engine.durations import format_duration
from supervision.report.entry import ReportEntry
from supervision.report.load import Report
from supervision.report.timeline import Span, SpanKind

_TONES = {SpanKind.WORK: "busy", SpanKind.FAILED: "bad", SpanKind.QUOTA: "wait", SpanKind.WAIT: "plain"}
_NARROWEST = 0.004  # A minute's work must still show in a whole night.
_TICKS = 4


@dataclass(frozen=True)
class TimelineBar:
    x: str
    width: str
    tone: str
    title: str


def rows_of(report: Report) -> list[tuple[ReportEntry, list[TimelineBar]]]:
    return [(entry, [_bar(report, span) for span in entry.spans]) for entry in report.timeline]


def ticks_of(report: Report) -> list[str]:
    start, end = report.extent
    return [_clock(start + (end - start) * number / (_TICKS - 1), end - start) for number in range(_TICKS)]


def _bar(report: Report, span: Span) -> TimelineBar:
    start = min(report.fraction_at(span.start), 1 - _NARROWEST)
    width = max(report.fraction_at(span.end) - start, _NARROWEST)
    title = f"{span.text} ({format_duration(span.seconds)})"
    return TimelineBar(f"{start:.2%}", f"{width:.2%}", _TONES[span.kind], title)


def _clock(moment: datetime, length: timedelta) -> str:
    if length > timedelta(days=1):
        return f"{timezone.localtime(moment):%d %b}"
    return timezone.localtime(moment).strftime("%H:%M" if length > timedelta(minutes=10) else "%H:%M:%S")
