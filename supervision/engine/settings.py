"""The values of a project's settings, as zqk.toml gives them. Durations are in seconds."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Self

from supervision.engine.records import from_plain, to_plain

KNOWN_FAILURES = ("block", "allow")
DIRECTIONS = ("at-least", "at-most")


@dataclass(frozen=True)
class Gate:
    name: str
    command: str
    timeout: float = 600.0
    known_failures: str = "block"


@dataclass(frozen=True)
class Exemplar:
    category: str
    keywords: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()


@dataclass(frozen=True)
class Goal:
    name: str
    target: float
    description: str = ""
    command: str | None = None  # without one, values arrive through the API
    direction: str = "at-least"
    start: datetime | None = None
    deadline: datetime | None = None
    cooldown: float = 1800.0
    every: float = 300.0
    timeout: float = 600.0
    auto_start: bool = False
    role: str | None = None


@dataclass(frozen=True)
class Role:
    """Who takes a corrective task: exactly one of `agent` and `person` is set."""

    name: str
    agent: str | None = None
    person: str | None = None
    description: str = ""
    fallback: tuple[str, ...] = ()
    allow_cost_increase: bool = False
    allow_provider_change: bool = False
    attempts: int = 3


@dataclass(frozen=True)
class Analysis:
    """The model that studies a goal's gap: a registered agent, or an OpenAI-compatible endpoint."""

    agent: str | None = None
    base_url: str | None = None
    model: str | None = None
    api_key_env: str | None = None


@dataclass(frozen=True)
class Watchdog:
    idle: float | None = None


@dataclass(frozen=True)
class Budget:
    daily_usd: float | None = None
    daily_tokens: int | None = None


@dataclass(frozen=True)
class ProjectSettings:
    setup: str | None = None
    teardown: str | None = None
    copy: tuple[str, ...] = ()
    protected: tuple[str, ...] = ()
    wait_for_network: float | None = None
    main_branch: str | None = None
    max_concurrent_runs: int | None = None
    gates: tuple[Gate, ...] = ()
    gates_detected: bool = False  # the gates are not from the file
    watchdog: Watchdog = field(default_factory=Watchdog)
    budget: Budget = field(default_factory=Budget)
    exemplars: tuple[Exemplar, ...] = ()
    goals: tuple[Goal, ...] = ()
    roles: tuple[Role, ...] = ()
    analysis: Analysis | None = None

    def role(self, name: str | None) -> Role | None:
        return next((role for role in self.roles if role.name == name), None)

    def to_json(self) -> dict[str, Any]:
        return to_plain(self)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        """Opens what any release stored: an absent key takes its default and an unknown one is dropped."""
        return from_plain(cls, stored)
