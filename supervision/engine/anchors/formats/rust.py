"""Rust's panics, in `cargo test`, nextest and plain runs. Its compiler is in `diagnostics`."""

import re
from collections.abc import Iterator
from dataclasses import replace

from supervision.engine.anchors.failure import Location, ReportedFailure, Rerun
from supervision.engine.anchors.scanning import (
    NUMBER,
    Section,
    before,
    capture,
    matches,
    opening,
    place_of,
    places,
    sections,
)

CUE = (
    r"test \S+ \.\.\. FAILED|---- .* ----$|thread '|failures:$|test result: F|Running (?:unit)?tests|FAIL \["
)
_PLACE = rf"(?P<file>[^\s:][^\n:]*\.rs):(?P<line>{NUMBER})"
_PANIC = (
    rf"thread '(?P<thread>[^\n']*)'(?: \(\d+\))? panicked at "
    rf"(?:'(?P<said>(?s:.{{0,2000}}?))', )?{_PLACE}:\d+:?"
)
_PANIC_END = r"^ *(?:note: [rS]|---- |failures:$|test \S+ \.\.\. |ok$|FAILED$)"
_FRAME = rf"^ +at {_PLACE}"
_BINARY = r"^ +(?:Running (?:unittests )?(?P<source>\S+).*|Doc-tests .*)|\A"
_DOCTEST = rf"(?P<file>.+\.\w+) - (?P<item>\S*) ?\(line (?P<line>{NUMBER})\)"
_NEXTEST = r"^ +(?:FAIL|SIG[A-Z]+|TIMEOUT) \[.*?\] +(?:\(.*?\) +)?(?P<binary>\S+) (?P<test>\S+)$"


def read_tests(text: str) -> Iterator[ReportedFailure]:
    if "Nextest run" in text or "Summary [" in text:
        panics = _panics(text)
        for line in matches(_NEXTEST, text):
            failure = panics.get(line["test"], ReportedFailure(line.span(), line[0]))
            rerun = Rerun("nextest", "", line["test"])
            module, _, test = line["test"].rpartition("::")
            yield replace(failure, test=test, suite=f"{line['binary']} {module}", rerun=rerun)
    elif "test result: FAILED" in text:
        for binary in sections(_BINARY, text):
            yield from _binary(binary)


def read_crashes(text: str) -> Iterator[ReportedFailure]:
    yield from _panics(text).values() if " panicked at " in text else ()


def _binary(binary: Section) -> Iterator[ReportedFailure]:
    panics = _panics(binary.body)
    output = {
        part.head[1]: part.body
        for part in sections(r"^---- (.+) stdout ----$", binary.body, end="^failures:$")
    }
    for listing in matches(r"^failures:\n((?:    .+\n)+)\ntest result", binary.body):
        target = capture(r"to rerun pass [`']([\w -]+)[`']", binary.body[listing.end() : listing.end() + 500])
        for name in map(str.strip, listing[1].splitlines()):
            said = output.get(name, "")
            module, _, test = name.rpartition("::")
            # A test's own panic may only repeat that of a thread which it started.
            panic = next(iter(_panics(said).values()), None) or panics.get(name)
            failure = panic or ReportedFailure(
                binary.span, opening(said), places(rf"(?: at|-->) {_PLACE}", said)
            )
            failure = replace(
                failure, span=binary.span, test=test, suite=f"{binary.head['source'] or ''} {module}"
            )
            if example := re.match(_DOCTEST, name):
                yield _doctest(failure, example, target)
            else:
                yield replace(failure, rerun=Rerun("cargo", target, name))


def _doctest(failure: ReportedFailure, example: re.Match[str], target: str) -> ReportedFailure:
    """A panic in the example itself has a line of generated code, so the example's first line stands in."""
    is_own_assertion = failure.message.startswith("assertion")
    frames = [] if is_own_assertion else [place for place in failure.places if "doctest" not in place.file]
    rerun = Rerun("cargo", target or "--doc", example["item"] or example["file"])
    test = example["item"] or example["file"]
    return replace(
        failure, places=[*frames, place_of(example)], test=test, suite=example["file"], rerun=rerun
    )


def _panics(text: str) -> dict[str, ReportedFailure]:
    """Each thread's last panic. A test's thread has the test's name."""
    panics = {}
    for panic in sections(_PANIC, text, end=_PANIC_END):
        message = panic.head["said"] or before(r"^ *stack backtrace:", panic.body)
        frames: list[Location] = [place_of(panic.head), *places(_FRAME, panic.body)]
        panics[panic.head["thread"]] = ReportedFailure(panic.span, opening(message), frames)
    return panics
