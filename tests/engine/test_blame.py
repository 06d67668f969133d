from dataclasses import replace

import pytest

from supervision.engine.anchors import Anchor
from supervision.engine.blame import Approach
from supervision.engine.delta import Delta
from supervision.engine.edits import edited_files
from tests.support.diffs import patch_between

CART = "def total(prices):\n    return {}\n"
SOURCE = {"cart.py": CART.format(2)}
TEST = {"test_more.py": "def test_more():\n    assert total([]) == 0\n"}
OF_TOTAL = Anchor("test_cart.py", 2, test="test_sum", message="assert 0", source="> 2 | assert total([])")
OF_TAX = Anchor("test_cart.py", 5, test="test_tax", message="assert 0", source="> 5 | assert tax(1)")

CASES = {  # name: (the edit, the failure on the base, the failure now, what else is known, whether it counts)
    "its test of the changed function": (SOURCE, OF_TOTAL, OF_TOTAL, {}, True),
    "another bug's test": (SOURCE, OF_TAX, OF_TAX, {}, False),
    "one that fails in another way now": (SOURCE, OF_TAX, replace(OF_TAX, message="assert 1"), {}, True),
    "one that the plan speaks of": (SOURCE, OF_TAX, OF_TAX, {"plan": "Make test_tax pass."}, True),
    "one beside a test that it fixed": (SOURCE, OF_TOTAL, OF_TOTAL, {"has_fixed_some": True}, False),
    "one beside its own new test": (SOURCE | TEST, OF_TOTAL, OF_TOTAL, {}, False),
    "one that is not the named test": (SOURCE, OF_TOTAL, OF_TOTAL, {"is_named": lambda _: False}, False),
    "one that the run broke earlier": (SOURCE, None, OF_TAX, {}, True),
    "any, where only a test was added": (TEST, OF_TOTAL, OF_TOTAL, {}, False),
}


@pytest.mark.parametrize("name", CASES)
def test_a_failure_counts_only_against_an_approach_that_was_meant_to_fix_it(name):
    edit, on_base, now, known, counts = CASES[name]
    before = {"cart.py": CART.format(1)}
    approach = Approach(edited_files(patch_between(before, before | edit)), **known)

    blamed = approach.blamed_for(Delta(still_failing=(now,)), [on_base] if on_base else [])

    assert bool(blamed.still_failing) == counts
