"""What `run_agent` is given, whom it tells as it goes, and what it returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import Protocol

from supervision.agents.agent import Agent
from supervision.engine.diagnosis import Diagnosis
from supervision.engine.profiles import AgentEntry
from supervision.engine.stages import Autonomy
from supervision.engine.transcript import Entry, Usage
from supervision.processes.masking import Masker


@dataclass(frozen=True, kw_only=True)
class AgentRequest:
    agent: Agent
    entry: AgentEntry
    prompt: str
    worktree: Path
    lock_path: Path
    environment: Mapping[str, str]  # before the agent's own `env` and `unset_env`
    autonomy: Autonomy
    resume_session: str | None = None  # the prompt must stand alone: a lost session is started afresh
    timeout_seconds: float | None = None
    idle_seconds: float | None = None
    silent_warning_seconds: float | None = None
    max_context_share: float | None = None
    max_cost_usd: float | None = None  # what is left of the tightest ceiling
    max_tokens: int | None = None
    session_usage: Usage = field(default_factory=Usage)  # the sum of the resumed session's earlier attempts
    masker: Masker | None = None  # by default, one for the environment and the worktree's .env files


@dataclass(frozen=True)
class PermissionRequest:
    title: str  # one line, such as "Run pytest -q"
    kind: str  # ACP's word for the tool: edit, execute, fetch and so on
    detail: str  # the command or the edit itself


class Listener(Protocol):
    """Called on the thread that called `run_agent`. Text is masked and printable."""

    def entries(self, entries: list[Entry]) -> None:
        """More of the transcript. Blocking slows the agent down."""

    def usage(self, usage: Usage) -> None:
        """The attempt's total so far, each time that it changes."""

    def silence(self, seconds: float, busy: bool) -> None:
        """Once per silence. `busy` is true where there are other signs of life."""

    def permission(self, request: PermissionRequest) -> bool:
        """Whether to grant it, once. Asked at every autonomy level; the wait counts toward no limit."""

    def should_stop(self) -> bool:
        """Asked about ten times a second."""


class Ending(StrEnum):
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    STOPPED = "stopped"
    TIMED_OUT = "timed-out"
    STALLED = "stalled"
    CONTEXT_SHARE = "context-share"
    OVER_BUDGET = "over-budget"


@dataclass(frozen=True)
class AgentResult:
    ending: Ending
    detail: str = ""  # why it ended so, in words for a person; empty for a plain success
    diagnosis: Diagnosis | None = None  # set when it failed
    exit_code: int | None = None  # None where it never started, or ZQK ended it
    usage: Usage = field(default_factory=Usage)
    session_id: str | None = None
    last_words: str = ""
    said: str = ""  # the end of its final message, at more length than `last_words`
    denied: tuple[str, ...] = ()
    was_empty: bool = False
    active_seconds: float = 0.0  # without the time spent waiting for a person
