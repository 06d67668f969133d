"""What can come of an attempt."""

from dataclasses import dataclass, field
from typing import Any

from supervision.engine.causes import Cause
from supervision.engine.decision import Failure
from supervision.engine.diagnosis import Diagnosis
from supervision.engine.hypotheses import Hypothesis
from supervision.engine.stages import StageName
from supervision.models import Attempt, Run
from supervision.runs.stages import NextAttempt


@dataclass(frozen=True)
class Passed:
    """The attempt passed, so its stage is done."""


@dataclass(frozen=True)
class Continued:
    """The attempt did its part, and the stage has another: a plan's revision, or delegated tasks."""

    next_attempt: NextAttempt


@dataclass(frozen=True)
class NeedsPerson:
    """Only a person can say whether the attempt's result is right."""

    need: Run.Need
    reason: str
    large_files: tuple[str, ...] = ()


@dataclass(frozen=True)
class Asked:
    """The agent's turn ended in a question, which is stored. Its work is kept, and not yet judged."""


@dataclass(frozen=True)
class Steered:
    """The agent was stopped, to start again with a person's message. Its work is kept."""


@dataclass(frozen=True)
class Failed:
    failure: Failure  # Its stage is apply where verify sends the work back.
    evidence: str = ""
    diagnosis: Diagnosis | None = None  # This is set where the agent's program failed.
    hypothesis: Hypothesis | None = None
    open_tasks: list[str] = field(default_factory=list)
    best: Attempt | None = None  # With thrashing, this is the attempt whose tree to go back to.
    # Where a person may accept the work as it is, the run pauses for this in place of failing.
    pause: NeedsPerson | None = None
    pauses_at_once: bool = False  # Another attempt would not help, even if one is left.
    was_refused: bool = False  # The sandbox made it fail, so it costs no attempt.


Outcome = Passed | Continued | NeedsPerson | Asked | Steered | Failed


def failure_of(attempt: Attempt, cause: Cause, **details: Any) -> Failure:
    return Failure(StageName(attempt.stage.name), attempt.agent, cause, **details)


def fell_short(attempt: Attempt, what_happened: str) -> Failed:
    """Returns the outcome of work that lacks something which no gate had to show."""
    return Failed(failure_of(attempt, Cause.GATE_FAILED, what_happened=what_happened), f"It {what_happened}.")
