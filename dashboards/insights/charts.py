"""Charts are drawn in percentages, so that they fit any width with no script and no inline style."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape

from django.utils.safestring import SafeString

_GAP = 0.22  # of a column's place
_UNKNOWN_HEIGHT = 5  # percent: a mark, not a measure
_MIN_SIZE = 0.8  # percent; less would hide a value that is there


@dataclass(frozen=True)
class Bar:
    label: str
    value: int
    tone: str
    share: str  # of all the bars
    length: str  # against the longest


@dataclass(frozen=True)
class Segment:
    tone: str
    y: str
    height: str


@dataclass(frozen=True)
class ChartColumn:
    label: str
    words: str
    x: str
    segments: list[Segment]


@dataclass(frozen=True)
class ColumnChart:
    columns: list[ChartColumn]
    width: str
    ticks: list[str]  # from the top down
    labels: list[str]  # of the first, middle and last columns

    @property
    def shapes(self) -> SafeString:
        """The SVG is written here, because a template is slow over a long period's hundreds of shapes."""
        return SafeString("".join(self._shape(column) for column in self.columns if column.segments))

    def _shape(self, column: ChartColumn) -> str:
        place = f'x="{column.x}" width="{self.width}" rx="1.5"'
        rects = (f'<rect class="{b.tone}" y="{b.y}" height="{b.height}" {place}/>' for b in column.segments)
        return f"<g><title>{escape(f'{column.label}: {column.words}')}</title>{''.join(rects)}</g>"


StackParts = Sequence[tuple[str, float | None]]  # tones and values; None is an amount that is not known
Stack = tuple[str, str, StackParts]  # its label, its words and its parts


def format_share(part: float, whole: float) -> str:
    """A share reads 0% or 100% only when it is exactly so."""
    if not whole:
        return ""
    percent = 100 * part / whole
    if part not in (0, whole):
        percent = min(max(percent, 1), 99)
    return f"{percent:.0f}%"


def bar_length(part: float, whole: float) -> str:
    return _percent(max(100 * part / whole, _MIN_SIZE) if part else 0)


def bar_chart(rows: Sequence[tuple[str, int, str]]) -> list[Bar]:
    """Makes bars from labels, values and tones, or none at all where every value is zero."""
    values = [value for _, value, _ in rows]
    if not any(values):
        return []
    return [
        Bar(label, n, tone, format_share(n, sum(values)), bar_length(n, max(values)))
        for label, n, tone in rows
    ]


def column_chart(stacks: Sequence[Stack], tick: Callable[[float], str], min_top: float) -> ColumnChart:
    top = _round_above(max(min_top, *(sum(value or 0 for _, value in parts) for _, _, parts in stacks)))
    place = 100 / len(stacks)
    columns = [
        ChartColumn(label, words, _percent((number + _GAP / 2) * place), _segments(parts, top))
        for number, (label, words, parts) in enumerate(stacks)
    ]
    labels = [columns[number].label for number in (0, len(columns) // 2, -1)]
    return ColumnChart(columns, _percent(place * (1 - _GAP)), [tick(top), tick(top / 2), tick(0)], labels)


def _segments(parts: StackParts, top: float) -> list[Segment]:
    segments = []
    y = 100.0
    for tone, value in parts:
        if value != 0:
            height = _UNKNOWN_HEIGHT if value is None else max(100 * value / top, _MIN_SIZE)
            y -= height
            segments.append(Segment(tone, _percent(y), _percent(height)))
    return segments


def _round_above(value: float) -> float:
    """Rounds up to a number whose half is round too."""
    unit = 10 ** math.floor(math.log10(value))
    return next(step * unit for step in (1, 2, 4, 6, 8, 10) if step * unit >= value)


def _percent(number: float) -> str:
    return f"{number:.2f}%"
