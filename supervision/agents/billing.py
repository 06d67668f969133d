"""Whether an agent's work will be charged to a subscription or to an API key.

It is told from which variables are set and which fields a program's settings hold. No key is shown.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from supervision.engine.errors import Refused
from supervision.engine.streams.fields import at
from supervision.workspace.files.text import read_text


class Billing(StrEnum):
    SUBSCRIPTION = "subscription"
    API_KEY = "API key"
    FREE = "free"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Variable:
    name: str
    billing: Billing

    @property
    def reason(self) -> str:
        return f"{self.name} is set."

    def holds(self, environment: Mapping[str, str]) -> bool:
        return environment.get(self.name, "").strip() not in ("", "0", "false")


@dataclass(frozen=True)
class Setting:
    """A field of a JSON file in the home folder, or in the folder that `moved_by` names."""

    moved_by: str
    folder: str
    file: str
    field: str
    billing: Billing
    equals: str | None = None

    @property
    def reason(self) -> str:
        return f"Its {self.file} has {self.field}" + (f' set to "{self.equals}".' if self.equals else ".")

    def holds(self, environment: Mapping[str, str]) -> bool:
        if not (environment.get(self.moved_by) or environment.get("HOME")):
            return False
        path = Path(environment.get(self.moved_by) or Path(environment["HOME"], self.folder), self.file)
        try:
            value = at(json.loads(read_text(path)), *self.field.split("."))
        except (Refused, ValueError, RecursionError):
            return False
        return value == self.equals if self.equals else bool(value)


Clue = Variable | Setting
_KEY, _PLAN = Billing.API_KEY, Billing.SUBSCRIPTION
_GEMINI_AUTH = ("GEMINI_CLI_HOME", "", ".gemini/settings.json", "security.auth.selectedType")

# In the order of each program's own precedence.
CLAUDE: tuple[Clue, ...] = (
    Variable("CLAUDE_CODE_USE_BEDROCK", _KEY),
    Variable("CLAUDE_CODE_USE_VERTEX", _KEY),
    Variable("ANTHROPIC_AUTH_TOKEN", _KEY),
    Variable("ANTHROPIC_API_KEY", _KEY),
    Setting("CLAUDE_CONFIG_DIR", ".claude", "settings.json", "env.ANTHROPIC_API_KEY", _KEY),
    Setting("CLAUDE_CONFIG_DIR", ".claude", "settings.json", "apiKeyHelper", _KEY),
    Variable("CLAUDE_CODE_OAUTH_TOKEN", _PLAN),
    Setting("CLAUDE_CONFIG_DIR", ".claude", ".credentials.json", "claudeAiOauth.subscriptionType", _PLAN),
)
CODEX: tuple[Clue, ...] = (
    Variable("CODEX_API_KEY", _KEY),
    Setting("CODEX_HOME", ".codex", "auth.json", "tokens", _PLAN),
    Setting("CODEX_HOME", ".codex", "auth.json", "OPENAI_API_KEY", _KEY),
)
# The adapter is given a key only where Codex is not signed in.
CODEX_ACP: tuple[Clue, ...] = (*CODEX[1:], Variable("CODEX_API_KEY", _KEY), Variable("OPENAI_API_KEY", _KEY))
GEMINI: tuple[Clue, ...] = (
    Setting(*_GEMINI_AUTH, _PLAN, "oauth-personal"),
    Setting(*_GEMINI_AUTH, _KEY, "vertex-ai"),
    Setting(*_GEMINI_AUTH, _KEY, "gemini-api-key"),
    Variable("GEMINI_API_KEY", _KEY),
)
COPILOT: tuple[Clue, ...] = (
    Variable("COPILOT_PROVIDER_API_KEY", _KEY),
    Variable("COPILOT_GITHUB_TOKEN", _PLAN),
    Variable("GH_TOKEN", _PLAN),
    Variable("GITHUB_TOKEN", _PLAN),
)
DEEPSEEK: tuple[Clue, ...] = (Variable("DEEPSEEK_API_KEY", _KEY),)


def billing_of(clues: tuple[Clue, ...], environment: Mapping[str, str]) -> tuple[Billing, str]:
    """What will be billed, and how that is known."""
    found = [clue for clue in clues if clue.holds(environment)]
    if not found:
        return Billing.UNKNOWN, ""
    first = found[0]
    if isinstance(first, Variable) and first.billing is _KEY and any(c.billing is _PLAN for c in found):
        advice = f'To use your subscription instead, give it unset_env = ["{first.name}"] in agents.toml.'
        return first.billing, f"{first.reason} {advice}"
    return first.billing, first.reason
