"""Did the same tests still run? Each of the base's test functions is looked for among the tip's."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from supervision.engine.outcomes import Case, Outcome, TestRecord
from supervision.proof.edited_tests import TestEdits
from supervision.proof.outline import WrittenTest
from supervision.proof.syntax import ASSERTION, Token, literals, shape

_SHARED_WORDS = 0.75  # of its names, how many a test must have in what replaces it


class Counterparts:
    def __init__(self, edits: TestEdits, before: TestRecord, after: TestRecord) -> None:
        self._edits = edits
        self._before = before
        self._after = after

    def of(self, case: Case) -> list[Case]:
        """The rows that the tip has for the case's function, wherever it moved and whatever it is called."""
        return self._after.by_function.get(self._renames.get(case.function, case.function), [])

    def is_skipped(self, case: Case) -> bool:
        """Whether it ran on the base, and the tip skips it."""
        if same := self._after.by_id.get(case.id):
            return same.outcome == Outcome.SKIPPED
        return _skips(self.of(case)) > _skips(self._before.by_function.get(case.function, []))

    def is_gone(self, case: Case) -> bool:
        """A row is gone only where its function has fewer, since a new row renumbers the others."""
        if case.id in self._after.by_id:
            return False
        rows = self.of(case)
        is_merged = case.function in self._merged
        return not rows or (
            not is_merged and len(rows) < len(self._before.by_function.get(case.function, []))
        )

    @cached_property
    def _gone(self) -> list[Case]:
        functions = self._before.by_function
        return [rows[0] for function, rows in functions.items() if function not in self._after.by_function]

    @cached_property
    def added(self) -> list[Case]:
        functions = self._after.by_function
        return [rows[0] for function, rows in functions.items() if function not in self._before.by_function]

    @cached_property
    def _renames(self) -> dict[str, str]:
        return self._one_for_one | self._merged

    @cached_property
    def _one_for_one(self) -> dict[str, str]:
        renames: dict[str, str] = {}
        taken: set[str] = set()
        for match_key in (self._name_and_body, self._name, self._body, self._file):
            free: dict[object, list[str]] = {}
            for case in self.added:
                if case.function not in taken:
                    key = match_key(case, self._edits.after.edited_test(case))
                    free.setdefault(key, []).append(case.function)
            for case in self._gone:
                key = match_key(case, self._edits.before.edited_test(case))
                if case.function not in renames and key is not None and free.get(key):
                    renames[case.function] = free[key].pop(0)
                    taken.add(renames[case.function])
        return renames

    def _name_and_body(self, case: Case, test: WrittenTest | None) -> object:
        return case.short_name, test.body if test else None

    def _name(self, case: Case, _: WrittenTest | None) -> object:
        return case.short_name

    def _body(self, _: Case, test: WrittenTest | None) -> object:
        return shape(test.body) if test and not test.pattern else None

    def _file(self, case: Case, test: WrittenTest | None) -> object:
        """Where titles are made as the tests run, or the source can't be read, only their number tells."""
        return case.suite if test is None or test.pattern else None

    @cached_property
    def _merged(self) -> dict[str, str]:
        """Tests whose values and calls all turn up in new or changed ones: made into rows, or split up."""
        edits = self._edits
        candidates = {
            function: test
            for function, rows in self._after.by_function.items()
            if (test := edits.after.edited_test(rows[0])) and test in edits.added_or_changed
        }
        merged = {}
        for case in self._gone:
            old = edits.before.edited_test(case)
            if old is None or case.function in self._one_for_one:
                continue
            whole = [function for function, test in candidates.items() if self._holds(old, [test])]
            if found := whole or self._parts_of(old, candidates):
                merged[case.function] = found[0]
        return merged

    def _parts_of(self, old: WrittenTest, candidates: Mapping[str, WrittenTest]) -> list[str]:
        """Returns the new tests that it was split into, first the one that has most of its values."""
        values = literals(old.body)
        shared = {
            case.function: len(values & literals(candidates[case.function].tokens))
            for case in self.added
            if case.function in candidates and not _skips(self._after.by_function[case.function])
        }
        parts = sorted(filter(shared.get, shared), key=lambda function: -shared[function])
        return parts if parts and self._holds(old, [candidates[function] for function in parts]) else []

    def _holds(self, old: WrittenTest, tests: Sequence[WrittenTest]) -> bool:
        values, names = literals(old.body), _distinctive_names(old.body)
        tokens = self._edits.added_beside_tests.union(*(test.tokens for test in tests))
        return (
            bool(values or names) and values <= tokens and len(names & tokens) >= _SHARED_WORDS * len(names)
        )


def _skips(rows: Sequence[Case]) -> int:
    return sum(row.outcome == Outcome.SKIPPED for row in rows)


def _distinctive_names(tokens: Sequence[Token]) -> set[Token]:
    names = {token for token in tokens if token.kind == "name" and token.text not in ("self", "this", "t")}
    return {name for name in names if not ASSERTION.search(name.text)}
