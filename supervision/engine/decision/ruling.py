"""A ruling is a decision as pages, the audit trail and the terminal all show it."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from supervision.engine.causes import Cause
from supervision.engine.stages import StageName


class Action(StrEnum):
    REPEAT = "repeat"
    MOVE = "move"
    NONE = "none"


class FallbackRule(StrEnum):
    """These rules stop a fallback, and are tried in this order."""

    ALREADY_TRIED = "already-tried"
    UNREGISTERED = "unregistered"
    PROVIDER = "provider"
    COST = "cost"
    NOT_INSTALLED = "not-installed"
    DOWN = "down"


@dataclass(frozen=True)
class Candidate:
    """A candidate is one of the stage's fallbacks."""

    agent: str
    rule: FallbackRule | None  # None where nothing stops it
    why: str
    taken: bool = False

    def to_json(self) -> dict[str, Any]:
        return {"agent": self.agent, "rule": self.rule, "why": self.why, "taken": self.taken}


@dataclass(frozen=True)
class Ruling:
    action: Action
    stage: StageName
    cause: Cause
    from_agent: str
    rule: str  # the name of the rule that settled it
    reason: str
    agent: str | None = None  # who goes next; None for none
    passed_over: tuple[Candidate, ...] = ()  # those stopped before the pick
    candidates: tuple[Candidate, ...] = ()  # every fallback, where a move was considered
    setting: str = ""  # what would have changed the outcome, as a sentence
    wait_seconds: float = 0
    spends_attempt: bool = False
    fresh_conversation: bool = False  # with a smaller prompt
    resume: bool = False  # carry on the agent's own conversation, where it can
    would: "Ruling | None" = None  # under advise: what act would do
    offer: str | None = None  # with none: the agent that the rules would give one more attempt to

    def to_json(self) -> dict[str, Any]:
        return {
            "action": self.action,
            "agent": self.agent,
            "passed_over": [{"agent": each.agent, "rule": each.rule} for each in self.passed_over],
            "reason": self.reason,
            "stage": self.stage,
            "cause": self.cause,
            "from": self.from_agent,
            "rule": self.rule,
            "candidates": [each.to_json() for each in self.candidates],
            "setting": self.setting,
            "wait_seconds": self.wait_seconds,
            "spends_attempt": self.spends_attempt,
            "fresh_conversation": self.fresh_conversation,
            "resume": self.resume,
            "would": self.would.to_json() if self.would else None,
            "offer": self.offer,
        }
