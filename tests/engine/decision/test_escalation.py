import pytest

from supervision.engine.causes import Cause
from supervision.engine.decision import Failure, preview
from supervision.engine.harness import resolve
from supervision.engine.profiles import BUILT_IN_PROFILES
from supervision.engine.stages import StageName

CASES = {  # name: (mode, allowCostIncrease, the attempt that fails, action, words of the reason)
    "too early": ("act", True, 1, "repeat", "it will be told what went wrong"),
    "it moves": ("act", True, 2, "move", "failed the gates 2 times, and escalate_after is 2"),
    "the cost policy holds": ("act", False, 2, "repeat", "fallback codex-cli: it may cost"),
    "only under act": ("advise", True, 2, "repeat", "it will be told what went wrong"),
    "it needs an attempt": ("act", True, 3, "none", "all 3 attempts are used up"),
}


@pytest.mark.parametrize("name", CASES)
def test_escalation(name):
    mode, may_cost_more, attempt, action, words = CASES[name]
    supervisor = {"mode": mode, "allowProviderChange": True, "allowCostIncrease": may_cost_more}
    supervisor["fallback"] = {"apply": ["codex-cli"]}
    raw = {"autonomyLevel": "autonomous", "maxStageAttempts": 3, "supervisor": supervisor}
    failure = Failure(StageName.APPLY, "claude-cli", Cause.GATE_FAILED)

    ruling = preview(
        failure, resolve({}, raw, BUILT_IN_PROFILES), BUILT_IN_PROFILES, attempt=attempt, escalate_after=2
    )

    assert ruling.action == action and words in ruling.reason
