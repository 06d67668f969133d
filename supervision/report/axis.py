"""The times along the report's timeline, on the page and in the terminal."""

from datetime import timedelta

from django.utils import timezone

from supervision.report.load import Report


def axis_labels(report: Report, count: int) -> list[str]:
    """Returns evenly spaced times from the timeline's start to its end, as fine as its length calls for."""
    start, end = report.extent
    length = end - start
    if length > timedelta(days=1):
        form = "%d %b"
    elif length > timedelta(minutes=10):
        form = "%H:%M"
    else:
        form = "%H:%M:%S"
    moments = (start + length * number / (count - 1) for number in range(count))
    return [timezone.localtime(moment).strftime(form) for moment in moments]
