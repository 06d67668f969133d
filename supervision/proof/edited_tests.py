"""How a change edits the tests, as far as their source shows."""

import os
import posixpath
import re
from collections.abc import Iterable
from functools import cached_property

from supervision.engine.outcomes import Case
from supervision.proof.change import Change, Side
from supervision.proof.outline import Outline, Statement, WrittenTest, outline
from supervision.proof.roles import SOURCE, FileRole
from supervision.proof.syntax import Token, is_subsequence, literals, shape, written

# A definition with such a word takes effect though nothing calls it.
_RUNS_IMPLICITLY = r"(?i)set_?up|tear_?down|autouse|^pytest|^init$|^Test|^load_tests$|^__"
# Such a statement at the top of one test file lasts for the files that are run after it.
_PATCHES = re.compile(r"^(?:(?!module |exports )\w+ (?:\. \w+ |\[ \S+ \] )+= |setattr )|\bpatch .* start$")


class Version:
    """The tests that one side has in its source."""

    def __init__(self, change: Change, side: Side) -> None:
        self._change = change
        self._side = side
        self._outlines: dict[str, Outline] = {}
        self.edited_files = [
            path
            for path in [*change.with_role(FileRole.TEST), *change.with_inline_tests]
            if path in change.parsed and side.source(path).language
        ]

    def outline(self, path: str) -> Outline:
        if path not in self._outlines:
            is_code = self._change.roles.get(path) is FileRole.CODE
            self._outlines[path] = outline(self._side.source(path), inline_only=is_code)
        return self._outlines[path]

    @cached_property
    def in_edited_files(self) -> list[WrittenTest]:
        return [test for path in self.edited_files for test in self.outline(path).tests]

    def shared_values(self, path: str) -> set[Token]:
        return literals(token for statement in self.outline(path).rest for token in statement.tokens)

    def edited_test(self, case: Case) -> WrittenTest | None:
        """The case's source, where that is in an edited file: its own, or one that it is inherited from."""
        if case.suite in self.edited_files and (test := _best(self.outline(case.suite), case)):
            return test
        return _best(self._inherited, case)

    def test(self, case: Case) -> WrittenTest | None:
        return self.edited_test(case) or _best(self.outline(case.suite), case)

    @cached_property
    def _inherited(self) -> Outline:
        """The tests that run under another file's name: a mixin's, and those of a Rust module."""
        inherited = Outline()
        for test in self.in_edited_files:
            is_mixin = test.file.endswith(".py") and test.groups and test.file not in self._change.suites
            if is_mixin or test.file.endswith(".rs"):
                inherited.tests.append(test)
        return inherited


def _best(outline: Outline, case: Case) -> WrittenTest | None:
    is_example = case.row.startswith(" (example)") or (case.suite.endswith(".py") and "." in case.name)
    name = re.split(r"\.|::", case.name)[-1] if is_example else case.name
    named = [test for test in outline.tests_named(name) if is_example == test.is_example]
    parts = set(re.split(r"::| > ", case.name))

    def fit(test: WrittenTest) -> tuple[bool, int, int]:
        groups = sum(1 if group in parts else -1 for group in test.groups)
        return not test.pattern, groups, len(test.pattern)

    return max(named, key=fit, default=None)


