"""What can come of an attempt."""

from dataclasses import dataclass, field
from typing import Any

from supervision.engine.decision import Failure
from supervision.engine.diagnosis import Diagnosis
from supervision.engine.hypotheses import Hypothesis
from supervision.engine.profiles import AgentEntry
from supervision.models import Attempt


@dataclass(frozen=True)
class Passed:
    """And with it the stage."""

    verified: bool | None = None  # whether gates passed it; None for a stage that has none to pass


@dataclass(frozen=True)
class HandedOn:
    """It did its part, and the stage has another: a plan's revision, or an agent's delegated tasks."""

    entry: AgentEntry
    fields: dict[str, Any]


@dataclass(frozen=True)
class ChangedNothing:
    """Whether that is right is for a person to say."""


@dataclass(frozen=True)
class Failed:
    failure: Failure  # its stage is apply where verify sends the work back
    evidence: str = ""
    diagnosis: Diagnosis | None = None  # where the agent's program failed
    hypothesis: Hypothesis | None = None
    open_tasks: list[str] = field(default_factory=list)
    best: Attempt | None = None  # with thrashing, the attempt whose tree to go back to


Verdict = Passed | HandedOn | ChangedNothing | Failed
