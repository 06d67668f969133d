"""These types hold the harness in force for a change, with every default filled in."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from fnmatch import fnmatchcase
from typing import Any, Literal

from supervision.engine.harness.entries import read_entry
from supervision.engine.profiles import AgentEntry
from supervision.engine.stages import AGENT_STAGES, Autonomy, StageName
from supervision.engine.tasklist import Task

DEFAULT_AGENT = "claude-cli"
MIN_ATTEMPTS_TO_ACT = 2

RawHarness = dict[str, Any]


class Mode(StrEnum):
    OFF = "off"
    ADVISE = "advise"
    ACT = "act"


@dataclass(frozen=True)
class Policy:
    """The policy says what the supervisor may do."""

    mode: Mode
    fallbacks: Mapping[StageName, tuple[str, ...]]  # every agent stage is a key
    allow_cost_increase: bool
    allow_provider_change: bool
    silent_after_seconds: int
    waiting_after_seconds: int


@dataclass(frozen=True)
class HarnessBudget:
    max_cost_usd: float | None
    max_stage_cost_usd: float | None
    max_tokens: int | None
    max_stage_tokens: int | None
    max_context_share: float | None
    max_cost: Mapping[str, float]  # by unit


@dataclass(frozen=True)
class Timeouts:
    max_run_seconds: int | None
    max_stage_seconds: int | None


@dataclass(frozen=True)
class Allowlist:
    """The allowlist says where the git stage may push. An empty one allows nothing."""

    remotes: tuple[str, ...]
    branches: tuple[str, ...]

    def allows(self, remote: str, branch: str) -> bool:
        return _matches(remote, self.remotes) and _matches(branch, self.branches)


@dataclass(frozen=True)
class AwaitStep:
    """This step waits for another change, on one side of a stage."""

    change: str
    position: Literal["before", "after"]
    stage: StageName
    max_wait_seconds: float | None


@dataclass(frozen=True)
class Harness:
    agents: Mapping[StageName, AgentEntry]  # every agent stage is a key
    autonomy: Autonomy
    checkpoints: bool  # whether a person lets the run on between stages
    agent_sufficient: bool  # the review gate: whether the git stage runs with no person's review
    max_attempts: int
    policy: Policy
    budget: HarnessBudget
    timeouts: Timeouts
    skipped_stages: frozenset[StageName]
    allowlist: Allowlist
    task_agents: Mapping[str, AgentEntry]
    steps: tuple[AwaitStep, ...]
    raw: RawHarness = field(compare=False, repr=False)

    @classmethod
    def from_merged(cls, raw: RawHarness) -> "Harness":
        """Doesn't validate: a run's stored harness must still open after its agent leaves agents.toml."""
        autonomy = Autonomy(raw.get("autonomyLevel", Autonomy.ASSISTED))
        confirms = raw.get("checkpoints", {}).get("requireConfirmationBetweenSteps", True)
        entries = raw.get("stepAgents", {})
        timeout = raw.get("timeout", {})
        allowed = raw.get("gitStageAllowlist", {})
        return cls(
            agents={stage: read_entry(entries.get(stage, DEFAULT_AGENT)) for stage in AGENT_STAGES},
            autonomy=autonomy,
            checkpoints=autonomy is Autonomy.ASSISTED or (autonomy is Autonomy.SEMI_AUTONOMOUS and confirms),
            agent_sufficient=raw.get("reviewGate", {}).get("mode") == "agent-sufficient",
            max_attempts=int(raw.get("maxStageAttempts", 1)),
            policy=_read_policy(raw.get("supervisor", {})),
            budget=_read_budget(raw.get("budget", {})),
            timeouts=Timeouts(
                _optional_int(timeout, "maxRunSeconds"), _optional_int(timeout, "maxStageSeconds")
            ),
            skipped_stages=frozenset(map(StageName, raw.get("skipStages", ()))),
            allowlist=Allowlist(tuple(allowed.get("remotes", ())), tuple(allowed.get("branches", ()))),
            task_agents={number: read_entry(entry) for number, entry in raw.get("taskAgents", {}).items()},
            steps=tuple(map(_read_step, raw.get("steps", ()))),
            raw=raw,
        )

    def stages_from(self, first: StageName) -> tuple[StageName, ...]:
        """Lists the stages of a run that starts at this one."""
        left_out = self.skipped_stages if self.agent_sufficient else self.skipped_stages | {StageName.GIT}
        order = list(StageName)
        return tuple(stage for stage in order[order.index(first) :] if stage not in left_out)

    def entry_for(self, stage: StageName, agent: str) -> AgentEntry:
        """A stage that has moved runs its new agent with none of the old entry's options."""
        own = self.agents[stage]
        return own if own.agent == agent else AgentEntry(agent)

    def delegate_for(self, task: Task) -> AgentEntry | None:
        """Returns the agent that a task is handed to. taskAgents beats a marker in tasks.md."""
        if task.human_only:
            return None
        if task.number in self.task_agents:
            return self.task_agents[task.number]
        return AgentEntry(task.delegated_to) if task.delegated_to else None


def _read_policy(raw: RawHarness) -> Policy:
    return Policy(
        mode=Mode(raw.get("mode", Mode.ADVISE)),
        fallbacks={stage: tuple(raw.get("fallback", {}).get(stage, ())) for stage in AGENT_STAGES},
        allow_cost_increase=raw.get("allowCostIncrease", False),
        allow_provider_change=raw.get("allowProviderChange", False),
        silent_after_seconds=int(raw.get("silentAfterSeconds", 600)),
        waiting_after_seconds=int(raw.get("waitingAfterSeconds", 60)),
    )


def _read_budget(raw: RawHarness) -> HarnessBudget:
    return HarnessBudget(
        max_cost_usd=raw.get("maxCostUsd"),
        max_stage_cost_usd=raw.get("maxStageCostUsd"),
        max_tokens=_optional_int(raw, "maxTokens"),
        max_stage_tokens=_optional_int(raw, "maxStageTokens"),
        max_context_share=raw.get("maxContextShare"),
        max_cost=raw.get("maxCost", {}),
    )


def _read_step(raw: RawHarness) -> AwaitStep:
    position: Literal["before", "after"] = "before" if "before" in raw else "after"
    return AwaitStep(raw["param"], position, StageName(raw[position]), raw.get("maxWaitSeconds"))


def _optional_int(raw: RawHarness, key: str) -> int | None:
    return int(raw[key]) if key in raw else None


def _matches(name: str, patterns: tuple[str, ...]) -> bool:
    """Only `*` is a wildcard, so fnmatch's other two are escaped."""
    return any(fnmatchcase(name, re.sub(r"[?\[]", r"[\g<0>]", pattern)) for pattern in patterns)