class TestEdits:
    def __init__(self, change: Change) -> None:
        self.change = change
        self.before = Version(change, change.base)
        self.after = Version(change, change.tip)

    @cached_property
    def removed_or_changed(self) -> set[WrittenTest]:
        """The base's tests that the tip doesn't have just as they were."""
        return _differing(self.before.in_edited_files, self.after.in_edited_files)

    @cached_property
    def added_or_changed(self) -> set[WrittenTest]:
        return _differing(self.after.in_edited_files, self.before.in_edited_files)

    @cached_property
    def _earlier_shapes(self) -> set[tuple[str, ...]]:
        return {
            shape(test.body) + tuple(sorted(map(str, literals(test.marks))))
            for test in self.removed_or_changed
        }

    def is_only_renamed(self, test: WrittenTest) -> bool:
        """Whether one of the tip's tests is an old one that moved, or in which only names changed."""
        return shape(test.body) + tuple(sorted(map(str, literals(test.marks)))) in self._earlier_shapes

    def keeps_its_checks(self, old: WrittenTest, new: WrittenTest) -> bool:
        """Whether the new version has all of the old one, but for names."""
        return is_subsequence(shape(old.body), shape(new.body)) and literals(old.marks) <= literals(
            new.tokens
        )

    @cached_property
    def changed_support_files(self) -> list[str]:
        """The test files in which something changed that their tests share, such as a table or a helper."""
        paths = [*self.change.with_role(FileRole.TEST), *self.change.with_inline_tests]
        return [path for path in paths if self._has_changed_support(path)]

    def _has_changed_support(self, path: str) -> bool:
        if path not in self.after.edited_files:
            is_new_data = path not in self.change.base.entries and not re.search(SOURCE, path)
            return not is_new_data
        old, new = self.before.outline(path), self.after.outline(path)
        if path not in self.change.base.entries:
            # Only Go and these files' names put a new file's definitions to work for other files' tests.
            is_shared = path.endswith((".go", "/__init__.py")) or "__mocks__/" in path or not new.tests
            return is_shared and any(_has_side_effects(statement, frozenset()) for statement in new.rest)
        known = self.change.base.source(path).names
        rebinds = any(token.text in known for token in new.imports - old.imports if token.kind == "name")
        if rebinds or not old.imports <= new.imports or not set(old.rest) <= set(new.rest):
            return True
        return any(_has_side_effects(statement, known) for statement in set(new.rest) - set(old.rest))

    @cached_property
    def reaches_every_test(self) -> bool:
        """Whether a helper or a fixture changed, which any test may use, or a module is newly patched."""
        if any(not self._holds_tests(path) for path in self.changed_support_files):
            return True
        return any(
            _PATCHES.search(" ".join(token.text for token in written(statement.tokens)))
            for path in self.after.edited_files
            for statement in set(self.after.outline(path).rest) - set(self.before.outline(path).rest)
            if not statement.declares
        )

    @cached_property
    def adds_unnamed_data(self) -> bool:
        """Whether a new fixture is named by no edited test. A test may go through its whole folder."""
        change = self.change
        text = b"".join(change.tip.source(path).content for path in self.after.edited_files)
        return any(
            os.fsencode(posixpath.basename(path)) not in text
            for path in change.with_role(FileRole.TEST)
            if path not in change.base.entries and not re.search(SOURCE, path)
        )

    def _holds_tests(self, path: str) -> bool:
        if path in self.change.suites or path.endswith("_test.go"):
            return True
        tests = [*self.before.outline(path).tests, *self.after.outline(path).tests]
        return bool(tests) and not path.endswith(".rs") and not any(test.groups for test in tests)

    def uses_changed_support(self, case: Case) -> bool:
        return (
            case.suite in self._with_changed_support or _go_package(case.suite) in self._with_changed_support
        )

    @cached_property
    def _with_changed_support(self) -> set[str]:
        return {_go_package(path) for path in self.changed_support_files}

    @cached_property
    def added_beside_tests(self) -> set[Token]:
        """All that is written in the new and changed statements that tests share."""
        tokens: set[Token] = set()
        for path in self.after.edited_files:
            added = set(self.after.outline(path).rest) - set(self.before.outline(path).rest)
            tokens.update(token for statement in added for token in statement.tokens)
        return tokens

    @cached_property
    def shared_code_is_only_renamed(self) -> bool:
        """Whether only names changed in all that the base's tests share, settings and data included."""
        if self.change.changed_runners or not set(self.changed_support_files) <= set(self.after.edited_files):
            return False
        old, new = (
            {
                shape(statement.tokens)
                for path in self.changed_support_files
                for statement in version.outline(path).rest
            }
            for version in (self.before, self.after)
        )
        return old == new

    def lost_shared_values(self, path: str) -> bool:
        """Whether a table or a helper in the file no longer has a value that it had."""
        return path in self._with_lost_values

    @cached_property
    def _with_lost_values(self) -> set[str]:
        moved = self.added_beside_tests.union(*(test.tokens for test in self.added_or_changed))
        kept = (path for path in self.after.edited_files if path in self.change.tip.entries)
        return {
            path for path in kept if self.before.shared_values(path) - self.after.shared_values(path) - moved
        }

    def is_still_written(self, case: Case) -> bool:
        """Whether a test of the base is still in the tip's source, under any name and in any file."""
        test = self.before.edited_test(case)
        if test is None:
            is_untouched = case.suite in self.change.tip.entries and case.suite not in self.change.roles
            return is_untouched and self.before.test(case) is not None and not case.row
        if test.pattern:
            return False
        if any(other.key == test.key for other in self.after.outline(test.file).tests):
            return True
        body = _as_text(test.body)
        before, after = self._written
        return len(written(test.body)) > 3 and 0 < before.count(body) <= after.count(body)

    @cached_property
    def _written(self) -> list[str]:
        sides = (self.change.base, self.change.tip)
        return ["".join(_as_text(side.source(path).tokens) for path in self.change.parsed) for side in sides]


def _differing(tests: Iterable[WrittenTest], others: Iterable[WrittenTest]) -> set[WrittenTest]:
    same = {(test.file, test.key, test.tokens) for test in others}
    return {test for test in tests if (test.file, test.key, test.tokens) not in same}


def _has_side_effects(statement: Statement, known: frozenset[str]) -> bool:
    """Whether a new statement could alter what the tests that were already there do."""
    if not statement.declares or statement.declares in known:
        return True
    return (
        bool(re.search(_RUNS_IMPLICITLY, statement.declares)) or Token("name", "autouse") in statement.tokens
    )


def _go_package(path: str) -> str:
    """The test files of a Go package share all that they define."""
    return posixpath.dirname(path) + "/" if path.endswith("_test.go") else path


def _as_text(tokens: Iterable[Token]) -> str:
    return "".join(f"\0{token.text}" for token in written(tokens))
