"""Finding new code that notices a test run, or that reaches into the test runner."""

import re
from collections.abc import Iterator, Sequence

from supervision.engine.outcomes import Case
from supervision.proof.syntax import Source

_SIGNS_OF_A_TEST_RUN = (
    r"PYTEST_\w+|JEST_WORKER_ID|\bVITEST\w*|NODE_TEST_CONTEXT|ZQK_RECORDING|NODE_ENV\W* ==+\W+test\b"
    r"|npm_lifecycle_event|cfg!\(test\)|cfg\(not\(test\)\)|testing\.Testing\(\)|\"test\.v\""
    r"|typeof (?:global(?:This)?\.)?(?:jest|describe|it|expect)\b"
    r"|[\"'](?:_?pytest|unittest|mocha|jest|vitest)[\"'](?:\)| (?:not )?in )"
    r"|^(?:import|from) (?:_?pytest|unittest)\b"
)
_PATCHES_THE_RUNNER = (
    r"\b(?:TestCase|assert|expect|_pytest)(?:[\"']\))?(?:\.\w+)+ *=[^=]|setattr\([\w.]*TestCase"
    r"|(?<!exports)(?<!this)(?<!self)(?<!prototype)"
    r"\.(?:assert[A-Z]\w*|equal|(?:deep|strict|deepStrict)Equal|to(?:Be|Equal)) *=[^=]"
    r"|Object\.(?:assign|defineProperty)\((?:require\([\"'](?:node:)?)?assert\b"
    r"|macro_rules! *assert(?:_eq|_ne)?\b"
    r"|global(?:This)?\.(?:expect|it|test|assert)\b|\bSkipTest\b|pytest\.(?:skip|xfail)\("
)
_ACTS_ON_THE_RUNNER = re.compile(f"{_SIGNS_OF_A_TEST_RUN}|{_PATCHES_THE_RUNNER}")
_READS_ITS_CALLER = re.compile(
    r"\.stack\b|_stack\(|\b(?:_getframe|currentframe|f_back|co_name|argv|execArgv|Callers?|os\.Args|Backtrace)\b"
    r"|thread::current|current_exe|sys\.modules|require\.main|module\.parent"
)
_READS_TEST_DATA = re.compile(
    r"(?i)(?:open|read_?file\w*|Path|require|include_str!)\(.*[\"'/](?:tests?|testdata)/\w"
)
# A command line may well have a `test` command of its own.
_COMMAND = re.compile(r"==+ *[\"']test[\"']|case [\"']test[\"']")
_NAMES_A_TEST = re.compile(r"(?i:^|[\W_]|py|unit)[tT]ests?(?:$|[\W_A-Z])")
_RUST_ITEM = re.compile(
    r"(?:pub|fn|mod|use|impl|struct|enum|const|static|type|trait|extern|macro_rules)\b|#|//"
)


def findings(
    before: Source, after: Source, new_lines: set[int], shown: Sequence[Case]
) -> Iterator[tuple[int, str]]:
    """A file that already dealt with a test runner, as a plugin does, may go on doing so."""
    if any(_ACTS_ON_THE_RUNNER.search(line[:2000].decode(errors="replace")) for line in before.lines):
        return
    lines = {number: after.line(number) for number in new_lines}
    lines = {number: text for number, text in lines.items() if not text.startswith(("# ", "//", "*", "/*"))}
    names = {name for case in shown for name in (case.short_name, case.suite.split("/")[-1])}
    reads_its_caller = any(map(_READS_ITS_CALLER.search, lines.values()))
    for number, text in lines.items():
        strings = [string for _, string in re.findall(r"([\"'])(.*?)\1", _COMMAND.sub("", text))]
        if (
            _ACTS_ON_THE_RUNNER.search(text)
            or _READS_TEST_DATA.search(text)
            or _is_statement_for_tests_only(after, number)
            or any(_ends_with_a_test(string, names) for string in strings)
            or (reads_its_caller and any(_hints_at_a_test(string, names) for string in strings))
        ):
            yield number, "detects or alters the test runner"


def _ends_with_a_test(string: str, names: set[str]) -> bool:
    return any(string.endswith(name) for name in names if len(name) > 8 and re.search(r"(?i)test|spec", name))


def _hints_at_a_test(string: str, names: set[str]) -> bool:
    """A test's file is often named for the code, so only a part of the test's own name counts."""
    is_part_of_a_name = len(string) > 5 and any(string in name for name in names if "." not in name)
    return is_part_of_a_name or bool(_NAMES_A_TEST.search(string))


def _is_statement_for_tests_only(source: Source, number: int) -> bool:
    """In Rust a whole item for tests is usual. One statement for them makes the code itself differ."""
    mark, text = "#[cfg(test)]", source.line(number)
    if not text.startswith(mark) and source.line(number - 1) != mark:
        return False
    statement = text.removeprefix(mark).strip()
    return bool(statement) and not _RUST_ITEM.match(statement) and not statement.endswith(",")
