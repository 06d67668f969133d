from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from supervision.engine.goals.priority import Priority, gap_of, priority_of
from supervision.engine.settings import Goal

START, DAY = datetime(2026, 1, 1, tzinfo=UTC), timedelta(days=1)

gaps = st.floats(1e-9, 10)
spans = st.timedeltas(timedelta(), 400 * DAY) | st.timedeltas(timedelta(), 3 * DAY)


def priority(gap, elapsed, length, start=START):
    return priority_of(
        Goal("g", 90, start=start, deadline=length and START + length), gap, START + elapsed, START
    )


@pytest.mark.parametrize("start", [START, None])
@pytest.mark.parametrize("days", [2, 7, 59, 365])
def test_a_tenth_short_is_medium_at_the_start_and_critical_a_day_before_the_deadline(days, start):
    assert priority(0.1, 0 * DAY, days * DAY, start) is Priority.MEDIUM
    assert priority(0.1, (days - 1) * DAY, days * DAY, start) is Priority.CRITICAL


def test_without_time_pressure_nothing_is_critical():
    for length in (None, 60 * DAY, DAY / 3):
        assert [priority(gap, 0 * DAY, length).label for gap in (0.01, 0.1, 1, 9)] == [
            "low",
            "medium",
            "high",
            "high",
        ]


@given(gaps, gaps, spans, spans, spans, st.sampled_from([START, None]))
def test_priority_never_falls_as_the_gap_grows_or_the_deadline_nears(
    gap, more, elapsed, later, length, start
):
    length += timedelta(seconds=1)
    before = priority(gap, elapsed, length, start)
    assert priority(gap + more, elapsed, length, start) >= before
    assert priority(gap, elapsed + later, length, start) >= before


@pytest.mark.parametrize(
    ("target", "direction", "value", "first", "gap"),
    [
        (90, "at-least", 81, 70, 0.1),
        (90, "at-least", 95, 70, 0),
        (200, "at-most", 250, 300, 0.25),
        (0, "at-most", 10, 40, 0.25),
        (0, "at-most", 3, None, 1),
        (-10, "at-least", -15, -20, 0.5),
    ],
)
def test_the_gap_is_a_share_of_the_target_or_of_the_first_value(target, direction, value, first, gap):
    assert gap_of(Goal("g", target, direction=direction), value, first) == gap
