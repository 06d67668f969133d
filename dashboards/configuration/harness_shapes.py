"""A harness file has short forms, such as a bare id for an agent. A form works on the long ones."""

from copy import deepcopy
from typing import Any

from supervision.engine.harness import RawHarness
from supervision.engine.harness.entries import as_object, without_old_forms


def long_form(raw: RawHarness) -> RawHarness:
    long = deepcopy(raw)
    if "stepAgents" in long:
        long["stepAgents"] |= without_old_forms(long["stepAgents"])
    for key in ("stepAgents", "taskAgents"):
        if key in long:
            long[key] = {name: as_object(entry) for name, entry in long[key].items()}
    if costs := long.get("budget", {}).get("maxCost"):
        long["budget"]["maxCost"] = {unit: {"amount": amount} for unit, amount in costs.items()}
    return long


def as_written(long: RawHarness, original: RawHarness) -> RawHarness:
    """The file to save: what is unchanged as `original` had it, and the rest in its shortest form."""
    was = long_form(original)
    raw = {}
    for key, value in long.items():
        if key in was and value == was[key]:
            raw[key] = original[key]
        elif (short := _without_empty(_shortened(key, value, was.get(key), original.get(key)))) != {}:
            raw[key] = short
    return raw


def _shortened(key: str, value: Any, was: Any, written: Any) -> Any:
    if key == "taskAgents":  # a task with only its number is to be refused, not dropped
        value = {number: {"agent": ""} | entry for number, entry in value.items()}
    if key in ("stepAgents", "taskAgents"):
        return {
            name: written[name] if entry == (was or {}).get(name) else _bare(_without_empty(entry))
            for name, entry in value.items()
        }
    if key == "steps":
        return [{"step": "await-change"} | step for step in value]
    if key == "budget" and value.get("maxCost"):
        return value | {"maxCost": {unit: each.get("amount", "") for unit, each in value["maxCost"].items()}}
    return value


def _bare(entry: dict[str, Any]) -> Any:
    return entry["agent"] if list(entry) == ["agent"] else entry


def _without_empty(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    pruned = {key: _without_empty(inner) for key, inner in value.items()}
    return {key: inner for key, inner in pruned.items() if inner != {}}
