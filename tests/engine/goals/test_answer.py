import json

import pytest

from supervision.engine.goals.answer import BadAnswer, read_answer
from supervision.engine.goals.priority import Priority
from supervision.engine.settings import Role
from tests.support.goals import answer


def read(text, rule=Priority.MEDIUM):
    return read_answer(text, [Role("developer"), Role("Sales")], rule)


@pytest.mark.parametrize(
    "wrapping",
    [
        "@",
        "```json\n@\n```",
        'Given {"x": 1}, I say:\n```\n@\n```\nGood luck {}',
        '<think>{"corrective_task": 1}</think>@',
    ],
)
def test_the_json_is_found_in_a_fence_or_among_words(wrapping):
    assert read(wrapping.replace("@", answer(description="Use ```a``` {b}"))).description == "Use ```a``` {b}"


def test_the_priority_stays_within_a_step_of_the_rules():
    assert read(answer(priority="CRITICAL")).priority is Priority.HIGH
    assert read(answer(priority="low")).priority is Priority.LOW
    assert read(answer(priority="low"), Priority.CRITICAL).priority is Priority.HIGH


def test_a_role_is_matched_whatever_its_case():
    assert read(answer(assigned_to_role="sales")).role == "Sales"


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("Write more tests.", "no valid JSON"),
        (answer()[:-5], "no valid JSON"),
        ('{"a":' * 5000, "no valid JSON"),
        (answer() + answer(name="Another"), "one single task"),
        (json.dumps({"root_cause": "x", "corrective_task": [{}, {}]}), "one single task"),
        (json.dumps({"root_cause": "x", "corrective_task": "do it"}), "must be an object"),
        (answer(name=" "), '"name" must be text'),
        (answer(description=7), '"description" must be text'),
        (answer(priority="URGENT"), "one of: low, medium, high, critical"),
        (answer(assigned_to_role="root"), "one of: developer, Sales"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_answer_is_told_what_is_wrong(text, problem):
    with pytest.raises(BadAnswer, match=problem):
        read(text)
