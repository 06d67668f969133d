"""The schema says what one harness file may hold."""

import re
from collections.abc import Iterator
from typing import Any

from supervision.engine.harness.entries import (
    EDITOR_CHAT,
    agent_id,
    as_object,
    stage_entry,
    task_entry,
    without_old_forms,
)
from supervision.engine.harness.problems import Problem, Scope, Severity
from supervision.engine.harness.shapes import (
    BOOLEAN,
    NUMBER,
    TEXT,
    WHOLE_NUMBER,
    KeyPath,
    change_only,
    distinct,
    in_sequence,
    is_positive,
    list_of,
    mapping,
    not_above,
    one_of,
    record,
    satisfying,
)
from supervision.engine.harness.values import Mode, RawHarness
from supervision.engine.profiles import Profiles
from supervision.engine.stages import AGENT_STAGES, Autonomy, StageName

_UNUSED_KEYS = ("hints", "allowAgentMessages", "branches", "archive")


def validate(raw: object, scope: Scope, profiles: Profiles) -> list[Problem]:
    """Lists every error, warning and note of one file alone. `check` adds the rules across files."""
    return list(_FILE(raw, KeyPath(scope, profiles)))


def _step_agents(value: Any, path: KeyPath) -> Iterator[Problem]:
    current = without_old_forms(value) if isinstance(value, dict) else value
    yield from record(dict.fromkeys(AGENT_STAGES, stage_entry))(current, path)


def _one_position(step: dict[str, Any], path: KeyPath) -> Iterator[Problem]:
    if ("before" in step) == ("after" in step):
        yield path.problem("needs exactly one position", 'Give it either "before" or "after".')


def _editor_chat_is_assisted(raw: RawHarness, path: KeyPath) -> Iterator[Problem]:
    level = raw.get("autonomyLevel", Autonomy.ASSISTED)
    for stage, entry in without_old_forms(raw.get("stepAgents", {})).items():
        if as_object(entry)["agent"] == EDITOR_CHAT and level != Autonomy.ASSISTED:
            fix = 'Name another agent, or set autonomyLevel to "assisted".'
            yield path.at("stepAgents").at(stage).problem(f'can\'t be "{EDITOR_CHAT}" under {level}', fix)


def _unused(raw: RawHarness, path: KeyPath) -> Iterator[Problem]:
    for key in _UNUSED_KEYS:
        if key in raw:
            yield path.at(key).problem("is unused by ZQK", "It is kept for OpenSpec-UI.", Severity.NOTE)


_SUPERVISOR = record(
    {
        "mode": change_only(one_of(*Mode), Mode.ACT),
        "fallback": record(dict.fromkeys(AGENT_STAGES, in_sequence(list_of(agent_id), distinct))),
        "allowCostIncrease": change_only(BOOLEAN),
        "allowProviderChange": change_only(BOOLEAN),
        "silentAfterSeconds": WHOLE_NUMBER,
        "waitingAfterSeconds": WHOLE_NUMBER,
    }
)

# OpenSpec-UI ignores an unknown key in these two, but a misspelt ceiling would be no ceiling.
_BUDGET = record(
    {
        "maxCostUsd": NUMBER,
        "maxStageCostUsd": NUMBER,
        "maxTokens": WHOLE_NUMBER,
        "maxStageTokens": WHOLE_NUMBER,
        "maxContextShare": satisfying(
            lambda share: is_positive(share) and share <= 1, "a fraction above 0 and up to 1, such as 0.8"
        ),
        "maxCost": mapping(str.strip, "a unit's name", NUMBER),
    }
)

_TIMEOUT = record({"maxRunSeconds": WHOLE_NUMBER, "maxStageSeconds": WHOLE_NUMBER})

_STEP = record(
    {
        "step": one_of("await-change"),
        "param": satisfying(lambda name: isinstance(name, str) and name.strip(), "the name of a change"),
        "before": one_of(*StageName),
        "after": one_of(*StageName),
        "maxWaitSeconds": NUMBER,
    },
    required=["step", "param"],
)

_KEYS = record(
    {
        "stepAgents": _step_agents,
        "autonomyLevel": change_only(one_of(*Autonomy), Autonomy.AUTONOMOUS),
        "supervisor": _SUPERVISOR,
        "maxStageAttempts": WHOLE_NUMBER,
        "reviewGate": record(
            {"mode": change_only(one_of("human-required", "agent-sufficient"), "agent-sufficient")},
            required=["mode"],
            lenient=True,
        ),
        "checkpoints": record(
            {"requireConfirmationBetweenSteps": change_only(BOOLEAN, False)},
            required=["requireConfirmationBetweenSteps"],
            lenient=True,
        ),
        "budget": in_sequence(
            _BUDGET, not_above("maxStageCostUsd", "maxCostUsd"), not_above("maxStageTokens", "maxTokens")
        ),
        "timeout": in_sequence(_TIMEOUT, not_above("maxStageSeconds", "maxRunSeconds")),
        "skipStages": in_sequence(list_of(one_of(StageName.REVIEW), may_be_empty=True), distinct),
        "gitStageAllowlist": change_only(
            record({"remotes": list_of(TEXT), "branches": list_of(TEXT)}, required=["remotes", "branches"])
        ),
        "taskAgents": change_only(
            mapping(
                lambda key: re.fullmatch(r"[0-9]+(\.[0-9]+)*", key), "a task's number, as in 2.1", task_entry
            )
        ),
        "steps": change_only(list_of(in_sequence(_STEP, _one_position), may_be_empty=True)),
        "hints": record({"enabled": BOOLEAN}, required=["enabled"], lenient=True),
        "allowAgentMessages": BOOLEAN,
        "branches": record({"rebaseWhenBehind": BOOLEAN, "followMain": BOOLEAN}),
        "archive": record({"whenLanded": BOOLEAN}),
    }
)

_FILE = in_sequence(_KEYS, _editor_chat_is_assisted, _unused)
