"""The timeline's bars, placed in percent so that it fits any width."""

from dataclasses import dataclass

from supervision.engine.durations import format_duration
from supervision.report.entry import ReportEntry
from supervision.report.load import Report
from supervision.report.timeline import Span, SpanKind

_TONES = {SpanKind.WORK: "busy", SpanKind.FAILED: "bad", SpanKind.QUOTA: "wait", SpanKind.WAIT: "plain"}
_NARROWEST = 0.004  # A minute's work must still show in a whole night.


@dataclass(frozen=True)
class TimelineBar:
    x: str
    width: str
    tone: str
    title: str


def rows_of(report: Report) -> list[tuple[ReportEntry, list[TimelineBar]]]:
    return [(entry, [_bar(report, span) for span in entry.spans]) for entry in report.timeline]


def _bar(report: Report, span: Span) -> TimelineBar:
    start = min(report.fraction_at(span.start), 1 - _NARROWEST)
    width = max(report.fraction_at(span.end) - start, _NARROWEST)
    title = f"{span.text} ({format_duration(span.seconds)})"
    return TimelineBar(f"{start:.2%}", f"{width:.2%}", _TONES[span.kind], title)
