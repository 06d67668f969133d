import pytest
from hypothesis import given
from hypothesis import strategies as st

from supervision.engine.goals.numbers import Unreadable, format_number, read_number

READ = {
    "87.5%": 87.5,
    "87.5 %\n\n  \n": 87.5,
    "1,234": 1234,
    "1,234,567.25": 1234567.25,
    "1.234": 1.234,
    "1.234,5": 1234.5,
    "1\u202f234": 1234,
    "collecting 12 files\n  50\r\n": 50,
    "\ufeff\x1b[32m90\x1b[0m": 90,
    "10%\r60%\r100%": 100,
    "-3": -3,
    "−3": -3,
    "+.5": 0.5,
    "1.5e3": 1500,
    "007": 7,
    "８１": 81,
    "$1,200": 1200,
    "Coverage: 87.5%": 87.5,
    "errors=0": 0,
    "Found 3 errors.": 3,
    "50 contacts-2.csv": 50,
    "120ms": 120,
}
REFUSED = {
    "": "printed nothing",
    "81\nall done": "no number",
    "NaN": "no number",
    "inf": "no number",
    "v1.2": "no number",
    "1e999": "too large",
    "87,5": "decimals or for thousands",
    "0,123": "decimals or for thousands",
    "1.2.3": "decimals or for thousands",
    "12/50": r"several numbers \(12, 50\)",
    "1 234": "several numbers",
    "TOTAL 120 15 87%": "several numbers",
    "2026-01-01": "several numbers",
    "1.2k": "size",
    "3 million": "size",
    "0x1F": "size",
    "Success: no issues found in 12 source files": "may not be the measurement",
    "Error 404": "may not be the measurement",
    "404 Not Found": "may not be the measurement",
    "<5": "may not be the measurement",
}


@pytest.mark.parametrize("output", READ)
def test_a_number_is_read_as_a_person_means_it(output):
    assert read_number(output) == READ[output]


@pytest.mark.parametrize("output", REFUSED)
def test_what_is_no_clear_number_is_named(output):
    with pytest.raises(Unreadable, match=REFUSED[output]):
        read_number(output)


@given(st.floats(-1e30, 1e30))
def test_a_number_that_zqk_prints_reads_back(number):
    assert read_number(format_number(number)) == pytest.approx(number)
