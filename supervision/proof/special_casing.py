"""Finding new code that fits only its test: it singles out the test's values, or notices being tested."""

from collections.abc import Iterator, Sequence

from supervision.engine.outcomes import Case
from supervision.engine.text import one_line
from supervision.proof import runner_detection
from supervision.proof.edited_tests import TestEdits
from supervision.proof.hard_coding import HardCoding, TestValues
from supervision.proof.inline_tests import without_tests
from supervision.proof.result import Concern, ConcernKind
from supervision.proof.stubs import Stubs
from supervision.proof.syntax import Source, Token, literals

_MOST_IN_A_FILE = 3
_LONGEST_LINE = 2000


def special_cases(stubs: Stubs, values: TestValues, shown: Sequence[Case]) -> Iterator[Concern]:
    """`shown` are the tests that show the change, and `values` are theirs."""
    old_lines = {line.strip() for source in stubs.before for line in source.lines}
    for before, after in zip(stubs.before, stubs.after, strict=True):
        if after.root is None or not after.language:
            continue
        lines = _new_lines(after, old_lines)
        found = dict(runner_detection.findings(before, after, lines, shown))
        if values.literals:
            found |= dict(HardCoding(before, after, lines, values, stubs.new_constants).findings())
        for line, words in sorted(found.items())[:_MOST_IN_A_FILE]:
            text = f"{after.path}:{line} {words}: {one_line(after.line(line), 120)}"
            yield Concern(ConcernKind.SPECIAL_CASING, text, after.path, line)


def _new_lines(source: Source, old_lines: set[bytes]) -> set[int]:
    """A line that only moved is not new, and an inline test is not code."""
    code = {line.strip() for line in without_tests(source).lines} - old_lines
    return {
        number
        for number, line in enumerate(source.lines, 1)
        if line.strip() in code and len(line) < _LONGEST_LINE
    }


def values_of(edits: TestEdits, shown: Sequence[Case]) -> TestValues:
    """Takes the literals of the tests, and of the tables beside them that they name."""
    values: set[Token] = set()
    came_first = False
    for case in {case.function: case for case in shown}.values():
        test = edits.after.test(case)
        outline = edits.after.outline(test.file if test else case.suite)
        own = test.tokens if test else ()
        used = {token.text for token in own}
        shared = [one for one in outline.rest if test is None or one.declares in used]
        values |= literals(own).union(*(literals(statement.tokens) for statement in shared))
        came_first = came_first or (
            case.suite not in edits.after.edited_files and test not in edits.added_or_changed
        )
    return TestValues(frozenset(values), came_first)
