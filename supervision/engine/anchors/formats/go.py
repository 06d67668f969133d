"""Go: tests (plain, -v, -json, gotestsum, testify), their build errors, panics, races and timeouts."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from supervision.engine.anchors.failure import Location, ReportedFailure, Rerun
from supervision.engine.anchors.scanning import NUMBER, capture, matches, opening, place_of, places, sections

CUE = r'--- FAIL|FAIL\t|=== FAIL|panic: |fatal error: |WARNING: DATA|\{"Time":"[^"]*","Action":"fail'
_PACKAGE_END = r"^(?P<verdict>ok  |FAIL|\?   )[\t ]+(?P<package>\S+)(?:\t.*| +(?:\[|\(cached|\d+\.\d+s).*)$"
_MARKER = r"^ *(?:=== (?:RUN|CONT|NAME|PAUSE) +|--- (?P<verdict>PASS|FAIL|SKIP): )(?P<test>\S+).*"
_PANIC = r"^(?:panic|fatal error): .*"
_FRAME = rf"^ *(?P<function>\S.*)\n\s+(?P<file>\S.*\.(?:go|s)):(?P<line>{NUMBER})(?: .*)?$"
_LOGGED = rf"^[ \t]+(?P<file>[^\s:]+\.go):(?P<line>{NUMBER}):(?= |$)"
_BUILD_ERROR = rf"^(?:vet: )?(?P<file>[^\s:]+\.go):(?P<line>{NUMBER}):\d+: (?P<message>.*(?:\n\t.*){{0,3}})"
# t.Log and t.Error print alike, so the words decide.
_COMPLAINT = r"(?i)\bwant|expect|Error Trace|mismatch|!=|\bshould\b|\bdiff\b"


def read_tests(text: str) -> Iterator[ReportedFailure]:
    if "FAIL" not in text:
        return
    for section in sections(r"^# [\w./-]+(?: \[.*\])?$", text, end=r"^(?:ok|FAIL|---|===|\?)"):
        for error in matches(_BUILD_ERROR, section.body):
            yield ReportedFailure(section.span, error["message"], [place_of(error)], halts=True)
    if "\n=== FAIL: " in text:
        for section in sections(r"^=== FAIL: (\S+) (\S*) ?\(.*", text, end=r"^DONE |^=== Errors"):
            body = f"--- FAIL: {section.head[2]}{section.body}" if section.head[2] else section.body
            if "\n" in body.strip():
                yield from _package(body, "./" + section.head[1].removeprefix("."), section.span)
        return
    start = 0
    for end in matches(_PACKAGE_END, text):
        if end["verdict"] == "FAIL" and "failed]" not in end[0]:
            yield from _package(text[start : end.start()], end["package"], (start, end.end()))
        start = end.end()
    if "--- FAIL: " in text[start:]:
        yield from _package(text[start:], "", (start, len(text)))


def read_crashes(text: str) -> Iterator[ReportedFailure]:
    for section in sections(rf"{_PANIC}|^WARNING: DATA RACE", text) if ".go:" in text else ():
        yield ReportedFailure(section.span, section.head[0], _stack(section.body))


def _package(text: str, package: str, span: tuple[int, int]) -> Iterator[ReportedFailure]:
    crash = next(sections(rf"{_PANIC}(?=(?:\n.*){{0,30}}?\ngoroutine \d)", text), None)
    said, failed = _by_test(text[: crash.head.start()] if crash else text)
    found = {test: _complaint(said[test], span) for test in dict.fromkeys(failed)}
    if crash:
        test, frames = _crashed_test(text[crash.head.end() :], failed)
        found[test] = ReportedFailure(span, re.sub(r" \[recovered.*", "", crash.head[0]), frames, halts=True)
    elif not failed:  # os.Exit, log.Fatal or TestMain
        found[""] = ReportedFailure(span, opening("\n".join(text.strip().split("\n")[-4:])), halts=True)
    parents = {test.rpartition("/")[0] for test in found}
    target = "" if re.match(r"command-line-arguments$|(?:\./)?_/", package) else package  # not importable
    for test, failure in found.items():
        if not test or failure.places or test not in parents:
            frames = [replace(place, package=package) for place in failure.places]
            rerun = Rerun("go", target, test) if test else None
            yield replace(failure, places=frames, test=test or None, suite=package, rerun=rerun)


def _by_test(text: str) -> tuple[dict[str, str], list[str]]:
    """Each test's output, which parallel tests interleave, and the tests that failed."""
    said: defaultdict[str, list[str]] = defaultdict(list)
    failed = []
    unclaimed = text.partition("--- FAIL")[0] if "=== RUN" not in text else ""
    for section in sections(_MARKER, text):
        test = section.head["test"]
        if section.head["verdict"] == "FAIL":
            failed.append(test)
            if "WARNING: DATA RACE" in unclaimed:  # without -v, a race is reported before its test is named
                said[test].append(unclaimed)
            unclaimed = section.body
        said[test].append(section.body)
    return {test: "".join(pieces) for test, pieces in said.items()}, failed


