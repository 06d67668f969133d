"""How each built-in agent program is started. A new one is a row here and a profile in the engine."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum

from supervision.agents import billing
from supervision.agents.billing import Clue
from supervision.agents.session_logs import CodexLog, GeminiLog, OpencodeLog, SessionLog

Words = tuple[str, ...]


class Protocol(StrEnum):
    TEXT = "text"
    JSON_LINES = "json-lines"
    ACP = "acp"


@dataclass(frozen=True)
class KeySignIn:
    """An ACP agent's way to sign in with a key from its environment, which it does only when asked."""

    method_id: str
    variables: Words


@dataclass(frozen=True)
class Program:
    """A command line in pieces, in the order that they are joined. `{}` stands for a value."""

    command: Words  # the part that `command` in agents.toml replaces
    protocol: Protocol
    flags: Words = ()
    when_supervised: Words = ()  # below the autonomous level
    when_autonomous: Words = ()
    options: Mapping[str, Words] = field(default_factory=dict)  # by the field of AgentEntry that they carry
    resume: Words = ()
    last: Words = ()

    supervised_env: Mapping[str, str] = field(default_factory=dict)
    # These turn a sandbox of its own off: each flag's replacement, and variables.
    unsandboxed_flags: Mapping[str, str] = field(default_factory=dict)
    unsandboxed_env: Mapping[str, str] = field(default_factory=dict)
    json_settings: tuple[str, Mapping[str, Mapping[str, object]]] | None = None  # a variable, and its tables
    expands_at_signs: bool = False  # It takes `@word` in a prompt for the name of a file.
    key_sign_in: KeySignIn | None = None
    options_in_session: bool = False  # Claude's adapter takes options in session/new, not as flags
    take_over: Words = ()  # opens a conversation in a person's terminal
    install: str = ""
    max_prompt_chars: int | None = None
    billing: tuple[Clue, ...] = ()
    session_log: type[SessionLog] | None = None
    tells_version: bool = True


_MODEL = {"model": ("--model", "{}")}

_CLAUDE = Program(
    ("claude",),
    Protocol.JSON_LINES,
    (
        *("-p", "--output-format", "stream-json", "--verbose"),
        "--include-partial-messages",  # Only these give a reply's output tokens before the turn ends.
        *("--permission-mode", "acceptEdits"),
    ),
    # Not --dangerously-skip-permissions: that is refused as root, and lifts the user's own rules.
    when_autonomous=("--allowedTools", "Bash,WebFetch,WebSearch"),
    options={
        **_MODEL,
        "effort": ("--effort", "{}"),
        "custom_agent": ("--agent", "{}"),
        "max_cost_usd": ("--max-budget-usd", "{}"),
    },
    resume=("--resume", "{}"),
    take_over=("claude", "--resume", "{}"),
    install="npm install -g @anthropic-ai/claude-code",
    billing=billing.CLAUDE,
)
_CODEX = Program(
    ("codex",),
    Protocol.JSON_LINES,
    # A login shell may set its own PATH, which has neither `zqk` nor the project's tools.
    ("exec", "--json", "--sandbox", "workspace-write", "-c", "allow_login_shell=false"),
    unsandboxed_flags={"workspace-write": "danger-full-access"},
    options={"effort": ("-c", "model_reasoning_effort={}")},
    resume=("resume", "{}"),
    session_log=CodexLog,
    last=("-",),
    take_over=("codex", "resume", "{}"),
    install="npm install -g @openai/codex",
    billing=billing.CODEX,
    max_prompt_chars=1_048_576,
)
_GEMINI = Program(
    ("gemini",),
    Protocol.JSON_LINES,
    ("--skip-trust", "--output-format", "stream-json"),
    when_supervised=("--approval-mode", "auto_edit"),
    when_autonomous=("--approval-mode", "yolo"),
    resume=("--resume", "{}"),
    take_over=("gemini", "--resume", "{}"),
    install="npm install -g @google/gemini-cli",
    billing=billing.GEMINI,
    session_log=GeminiLog,
    expands_at_signs=True,
)
_COPILOT = Program(
    ("copilot",),
    Protocol.JSON_LINES,
    ("--output-format", "json", "--no-ask-user", "--disable-client-telemetry"),
    when_supervised=("--allow-tool=write",),
    when_autonomous=("--allow-all-tools",),
    options={
        **_MODEL,
        "effort": ("--reasoning-effort", "{}"),
        "custom_agent": ("--agent", "{}"),
        "max_ai_credits": ("--max-ai-credits", "{}"),
    },
    resume=("--resume={}",),
    take_over=("copilot", "--resume={}"),
    install="npm install -g @github/copilot",
    billing=billing.COPILOT,
)
_OPENCODE = Program(
    ("opencode",),
    Protocol.JSON_LINES,
    ("run", "--format", "json"),
    # Unattended, it refuses whatever its rules would ask about, such as .env or a folder outside.
    when_autonomous=("--auto",),
    options=_MODEL,
    resume=("--session", "{}"),
    # Left alone, opencode runs any command without asking.
    supervised_env={"OPENCODE_PERMISSION": '{"bash": "ask", "webfetch": "ask"}'},
    # Without this, the first refusal ends its turn.
    json_settings=("OPENCODE_CONFIG_CONTENT", {"experimental": {"continue_loop_on_deny": True}}),
    take_over=("opencode", "--session", "{}"),
    install="npm install -g opencode-ai",
    session_log=OpencodeLog,
)
# -E and -P keep the project's PYTHONPATH and its worktree off the module path.
TOOL_LOOP = Program(
    (sys.executable, "-E", "-P", "-m", "supervision.agents.local"), Protocol.ACP, options=_MODEL
)


