"""What the rules need to know of an agent. How to start one is in `supervision.agents`."""

from collections.abc import Mapping
from dataclasses import dataclass

LOCAL_PROVIDER = "local"
EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")


@dataclass(frozen=True)
class AgentProfile:
    id: str
    provider: str
    takes_model: bool = False
    takes_custom_agent: bool = False
    efforts: tuple[str, ...] = ()
    budget_key: str | None = None  # the one cap that its harness entry may hold
    reports_cost: bool = False
    known_to_openspec_ui: bool = True
    is_priced: bool = False  # It names its model and reports tokens, so ZQK can estimate its cost.
    usd_per_attempt: float | None = None  # A turn that reports no cost is charged this.

    @property
    def is_free(self) -> bool:
        return self.provider == LOCAL_PROVIDER


@dataclass(frozen=True)
class AgentEntry:
    """An agent as a harness names it for a stage or a task, with its options."""

    agent: str
    model: str | None = None
    effort: str | None = None
    custom_agent: str | None = None
    max_cost_usd: float | None = None
    max_ai_credits: int | None = None


Profiles = Mapping[str, AgentProfile]


def _claude(agent_id: str) -> AgentProfile:
    return AgentProfile(agent_id, "anthropic", True, True, EFFORTS[2:], "maxCostUsd", reports_cost=True)


def _copilot(agent_id: str) -> AgentProfile:
    return AgentProfile(agent_id, "github", True, True, EFFORTS, "maxAiCredits")


BUILT_IN_PROFILES: Profiles = {
    profile.id: profile
    for profile in (
        _claude("claude-cli"),
        _claude("claude-cli-acp"),
        _copilot("copilot-cli"),
        _copilot("copilot-cli-acp"),
        AgentProfile("codex-cli", "openai", efforts=EFFORTS[1:5], is_priced=True),
        AgentProfile("codex-cli-acp", "openai", is_priced=True),
        AgentProfile("gemini-cli", "google", is_priced=True),
        AgentProfile("gemini-cli-acp", "google", is_priced=True),
        AgentProfile("deepseek-cli-acp", "deepseek"),
        AgentProfile("opencode-cli", "opencode", True, reports_cost=True, known_to_openspec_ui=False),
        AgentProfile("opencode-cli-acp", "opencode", reports_cost=True, known_to_openspec_ui=False),
        AgentProfile("local-llm", LOCAL_PROVIDER, True),
        AgentProfile("local-llm-acp", LOCAL_PROVIDER, True),
    )
}
