from dataclasses import replace

import pytest

from supervision.engine.anchors import Anchor
from supervision.engine.anchors.findings import find
from supervision.engine.delta import Delta, compare


def failing(test):
    return Anchor("a.py", 1, test=test, message="no")


def test_failures_are_fixed_still_failing_or_new():
    moved = replace(failing("b"), line=9, message="otherwise")
    delta = compare([failing("a"), failing("b")], [moved, failing("c")])
    assert delta == Delta(fixed=(failing("a"),), still_failing=(moved,), new=(failing("c"),))


@pytest.mark.parametrize(
    "message", ["<Cart at 0x7f{}>", "timed out after 1.{}s", "first defined on line {}", "no /tmp/run-{}/a"]
)
def test_a_failure_keeps_its_identity_when_numbers_shift(message):
    before, after = (Anchor("a.py", number, message=message.format(number)) for number in (12, 34))
    assert compare([before], [after]) == Delta(still_failing=(after,))


def test_a_second_copy_of_a_known_error_is_new():
    once, twice = (
        find([f"a.c:{line}:1: error: no\n" for line in lines], command="make", exit_code=1).anchors
        for lines in ([3], [4, 9])
    )
    assert [anchor.line for anchor in compare(once, twice).new] == [9]


def test_namesakes_in_two_suites_are_two_failures():
    assert compare([replace(failing("a"), suite="one")], [replace(failing("a"), suite="two")]).new
