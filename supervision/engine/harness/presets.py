"""A preset is the harness that a new change starts with."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Protocol

from supervision.engine.harness.values import Mode, RawHarness
from supervision.engine.stages import AGENT_STAGES, Autonomy

PRESET_ATTEMPTS = 3


class SavedFallbacks(Protocol):
    @property
    def fallback(self) -> Sequence[str]: ...
    @property
    def allow_provider_change(self) -> bool: ...
    @property
    def allow_cost_increase(self) -> bool: ...


class Preset(StrEnum):
    DEFAULT = "default"
    OVERNIGHT = "overnight"

    def harness(self, agent: str | None, saved: SavedFallbacks) -> RawHarness:
        return overnight_harness(agent, saved) if self is Preset.OVERNIGHT else default_harness(agent)


def default_harness(agent: str | None = None) -> RawHarness:
    """With no agent, each stage's comes from the global file."""
    agents: RawHarness = {"stepAgents": {stage.value: agent for stage in AGENT_STAGES}} if agent else {}
    return agents | {
        "autonomyLevel": Autonomy.AUTONOMOUS.value,
        "maxStageAttempts": PRESET_ATTEMPTS,
        "supervisor": {"mode": Mode.ADVISE.value},
    }


def overnight_harness(agent: str | None, saved: SavedFallbacks) -> RawHarness:
    """With no saved fallbacks, the global file's hold."""
    supervisor: RawHarness = {"mode": Mode.ACT.value}
    if saved.fallback:
        supervisor["fallback"] = {stage.value: list(saved.fallback) for stage in AGENT_STAGES}
    supervisor["allowProviderChange"] = saved.allow_provider_change
    supervisor["allowCostIncrease"] = saved.allow_cost_increase
    return default_harness(agent) | {"supervisor": supervisor}
