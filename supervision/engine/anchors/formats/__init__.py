"""Every log format. To add one, write its reader, or describe it as a `Report`, and give it a row here."""

from supervision.engine.anchors.failure import Format, Rank
from supervision.engine.anchors.formats import diagnostics, general, go, pytest, python

FORMATS = (
    Format(Rank.TEST, pytest.read, pytest.CUE),
    Format(Rank.TEST, python.read_unittest, python.UNITTEST_CUE),
    Format(Rank.TEST, python.read_doctest, "Failed example:"),
    Format(Rank.TEST, go.read_tests, go.CUE),
    Format(Rank.DIAGNOSTIC, diagnostics.read_errors, diagnostics.CUE),
    Format(Rank.CRASH, python.read_crashes),
    Format(Rank.CRASH, go.read_crashes),
    # Guesses are tried in this order, and the first that gives a place wins.
    Format(Rank.GUESS, general.read),
    Format(Rank.GUESS, diagnostics.read_warnings),
)