def _complaint(output: str, span: tuple[int, int]) -> ReportedFailure:
    if "race detected during" in output and "WARNING: DATA RACE" in output:
        race = output.partition("WARNING: DATA RACE")[2]
        return ReportedFailure(span, f"DATA RACE: {opening(race)}", _stack(race))
    if ginkgo := re.search(
        r"\[(?:FAILED|PANICKED)\] (?!in \[)((?:.*\n){1,30}?) *In \[.* at: (.+?):(\d{1,9})", output
    ):
        return ReportedFailure(
            span, opening(ginkgo[1]), [*_stack(output[ginkgo.end() :]), Location(ginkgo[2], int(ginkgo[3]))]
        )
    logged = list(sections(_LOGGED, output, end=r"^\S"))
    if not logged:
        return ReportedFailure(span, opening(output.partition("\nFAIL")[0]))
    entry = next((entry for entry in logged if re.search(_COMPLAINT, entry.body)), logged[-1])
    testify_trace = places(rf"\t(?P<file>[^\s:]+\.go):(?P<line>{NUMBER})$", entry.body)
    message = capture(r"^\s*Error: +\t((?s:.*?))^\s*Test: ", entry.body) or entry.body
    return ReportedFailure(
        span, opening(message), [*_stack(entry.body), place_of(entry.head), *testify_trace]
    )


def _crashed_test(dump: str, failed: list[str]) -> tuple[str, list[Location]]:
    """A timeout dumps every goroutine; the one to blame runs a test and isn't waiting for another."""
    goroutines = re.split(r"\n(?=goroutine \d)", dump)[1:] or [""]
    running = [
        stack
        for stack in goroutines
        if "testing.tRunner(" in stack and not re.search(r"testing\.\(\*T\)\.(?:Run|Parallel)\(", stack)
    ]
    timed_out = "testing.(*M).startAlarm" in goroutines[0]
    stack = running[0] if timed_out and running else goroutines[0]
    in_stack = capture(r"\.((?:Test|Example|Fuzz)\w*)[.(]", stack)
    reported = [test for test in failed if test.partition("/")[0] == in_stack or "tRunner.func" in stack]
    test = capture(r"^\s*running tests:\n\s+(\S+)", dump) or (reported[-1] if reported else in_stack)
    return test, _stack(stack)


def _stack(text: str) -> list[Location]:
    frames = [frame for frame in matches(_FRAME, text) if frame["function"].endswith(")")]
    return [replace(place_of(frame), library=_is_standard(frame)) for frame in frames]


def _is_standard(frame: re.Match[str]) -> bool:
    """Wherever Go is installed, a standard package has no dot in its path and lies in `src/<path>`."""
    package = frame["function"].partition(".")[0]
    folder = "/" + frame["file"].rpartition("/")[0]
    return folder.endswith((f"/src/{package}", "/src/runtime", "/src/testing")) or folder in (
        "/runtime",
        "/testing",
    )