def _over_acp(program: Program, *flags: str) -> Program:
    """The same program speaking ACP, which carries permissions and resuming itself."""
    return replace(
        program, protocol=Protocol.ACP, flags=flags, when_supervised=(), when_autonomous=(), resume=()
    )


PROGRAMS: Mapping[str, Program] = {
    "claude-cli": _CLAUDE,
    "claude-cli-acp": Program(
        ("claude-agent-acp",),
        Protocol.ACP,
        options_in_session=True,
        take_over=_CLAUDE.take_over,
        install="npm install -g @agentclientprotocol/claude-agent-acp",
        billing=billing.CLAUDE,
    ),
    "copilot-cli": _COPILOT,
    "copilot-cli-acp": _over_acp(_COPILOT, "--acp", "--disable-client-telemetry"),
    "codex-cli": _CODEX,
    "codex-cli-acp": Program(
        ("codex-acp",),
        Protocol.ACP,
        take_over=_CODEX.take_over,
        install="npm install -g @agentclientprotocol/codex-acp",
        billing=billing.CODEX_ACP,
        unsandboxed_env={"INITIAL_AGENT_MODE": "agent-full-access"},
        key_sign_in=KeySignIn("api-key", ("CODEX_API_KEY", "OPENAI_API_KEY")),
        max_prompt_chars=_CODEX.max_prompt_chars,
        session_log=CodexLog,
    ),
    "gemini-cli": _GEMINI,
    "gemini-cli-acp": _over_acp(_GEMINI, "--acp", "--skip-trust"),
    "deepseek-cli-acp": Program(
        ("dsh",),
        Protocol.ACP,
        ("--profile", "acp"),
        install="npm install -g @deepseek-ai/dsh",
        billing=billing.DEEPSEEK,
    ),
    "opencode-cli": _OPENCODE,
    "opencode-cli-acp": _over_acp(_OPENCODE, "acp"),
    "local-llm": replace(TOOL_LOOP, flags=("--no-tools",)),
    "local-llm-acp": TOOL_LOOP,
}
LOCAL_IDS = ("local-llm-acp", "local-llm")
