from datetime import UTC, datetime, timedelta

import pytest

from supervision.engine.goals.verdict import GoalState, evaluate_goal
from supervision.engine.settings import Goal

RAISED = datetime(2026, 1, 1, 10, 2, tzinfo=UTC)
CASES = {  # minutes later, the state, the action, its words
    "short": (0, {}, "created", "81 against a target of at least 90"),
    "met beats all": (0, {"value": 90, "open_since": RAISED, "is_escalated": True}, "met", "Met"),
    "open": (5, {"open_since": RAISED, "cooling_since": RAISED}, "open-task", "task open since 10:02."),
    "open for days": (3000, {"open_since": RAISED}, "open-task", "10:02 on 2026-01-01"),
    "cooling": (29, {"cooling_since": RAISED}, "cooldown", "cooling down until 10:32."),
    "cooled": (30, {"cooling_since": RAISED}, "created", ""),
    "no value since": (60, {"awaits_value": True}, "cooldown", "waiting for a fresh measurement"),
    "two in vain": (0, {"earlier_values": [70, 81, 81]}, "created", ""),
    "three in vain": (0, {"earlier_values": [81, 81, 81]}, "escalated", "3 tasks in a row"),
    "worse is in vain": (0, {"earlier_values": [84, 83, 82]}, "escalated", ""),
    "the last one moved it": (0, {"earlier_values": [80, 80, 80]}, "created", ""),
    "it waits for the person": (0, {"is_escalated": True}, "escalated", ""),
}


@pytest.mark.parametrize("name", CASES)
def test_the_validators_rule(name):
    minutes, state, action, words = CASES[name]
    verdict = evaluate_goal(
        Goal("g", 90), GoalState(**{"value": 81} | state), RAISED + timedelta(minutes=minutes)
    )
    assert verdict.action == action
    assert words in verdict.reason
