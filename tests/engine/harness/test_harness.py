import pytest
from hypothesis import given
from hypothesis import strategies as st

from supervision.engine.harness import Harness, InvalidHarness, Scope, check, errors_in, resolve
from supervision.engine.profiles import BUILT_IN_PROFILES, AgentEntry
from supervision.engine.stages import StageName
from supervision.engine.tasklist import parse_tasks

OPUS = {"stepAgents": {"apply": {"agent": "claude-cli", "model": "opus", "effort": "high"}}}
EVERY_KEY = OPUS | {
    "autonomyLevel": "autonomous",
    "maxStageAttempts": 2,
    "supervisor": {"mode": "act", "fallback": {"apply": ["local-llm"]}, "silentAfterSeconds": 5},
    "reviewGate": {"mode": "agent-sufficient"},
    "checkpoints": {"requireConfirmationBetweenSteps": False},
    "budget": {"maxCostUsd": 2, "maxStageCostUsd": 1, "maxTokens": 9, "maxCost": {"credits": 1}},
    "timeout": {"maxRunSeconds": 9},
    "skipStages": ["review"],
    "gitStageAllowlist": {"remotes": ["origin"], "branches": ["zqk/*", "a?"]},
    "taskAgents": {"1.1": {"agent": "copilot-cli", "budget": {"maxAiCredits": 30}}},
    "steps": [{"step": "await-change", "param": "other", "before": "apply"}],
}


def merged(below, above):
    return resolve(below, above, BUILT_IN_PROFILES)


def with_each_value_replaced(value, other):
    yield other
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    for key in keys:
        for inner in with_each_value_replaced(value[key], other):
            copy = value.copy()
            copy[key] = inner
            yield copy


def test_only_the_same_agent_inherits_options():
    same = merged(OPUS, {"stepAgents": {"apply": {"agent": "claude-cli", "effort": "low"}}})
    other = merged(OPUS, {"stepAgents": {"apply": "copilot-cli"}})
    assert same.agents["apply"] == AgentEntry("claude-cli", "opus", "low")
    assert other.agents["apply"] == AgentEntry("copilot-cli")
    assert same.entry_for(StageName.APPLY, "claude-cli-acp") == AgentEntry("claude-cli-acp")


def test_supervisor_merges_one_level_deep():
    below = {
        "supervisor": {"mode": "off", "fallback": {"verify": ["codex-cli"]}},
    }
    above = {"supervisor": {"fallback": {"apply": ["local-llm"]}}}
    harness = merged(below, above)
    assert (harness.policy.mode, harness.policy.fallbacks["verify"]) == ("off", ())


def test_a_change_keeps_the_global_limits_that_it_does_not_name():
    below = {
        "budget": {"maxCostUsd": 5, "maxTokens": 1, "maxCost": {"credits": 7, "EUR": 1}},
        "timeout": {"maxRunSeconds": 60},
    }
    above = {"budget": {"maxTokens": 9, "maxCost": {"EUR": 2}}, "timeout": {"maxStageSeconds": 90}}
    assert merged(below, above).raw == {
        "budget": {"maxCostUsd": 5, "maxTokens": 9, "maxCost": {"credits": 7, "EUR": 2}},
        "timeout": {"maxRunSeconds": 60, "maxStageSeconds": 90},
    }


def test_act_may_take_its_attempts_from_the_global_file():
    act = {"autonomyLevel": "autonomous", "supervisor": {"mode": "act"}}
    assert merged({"maxStageAttempts": 2}, act).max_attempts == 2
    with pytest.raises(InvalidHarness, match="Set maxStageAttempts to 2"):
        merged({}, act)


@pytest.mark.parametrize(
    ("raw", "pauses"),
    [
        ({}, True),
        ({"autonomyLevel": "semi-autonomous"}, True),
        ({"autonomyLevel": "semi-autonomous", "checkpoints": EVERY_KEY["checkpoints"]}, False),
        ({"autonomyLevel": "autonomous"}, False),
    ],
)
def test_checkpoints_follow_the_autonomy_level(raw, pauses):
    assert merged({}, raw).checkpoints is pauses


def test_git_runs_only_past_an_open_review_gate_and_within_the_allowlist():
    harness = merged({}, EVERY_KEY)
    assert merged({}, {}).stages_from(StageName.APPLY) == ("apply", "verify", "archive")
    assert harness.stages_from(StageName.PROPOSE) == ("propose", "apply", "verify", "archive", "git")
    assert [harness.allowlist.allows("origin", name) for name in ("zqk/a", "main", "ab")] == [
        True,
        False,
        False,
    ]


def test_task_agents_beat_a_marker():
    tasks = parse_tasks("- [ ] 1.1 **Delegated to codex-cli** a\n- [ ] 1.2 **Delegated to codex-cli** b")
    assert [merged({}, EVERY_KEY).delegate_for(task).agent for task in tasks] == ["copilot-cli", "codex-cli"]


def test_null_is_refused_everywhere():
    for raw in with_each_value_replaced(EVERY_KEY, None):
        assert errors_in(check(raw, Scope.CHANGE, BUILT_IN_PROFILES)), raw


scalars = st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "act", "vscode-chat", 10**400])
keys = st.sampled_from(["agent", "dispatch", "mode", "apply", ""])


@given(scalars | st.lists(scalars | st.just({}), max_size=2) | st.dictionaries(keys, scalars | st.just([])))
@pytest.mark.slow
def test_any_value_anywhere_loads_or_is_refused_with_a_fix(other):
    for raw in with_each_value_replaced(EVERY_KEY, other):
        errors = errors_in(check(raw, Scope.CHANGE, BUILT_IN_PROFILES))
        assert all(error.fix for error in errors) if errors else Harness.from_merged(raw).max_attempts >= 1
