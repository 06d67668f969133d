from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from supervision.engine.causes import Cause
from tests.support.streams import NOW, diagnosis_of

WAITS = {
    "Please try again in 174ms.": 0.174,
    "Try again in 1m0.5s.": 60.5,
    "Please retry after 6 seconds.": 6,
    "Please wait 41 seconds before retrying.": 41,
    "Try again in a minute.": 60,
    '"retryDelay": "20s"': 20,
    "Retry-After: 30": 30,
    "retry-after-ms: 1500": 1.5,
    "Retry-After: Tue, 10 Mar 2026 12:02:00 GMT": 120,
    "Retrying in 5 seconds": None,
    "The client will retry in 5s": None,
    "(total retry wait time: 88 seconds)": None,
}
RESETS = {
    "resets 3pm (UTC)": "2026-03-10T15:00Z",
    "resets 11am (Etc/GMT+5)": "2026-03-10T16:00Z",
    "resets 12am (Asia/Tokyo)": "2026-03-10T15:00Z",
    "resets 9:30am (Europe/London)": "2026-03-11T09:30Z",
    "resets 8pm (Asia/Calcutta)": "2026-03-10T14:30Z",
    "resets Mar 30, 9am (Europe/Rome)": "2026-03-30T07:00Z",
    "resets May 5 at 9pm (America/New_York)": "2026-05-06T01:00Z",
    "resets Jan 2, 1am (UTC)": "2027-01-02T01:00Z",
    "resets Mon 9am (UTC)": "2026-03-16T09:00Z",
    "Access resets at 3:15 PM GMT+1.": "2026-03-10T14:15Z",
    "You will regain access on 2026-04-01 at 00:00 UTC.": "2026-04-01T00:00Z",
    "resets at: 2026-03-11T10:13:01+0000": "2026-03-11T10:13:01Z",
    '"resets_at": 1773158400': "2026-03-10T16:00Z",
    '"X-RateLimit-Reset": "1773158400000"': "2026-03-10T16:00Z",
    '"resets_in_seconds": 3000': "2026-03-10T12:50Z",
    "It will reset in 2 days 7 hours.": "2026-03-12T19:00Z",
    "Try again at Mar 12th, 2026 9:01 PM.": "2026-03-12T21:01Z",
    "resets 3pm": None,
    "resets 3pm (CST)": None,
    "resets 3pm (Mars/Olympus)": None,
    "resets Feb 31, 3pm (UTC)": None,
    "Please retry in 20s.": None,
}


@pytest.mark.parametrize("words", WAITS)
def test_a_stated_wait(words):
    found = diagnosis_of(f"Error: rate limit exceeded. {words}")
    assert (found.cause, found.retry_after_seconds) == (Cause.RATE_LIMITED, WAITS[words])


@pytest.mark.parametrize("words", RESETS)
def test_a_stated_reset(words):
    found = diagnosis_of(f"Error: daily limit reached. {words}")
    expected = RESETS[words] and datetime.fromisoformat(RESETS[words])
    assert (found.cause, found.resets_at, found.retry_after_seconds) == (Cause.QUOTA, expected, None)


def test_codex_states_the_machines_own_time():
    now = NOW.astimezone(ZoneInfo("Asia/Tokyo"))
    found = diagnosis_of("You've hit your usage limit. Try again at 11:00 PM.", now=now)
    assert found.resets_at == datetime.fromisoformat("2026-03-10T14:00Z")


def test_a_rate_limit_of_many_hours_is_a_spent_quota():
    found = diagnosis_of("Sorry, you've hit a rate limit. Please try again in 58 hours.")
    assert (found.cause, found.resets_at) == (Cause.QUOTA, datetime.fromisoformat("2026-03-12T22:00Z"))
