"""The test runners of Ruby, PHP, .NET, Elixir, Swift and Perl."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from supervision.engine.anchors.failure import ReportedFailure, Rerun
from supervision.engine.anchors.formats.report import Explanation, Report, plainly
from supervision.engine.anchors.scanning import NUMBER, PATH, before, matches, opening, places

_PLACE = rf"(?P<file>{PATH}):(?P<line>{NUMBER})"


def read_rspec(text: str) -> Iterator[ReportedFailure]:
    """The commands that RSpec suggests come at the end, in the order of the failures."""
    failures = list(_RSPEC.read(text))
    suggested = [line[1] for line in matches(r"^rspec '?(\S+?)'? # ", text)] if failures else []
    if len(suggested) != len(failures):
        return iter(failures)
    return (replace(one, rerun=Rerun("rspec", where)) for one, where in zip(failures, suggested, strict=True))


def _stack_of(frame: str) -> Callable[[str], Explanation]:
    return lambda details: (opening(before(frame, details)), places(frame, details))


def _exunit(details: str) -> Explanation:
    stack = details.partition("stacktrace:")[2]
    return plainly(details)[0], places(rf"^ +(?:\((?!elixir|stdlib|ex_unit).*?\) )?{_PLACE}", stack)


_RSPEC = Report(
    "Failure/Error:",
    r"^  \d+\) (?P<test>.+)(?=\n(?:.*\n){0,3}? +(?:[\d.]+\) )?Failure/Error:)",
    r"^\S",
    _stack_of(rf"^ +# {_PLACE}"),
)
MINITEST = Report(
    " assertions, ",
    rf"^(?: +\d+\) )?(?:Failure|Error):\n(?P<suite>[\w:]+)#(?P<test>.+?)(?: \[{_PLACE}\])?:$",
    r"^\d+ runs, |^(?:bin/)?rails test",
    _stack_of(rf"^ +{_PLACE}:in "),
)
PHPUNIT = Report(
    "PHPUnit ",
    r"^\d+\) (?P<suite>[\w\\]+)::(?P<test>\w+).*",
    r"^(?:FAILURES|ERRORS)!|^--$",
    _stack_of(rf"^{_PLACE}$"),
    Rerun("phpunit", "", "{test}"),
)
DOTNET = Report(
    "  Error Message:",
    r"^ +Failed (?P<test>.+?) \[.*\]\n +Error Message:",
    r"^(?:Failed|Passed)!|^ +(?:Passed|Skipped) |^\[xUnit",
    _stack_of(rf"^ +(?:Stack Trace:\n +)?at .* in (?P<file>.+):line (?P<line>{NUMBER})"),
)
EXUNIT = Report(
    "stacktrace:",
    rf"^ +\d+\) (?:doc)?test (?P<test>.+) \([\w.]+\)\n +{_PLACE}$",
    r"^\S",
    _exunit,
    Rerun("mix", "{file}:{line}"),
)
XCTEST = Report("Test Case '", rf"^{_PLACE}: error: (?P<test>-\[.*?\]|[\w.]+) : ", r"\n")
TEST_MORE = Report(
    "#   Failed test",
    rf"^# +Failed test(?: '(?P<test>.*)')?\n?#? +at (?P<file>\S+) line (?P<line>{NUMBER})\.",
    r"^[^#\n]|^# Looks",
)
