"""What a log says of the run as a whole: how many tests ran and failed, and whether it was cut short."""

import re
from dataclasses import dataclass

from supervision.engine.anchors.scanning import matches, search
from supervision.engine.anchors.shell import simple_commands

# Each runner's closing line, as the number that ran or as words that `_COUNT` reads.
_SUMMARIES = (
    r"=*+ ?(?P<words>(?:\d+ [a-z ]+, )*\d+ [a-z ]+|no tests ran) in \d[\d.]*s",  # pytest
    r"Ran (?P<ran>\d+) tests? (?:in|across) ",  # unittest, bun
    r"FAILED \((?P<words>[a-z =\d,]+)\)",  # unittest
    r"Tests:? +(?P<words>\d+ (?:passed|failed|skipped|todo|total).*|no tests)",  # jest, vitest
    r"(?P<words>No test(?:s| files) found)",
    r"(?P<words>\d+ (?:passing|failing|passed|failed))(?: \(.*\))?$",  # mocha, playwright
    r"[#ℹ] (?P<words>(?:pass|fail) +\d+)$",  # node:test, tape
    r"(?<! )test result: \w+\. (?P<words>\d+ passed; \d+ failed)",  # cargo, unless nextest quotes it
    r"Summary \[.*\] +\d[\d/]* tests? run: (?P<words>.*)",  # nextest
    r"(?:ok|FAILED) \| (?P<words>\d+ passed.*)",  # deno
    r"(?:\[\w+\] )?Tests run: (?P<ran>\d+), Failures: (?P<failed>\d+), Errors: \d+, Skipped: \d+$",  # maven
    r"(?P<ran>\d+) (?:examples?|specs?|tests?|runs), (?:\d+ assertions, )?(?P<failed>\d+) failures?"
    r"(?:, (?P<excluded>\d+) excluded)?",
    r"(?:OK \(|Tests: )(?P<ran>\d+)(?: tests?|, Assertions)",  # phpunit
    r"\[=+\] (?P<ran>\d+) tests? from .* ran",  # gtest
    r"\d+% tests passed, (?P<failed>\d+) tests failed out of (?P<ran>\d+)",  # ctest
    r"(?:Passed|Failed)! +- Failed: +(?P<failed>\d+), .*Total: +(?P<ran>\d+)",  # dotnet
    r"(?P<ran>\d+) tests? completed, (?P<failed>\d+) failed",  # gradle
    r"(?:DONE )(?P<ran>\d+) tests?\b",  # gotestsum
)
_COUNT = r"(\d+) (pass|fail|error|xpass|xfail)|(?<!expected )\b(pass|fail|error)\w*[ =]+(\d+)"
_CUT_SHORT = (
    r"!+ (?:stopping after|Interrupted|KeyboardInterrupt|xdist)|INTERNALERROR|\+{5,} Timeout",
    r"(?:FAIL|ERROR:?) (?:Required test coverage|Coverage)|Jest: .*threshold|Coverage failure",
    r"Found \d+ errors? .*errors prevented|Bail out!|Fatal Python error|Segmentation fault|Killed",
    r"Test Suites: .* \d+ of \d+ total|FAIL\t\S+ \[(?:build|setup) failed\]|exit status [2-9]",
    r"process didn't exit successfully|warning: \d+/\d+ tests? w\w+ not run|\[INFO\] .* SKIPPED$",
)
_STOPS_AT_FIRST_FAILURE = r"\s(?:--?fail-?fast|--bail|-b)\b"
_FIRST_ABNORMAL_EXIT = 124  # timeouts, programs that can't start, and signals


@dataclass(frozen=True)
class Tally:
    ran: int | None
    failed: int


def tally(text: str) -> Tally:
    counts = [_counts(match) for line in _SUMMARIES for match in matches(rf"\n *+{line}", "\n" + text)]
    counts += _go_counts(text)
    counts = counts or _tap_counts(text)
    if not counts:
        return Tally(None, 0)
    return Tally(sum(ran for ran, _ in counts), sum(failed for _, failed in counts))


def left_unchecked(text: str, *, command: str, exit_code: int, ran: int | None) -> bool:
    """Whether the gate failed for a further reason, or stopped before it had checked everything."""
    steps = simple_commands(command)
    cargo_stopped = "error: test failed, to rerun" in text and not search(
        r"^error: \d+ targets? failed", text
    )
    return bool(
        not 0 < exit_code < _FIRST_ABNORMAL_EXIT
        or cargo_stopped
        or sum(step.then == "&&" and not step.prepares for step in steps)
        or re.search(_STOPS_AT_FIRST_FAILURE, command)
        or (re.search(r"\s(?:test|check)$", command) and "make: ***" in text and not ran)
        or search(rf"\n *+(?:{'|'.join(_CUT_SHORT)})", "\n" + text)
    )


def _counts(match: re.Match[str]) -> tuple[int, int]:
    groups = match.groupdict("0")
    ran, failed = int(groups.get("ran", "0")[:9]), int(groups.get("failed", "0")[:9])
    for number, word, other_word, other_number in re.findall(_COUNT, groups.get("words", "")):
        count = int((number or other_number)[:9])
        failed += count if (word or other_word) in ("fail", "error") else 0
        ran += 0 if "=" in groups["words"].rstrip("= ") else count  # unittest has a line for its total
    return ran - int(groups.get("excluded", "0")[:9]), failed


def _tap_counts(text: str) -> list[tuple[int, int]]:
    """The plan is only a promise, so the verdicts are counted. Their numbers bridge a cut in a huge log."""
    if not search(r"^1\.\.\d+(?: +#.*)?$", text):
        return []
    ran = previous = 0
    for verdict in matches(r"^(?:not )?ok(?: (\d{1,9}))?(?: .*)?$", text):
        number = int(verdict[1] or previous + 1)
        is_skipped = re.search(r"(?i) # ?(?:todo|skip)", verdict[0])
        ran += max(number - previous, 1) - bool(is_skipped)
        previous = number
    return [(ran, 0)]


def _go_counts(text: str) -> list[tuple[int, int]]:
    """Without -v, Go names only the tests that fail, so a package that passed counts as one."""
    packages = [match[0] for match in matches(r"^(?:ok  |FAIL|\?   )\t\S+[\t ].*", text)]
    if not packages:
        return []
    named = sum(1 for _ in matches(r"^--- (?:PASS|FAIL): ", text))
    passed = sum(line.startswith("ok") and "[no test" not in line for line in packages)
    return [(named if "=== RUN" in text else named + passed, 0)]
