"""What `run_agent` is given, whom it tells as it goes, and what it returns."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path
from typing import Protocol

from supervision.agents.agent import Agent
from supervision.engine.diagnosis import Diagnosis
from supervision.engine.profiles import AgentEntry
from supervision.engine.stages import Autonomy
from supervision.engine.transcript import Entry, Usage
from supervision.processes.masking import Masker
from supervision.processes.sandbox.grants import Sandbox

_SMALLEST_CAP_USD = 0.0001  # Claude Code refuses a cap of zero.


@dataclass(frozen=True, kw_only=True)
class AgentRequest:
    agent: Agent
    entry: AgentEntry
    prompt: str
    worktree: Path
    lock_path: Path
    environment: Mapping[str, str]  # before the agent's own `env` and `unset_env`
    sandbox: Sandbox = field(default_factory=Sandbox)  # the project's, before the agent's own needs
    autonomy: Autonomy
    resume_session: str | None = None  # the prompt must stand alone: a lost session is started afresh
    timeout_seconds: float | None = None
    idle_seconds: float | None = None
    silent_warning_seconds: float | None = None
    max_context_share: float | None = None
    max_cost_usd: float | None = None  # what is left of the tightest ceiling
    max_tokens: int | None = None
    # It says why the agent must end, once other attempts have taken what was left of a shared ceiling.
    overdraft: Callable[[], str] | None = None
    session_usage: Usage = field(default_factory=Usage)  # the sum of the resumed session's earlier attempts
    masker: Masker | None = None  # by default, one for the environment and the worktree's .env files

    @property
    def capped_entry(self) -> AgentEntry:
        """The entry, with its dollar cap lowered to what is left. Only Claude's programs take the cap."""
        if self.max_cost_usd is None:
            return self.entry
        left = max(round(self.max_cost_usd, 6), _SMALLEST_CAP_USD)
        return replace(self.entry, max_cost_usd=min(left, self.entry.max_cost_usd or left))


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


class CostReport(StrEnum):
    """How far `AgentResult.usage` tells what the attempt cost."""

    REPORTED = "reported"  # The cost is the program's figure or an estimate, or the agent is free.
    NO_REPLY = "no-reply"  # It failed before the model had answered, so it cost nothing.
    CUT_OFF = "cut-off"  # It was ended, or it broke off, before it had reported a cost.
    UNREPORTED = "unreported"  # It finished, and gave neither a cost nor tokens that have a price.


@dataclass(frozen=True)
class AgentResult:
    ending: Ending
    detail: str = ""  # why it ended so, in words for a person; empty for a plain success
    diagnosis: Diagnosis | None = None  # set when it failed
    exit_code: int | None = None  # None where it never started, or ZQK ended it
    usage: Usage = field(default_factory=Usage)
    cost_report: CostReport = CostReport.NO_REPLY
    session_id: str | None = None
    last_words: str = ""
    said: str = ""  # the end of its final message, at more length than `last_words`
    question: str = ""  # what it asked a person, by `zqk ask` or by an ACP elicitation
    denied: tuple[str, ...] = ()
    refused_hosts: tuple[str, ...] = ()
    was_refused: bool = False  # It failed for something that the sandbox refused.
    was_empty: bool = False
    active_seconds: float = 0.0  # without the time spent waiting for a person
