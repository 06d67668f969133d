"""What each provider's agents need inside the sandbox: variables, hosts, and folders of their own."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from supervision.agents.programs import Words


@dataclass(frozen=True)
class Database:
    """SQLite files that hold the conversations of every project."""

    pattern: str
    variable: str  # This moves them. It names their folder, or else `file`.
    file: str = ""
    sign_in_tables: Words = ()  # With a row in one of these, the program can't do without the user's file.


@dataclass(frozen=True)
class State:
    """A folder that a program writes. It is shared, since using a copy of a sign-in revokes the other."""

    usual: str  # This is from the home.
    variable: str = ""  # This moves it, to `inside` that variable's folder.
    inside: str = ""
    # The user's own sessions run what these say, outside any sandbox.
    settings: Words = ()
    # These hold what was said and done in every project. A conversation is resumed from the first.
    transcripts: str = ""
    history_folders: Words = ()
    history_files: Words = ()  # Each is a pattern.
    database: Database | None = None


@dataclass(frozen=True)
class Provider:
    variables: Words
    hosts: Words = ()
    programs: Words = ()
    states: tuple[State, ...] = ()
    reads: Words = ()  # These are from the home.
    # With one of these variables set, the program reaches its models through that other provider.
    switches: Mapping[str, str] = field(default_factory=dict)


_INSTRUCTIONS = ("agents", "commands", "hooks", "skills", "rules", "AGENTS.md")

PROVIDERS: Mapping[str, Provider] = {
    "anthropic": Provider(
        ("ANTHROPIC_*", "CLAUDE_*"),
        ("api.anthropic.com", "console.anthropic.com", "claude.ai", "platform.claude.com"),
        ("claude", "claude-agent-acp"),
        (
            State(
                ".claude",
                "CLAUDE_CONFIG_DIR",
                settings=("settings.json", "CLAUDE.md", "plugins", "local", *_INSTRUCTIONS),
                transcripts="projects",
                history_folders=(
                    *("file-history", "plans", "tasks", "todos", "paste-cache", "image-cache", "usage-data"),
                    *("sessions", "session-env", "shell-snapshots", "debug", "telemetry"),
                ),
                history_files=("history.jsonl",),
            ),
        ),
        reads=(".claude.json",),
        switches={"CLAUDE_CODE_USE_BEDROCK": "amazon-bedrock", "CLAUDE_CODE_USE_VERTEX": "google-vertex"},
    ),
    "openai": Provider(
        ("OPENAI_*", "CODEX_*"),
        ("api.openai.com", "auth.openai.com", "chatgpt.com"),
        ("codex", "codex-acp"),
        (
            State(
                ".codex",
                "CODEX_HOME",
                settings=("config.toml", "hooks.json", "rules", "AGENTS.md"),
                transcripts="sessions",
                history_folders=("archived_sessions", "memories", "shell_snapshots", "worktrees", "log"),
                history_files=("history.jsonl", "session_index.jsonl"),
                database=Database("*.sqlite*", "CODEX_SQLITE_HOME"),
            ),
        ),
    ),
    "google": Provider(
        ("GEMINI_*", "GOOGLE_API_KEY", "GOOGLE_GEMINI_*", "GOOGLE_GENERATIVE_AI_*", "GOOGLE_VERTEX_*"),
        (
            *("generativelanguage.googleapis.com", "cloudcode-pa.googleapis.com"),
            *("oauth2.googleapis.com", "www.googleapis.com"),
        ),
        ("gemini",),
        (
            State(
                ".gemini",
                "GEMINI_CLI_HOME",
                ".gemini",
                settings=("settings.json", "GEMINI.md", ".env", "extensions", "policies", *_INSTRUCTIONS),
                transcripts="tmp",
                history_folders=("history",),
            ),
        ),
        switches={"GOOGLE_GENAI_USE_VERTEXAI": "google-vertex"},
    ),
    "github": Provider(
        ("COPILOT_*", "GH_TOKEN", "GITHUB_TOKEN"),
        ("*.githubcopilot.com", "api.github.com"),
        ("copilot",),
        (
            State(
                ".copilot",
                "COPILOT_HOME",
                settings=("settings.json", "mcp-config.json", *_INSTRUCTIONS),
                transcripts="session-state",
                history_folders=("history-session-state", "logs"),
                history_files=("command-history-state*", "session-store.db*"),
            ),
        ),
    ),
    "deepseek": Provider(
        ("DEEPSEEK_*",),
        ("api.deepseek.com",),
        ("dsh",),
        (State(".dsh", "DSH_HOME", history_folders=("sessions",)),),
    ),
    "opencode": Provider(
        ("OPENCODE_*",),
        ("opencode.ai", "models.dev"),
        ("opencode",),
        (
            State(
                ".config/opencode",
                "XDG_CONFIG_HOME",
                "opencode",
                settings=("opencode.json", "opencode.jsonc", "plugin", "plugins", "tools", *_INSTRUCTIONS),
            ),
            State(
                ".local/share/opencode",
                "XDG_DATA_HOME",
                "opencode",
                history_folders=("storage", "snapshot", "tool-output", "plans", "worktree", "log"),
                database=Database("opencode*.db*", "OPENCODE_DB", "opencode.db", ("account", "credential")),
            ),
            State(".local/state/opencode", "XDG_STATE_HOME", "opencode", history_files=("prompt-*.jsonl",)),
        ),
    ),
    "openrouter": Provider(("OPENROUTER_*",), ("openrouter.ai",)),
    "groq": Provider(("GROQ_*",), ("api.groq.com",)),
    "mistral": Provider(("MISTRAL_*",), ("api.mistral.ai",)),
    "xai": Provider(("XAI_*",), ("api.x.ai",)),
    "amazon-bedrock": Provider(
        ("AWS_*",),
        (
            "bedrock-runtime.{region}.amazonaws.com",
            "bedrock.{region}.amazonaws.com",
            "sts.{region}.amazonaws.com",
        ),
    ),
    "google-vertex": Provider(
        ("GOOGLE_APPLICATION_CREDENTIALS",),
        ("aiplatform.googleapis.com", "{region}-aiplatform.googleapis.com", "oauth2.googleapis.com"),
    ),
}
REGION_VARIABLES = ("AWS_REGION", "CLOUD_ML_REGION", "GOOGLE_CLOUD_LOCATION")
