"""Which failures count against an approach: those that it caused, and those that it was meant to fix."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from supervision.engine.anchors import Anchor
from supervision.engine.delta import Delta
from supervision.engine.edits import Edit, edits_in, exercised_by, is_test_file
from supervision.engine.outcomes import bare_name
from supervision.engine.patches import FilePatch


@dataclass(frozen=True)
class Approach:
    files: Sequence[FilePatch]  # These are what the attempt edited.
    plan: str = ""
    is_named: Callable[[Anchor], bool] | None = None  # It is set where the plan names its tests.
    has_fixed_some: bool = False  # The run has fixed a failure of the base.

    def blamed_for(self, delta: Delta, on_base: Sequence[Anchor]) -> Delta:
        """Returns `delta` without the failures that say nothing against the approach."""
        old = {anchor.identity: anchor for anchor in on_base}

        def counts(anchor: Anchor) -> bool:
            if self._edits_only_tests:
                # A new test is meant to fail until the code follows, and fixes no old failure.
                is_in_its_tests = any(file.path in (anchor.file, anchor.suite) for file in self.files)
                return anchor.identity not in old and anchor in delta.new and not is_in_its_tests
            if anchor.identity not in old or anchor in delta.new:
                return True
            return self._was_meant_to_fix(anchor, old[anchor.identity])

        return replace(
            delta,
            new=tuple(filter(counts, delta.new)),
            still_failing=tuple(filter(counts, delta.still_failing)),
        )

    @cached_property
    def _edits(self) -> list[Edit]:
        return edits_in(self.files)

    @cached_property
    def _edits_only_tests(self) -> bool:
        return bool(self.files) and all(is_test_file(file.path) for file in self.files)

    def _was_meant_to_fix(self, anchor: Anchor, on_base: Anchor) -> bool:
        if self.is_named:
            return self.is_named(anchor)
        if self.has_fixed_some:
            return False
        if anchor.test and bare_name(anchor.test) in re.findall(r"\w+", self.plan):
            return True
        if replace(anchor, test=None).identity != replace(on_base, test=None).identity:
            return True  # It fails in another way now, so the edit reached it.
        if any(is_test_file(file.path) for file in self.files):
            return False  # The attempt brought its own test of what it was after.
        if not anchor.file and not anchor.test:
            return True
        is_edited = any(
            edit.path == anchor.file and anchor.function in ("", edit.function) for edit in self._edits
        )
        return is_edited or bool(exercised_by(anchor, self._edits))
