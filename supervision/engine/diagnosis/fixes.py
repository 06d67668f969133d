"""What a person can do about each cause."""

from supervision.engine.causes import Cause

_FIXES = {
    Cause.NOT_INSTALLED: "Install the agent's program, and put it on the PATH of the shell that starts ZQK.",
    Cause.NOT_SIGNED_IN: "Sign in to the agent, or give it a valid API key.",
    Cause.BLOCKED: "Give the agent what it was refused: check file owners, its sandbox and any policy.",
    Cause.NETWORK: "Check the connection, any proxy or VPN, and the agent's base URL.",
    Cause.RATE_LIMITED: "Wait and try again, or run fewer agents at once.",
    Cause.SERVER_ERROR: "Wait and try again; the provider's status page may say more.",
    Cause.QUOTA: "Wait for the limit to reset, add credit, or use another agent.",
    Cause.CONTEXT_OVERFLOW: "Split the change into smaller tasks, or use a model with a larger context.",
}

# By the first word of a built-in agent's id.
_AGENT_FIXES = {
    "claude": {
        Cause.NOT_INSTALLED: "Run `npm install -g @anthropic-ai/claude-code`.",
        Cause.NOT_SIGNED_IN: "Run `claude /login`, or set a valid ANTHROPIC_API_KEY.",
    },
    "codex": {
        Cause.NOT_INSTALLED: "Run `npm install -g @openai/codex`.",
        Cause.NOT_SIGNED_IN: "Run `codex login`, or set a valid API key for its provider.",
    },
    "gemini": {
        Cause.NOT_INSTALLED: "Run `npm install -g @google/gemini-cli`.",
        Cause.NOT_SIGNED_IN: "Run `gemini` and sign in, or set a valid GEMINI_API_KEY.",
    },
    "copilot": {
        Cause.NOT_INSTALLED: "Run `npm install -g @github/copilot`.",
        Cause.NOT_SIGNED_IN: "Run `copilot login`, or set a valid COPILOT_GITHUB_TOKEN.",
    },
    "opencode": {
        Cause.NOT_INSTALLED: "Run `npm install -g opencode-ai`.",
        Cause.NOT_SIGNED_IN: "Run `opencode auth login`.",
    },
    "deepseek": {Cause.NOT_SIGNED_IN: "Set a valid DEEPSEEK_API_KEY."},
    "local": {
        Cause.NETWORK: "Start the local model's server, and check its address.",
        Cause.SERVER_ERROR: "Check the model server's log: the model may be loading, or short of memory.",
        Cause.CONTEXT_OVERFLOW: "Start the model's server with a larger context, or split the change.",
    },
}

# These speak ACP through a separate program.
_ADAPTERS = {
    "claude-cli-acp": "@agentclientprotocol/claude-agent-acp",
    "codex-cli-acp": "@agentclientprotocol/codex-acp",
}


def usual_fix(cause: Cause, agent_id: str) -> str:
    if cause is Cause.NOT_INSTALLED and agent_id in _ADAPTERS:
        return f"Run `npm install -g {_ADAPTERS[agent_id]}`."
    own = _AGENT_FIXES.get(agent_id.partition("-")[0], {})
    return own.get(cause) or _FIXES.get(cause, "")
