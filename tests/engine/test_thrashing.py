from dataclasses import replace

import pytest

from supervision.engine.anchors import Anchor
from supervision.engine.thrashing import Tried, best_attempt, thrashing_reason


def history(*failing, trees="123456", agents="aaaaaa"):
    """Each letter is a failing test, and `!` a build error. Lines shift from one attempt to the next."""
    return [
        Tried(number=number, agent=agent, tree=tree, failures={"unit": [anchor(x, number) for x in letters]})
        for number, (letters, tree, agent) in enumerate(zip(failing, trees, agents, strict=False), start=1)
    ]


def anchor(letter, line):
    return Anchor(file="a.go", line=line, test=None if letter == "!" else letter, message="wrong")


def test_the_same_failures_three_times_running_is_thrashing():
    reason = thrashing_reason(history("z", "xy", "yx", "xy"))
    assert reason == "attempts 2, 3 and 4 ended with the same failures"


def test_a_tree_already_tried_is_thrashing_whoever_made_it():
    reason = thrashing_reason(history("x", "y", "x", trees="121", agents="aab"))
    assert reason == "attempt 3 left the same code as attempt 1, which had already failed"


@pytest.mark.parametrize(
    "attempts",
    [
        pytest.param([], id="nothing tried"),
        pytest.param(history("x", "x"), id="only twice"),
        pytest.param(history("xyz", "xy", "x"), id="fewer each time"),
        pytest.param(history("x", "x", "y", "x"), id="not running"),
        pytest.param(history("", "", ""), id="no anchors to compare"),
        pytest.param(history("x", "x", "x", "x", agents="aaab"), id="another agent's first go"),
    ],
)
def test_what_is_not_thrashing(attempts):
    assert thrashing_reason(attempts) is None


@pytest.mark.parametrize(
    ("failing", "best"),
    [
        pytest.param(["xy", "x", "xyz"], 2, id="fewest failures"),
        pytest.param(["x", "y", "xy"], 2, id="the latest of equals"),
        pytest.param(["xyz", "!"], 1, id="a build error hides tests"),
        pytest.param(["xyz", ""], 1, id="so does output with no anchor"),
    ],
)
def test_the_best_tree(failing, best):
    assert best_attempt(history(*failing)).number == best


def test_of_equals_one_that_had_the_full_gate_is_the_best():
    first, second = history("x", "x")
    assert best_attempt([first, replace(second, narrowed=True)]) == first


def test_a_tree_whose_later_gates_never_ran_is_not_the_best():
    early = Tried(number=2, agent="a", tree="2", failures={"lint": [anchor("!", 1)]}, gates_not_run=1)
    assert best_attempt([*history("xyz"), early]).number == 1
