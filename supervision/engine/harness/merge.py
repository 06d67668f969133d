"""A change's harness is merged over the global one."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any

from supervision.engine.harness.entries import as_object, without_old_forms
from supervision.engine.harness.problems import InvalidHarness, Problem, Scope, errors_in
from supervision.engine.harness.schema import validate
from supervision.engine.harness.values import MIN_ATTEMPTS_TO_ACT, Harness, Mode, RawHarness
from supervision.engine.profiles import Profiles
from supervision.engine.stages import Autonomy

_MERGED_ONE_LEVEL_DEEP = ("supervisor", "branches", "archive", "budget", "timeout")


def resolve(global_raw: Any, change_raw: Any, profiles: Profiles) -> Harness:
    """Returns the harness in force, or raises `InvalidHarness`. An absent file is `{}`."""
    if errors := errors_in(validate(global_raw, Scope.GLOBAL, profiles)):
        raise InvalidHarness(errors, Scope.GLOBAL)
    if errors := errors_in(check(change_raw, Scope.CHANGE, profiles, global_raw)):
        raise InvalidHarness(errors, Scope.CHANGE)
    return Harness.from_merged(merge(global_raw, change_raw))


def check(raw: Any, scope: Scope, profiles: Profiles, global_raw: RawHarness | None = None) -> list[Problem]:
    """Lists a file's own problems and, for a change's, those that show once it is merged."""
    problems = validate(raw, scope, profiles)
    if scope is Scope.CHANGE and not errors_in(problems):
        problems += _conflicts(Harness.from_merged(merge(global_raw or {}, raw)))
    return problems


def merge(global_raw: RawHarness, change_raw: RawHarness) -> RawHarness:
    """Merges two valid files into one."""
    merged = global_raw | change_raw
    for key in _MERGED_ONE_LEVEL_DEEP:
        if key in merged:
            merged[key] = global_raw.get(key, {}) | change_raw.get(key, {})
    if "maxCost" in merged.get("budget", {}):  # Each unit is a limit of its own.
        below, above = (raw.get("budget", {}).get("maxCost", {}) for raw in (global_raw, change_raw))
        merged["budget"]["maxCost"] = below | above
    if "stepAgents" in merged:
        below, above = (without_old_forms(raw.get("stepAgents", {})) for raw in (global_raw, change_raw))
        merged["stepAgents"] = below | {stage: _inherit(below.get(stage), above[stage]) for stage in above}
    return deepcopy(merged)


def _inherit(global_entry: Any, change_entry: Any) -> Any:
    """One agent's model or effort means nothing to another, so only the same agent inherits options."""
    if isinstance(global_entry, dict) and global_entry["agent"] == as_object(change_entry)["agent"]:
        return global_entry | as_object(change_entry)
    return change_entry


def _conflicts(harness: Harness) -> Iterator[Problem]:
    if harness.policy.mode is Mode.ACT and harness.autonomy is not Autonomy.AUTONOMOUS:
        yield Problem(
            "supervisor.mode",
            'is "act", which needs autonomyLevel "autonomous" in the same file',
            'Set autonomyLevel to "autonomous", or use "advise".',
        )
    if harness.policy.mode is Mode.ACT and harness.max_attempts < MIN_ATTEMPTS_TO_ACT:
        yield Problem(
            "maxStageAttempts",
            'is 1, so supervisor.mode "act" could never retry or switch to a fallback',
            f"Set maxStageAttempts to {MIN_ATTEMPTS_TO_ACT} or more.",
        )
    for index, step in enumerate(harness.steps):
        if step.stage in harness.skipped_stages:
            yield Problem(
                f"steps[{index}].{step.position}",
                f'is "{step.stage}", a stage that skipStages leaves out',
                "Tie the step to another stage, or stop skipping this one.",
            )
