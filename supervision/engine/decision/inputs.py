"""A decision depends on these values and nothing else."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime

from supervision.engine.causes import Cause
from supervision.engine.harness import Harness
from supervision.engine.profiles import Profiles
from supervision.engine.stages import StageName


@dataclass(frozen=True)
class Failure:
    stage: StageName
    agent: str
    cause: Cause
    retry_after_seconds: float | None = None
    resets_at: datetime | None = None
    # The agent ran but its work fell short: a task left open, a harness timeout, a context-share cut.
    # `gate-failed` is always that.
    of_work: bool = False
    what_happened: str = ""  # words after the agent's id, in place of the cause's: "left 2 tasks open"
    thrashing: str = ""  # why more of the same won't help: "the same failures three times running"
    skipping: bool = False  # the agent is known to be down and was not started


@dataclass(frozen=True)
class History:
    """The history is what has happened to the stage so far, in this run."""

    attempts_spent: int = 1  # counting the one that has just failed, if it was started
    tried: tuple[str, ...] = ()  # the failing agent counts as tried whether or not it is here
    extra_attempts: int = 0  # granted by a person
    earlier: tuple[tuple[str, Cause], ...] = ()  # the failures before this one
    interruptions: int = 0  # before this one
    network_failing_seconds: float = 0
    failed_gates: int = 0  # by the failing agent, before this failure


@dataclass(frozen=True)
class Outage:
    """An outage is what another run has learnt of an agent."""

    cause: Cause
    back_at: datetime | None = None


@dataclass(frozen=True)
class Situation:
    harness: Harness
    profiles: Profiles
    now: datetime
    history: History = History()
    down: Mapping[str, Outage] = field(default_factory=dict)
    missing: Collection[str] = ()  # the agents that could not start on this machine
    wait_for_network: float | None = None  # seconds
    escalate_after: int | None = None  # failed gates
    spent_ceiling: str = ""  # a budget or time limit that has been reached, in words
    jitter: float = 0.5  # from 0 to 1

    @property
    def attempts_allowed(self) -> int:
        return self.harness.max_attempts + self.history.extra_attempts

    @property
    def has_attempt_left(self) -> bool:
        return self.history.attempts_spent < self.attempts_allowed
