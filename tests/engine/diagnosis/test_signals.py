import textwrap

import pytest

from supervision.engine.causes import Cause
from tests.support.streams import ACP_END, acp_error, acp_says, claude_result, diagnosis_of, lines

ERRORS = {
    Cause.NOT_INSTALLED: [
        "sh: 1: gemini: not found",
        "Error: Cannot find native binding.",
        "/usr/bin/env: ‘node’: No such file or directory",
        r"Error: spawn C:\Program Files\nodejs\node.exe ENOENT",
        "'codex' 不是内部或外部命令",
        "Error: Missing optional dependency @openai/codex-linux-x64.",
    ],
    Cause.NOT_SIGNED_IN: [
        "Not logged in · Please run /login",
        "FatalCancellationError: Authentication cancelled by user.",
        "Missing environment variable: `OPENAI_API_KEY`.",
        "API Error: 400 API key not valid.",
        "API Error: The SSO session associated with this profile has expired.",
        "API Error: 400 This organization has been disabled.",
        "ERROR codex_api::endpoint: failed to connect to websocket: HTTP error: 401 Unauthorized",
    ],
    Cause.BLOCKED: [
        "Error: EACCES: permission denied, open '/home/dev/.agent/credentials.json'",
        "Error: bubblewrap is unavailable",
        "bash: /usr/bin/claude: Keine Berechtigung",
        "Error: ENOSPC: no space left on device, write",
    ],
    Cause.NETWORK: [
        "Error: connect ECONNREFUSED 127.0.0.1:8080",
        "Error: unable to get local issuer certificate",
        "Error: 407 Proxy Authentication Required",
        "Error: your access token could not be refreshed: error sending request for url",
        "litellm.InternalServerError: OpenAIException - Connection error.",
    ],
    Cause.RATE_LIMITED: [
        "Error: 429 status code (no body)",
        "Error: Quota exceeded for requests per minute",
        "Error: Request too large for m in organization o on tokens per min (TPM): Limit 30000",
        "API Error: Server is temporarily limiting requests (not your usage limit)",
    ],
    Cause.SERVER_ERROR: [
        "API Error: 529 Overloaded",
        "RuntimeError: Engine loop has died",
        "Error: 503 upstream said: connection refused",
        "Error: llama runner process has terminated: permission denied",
        "Error: model requires more system memory (9 GiB) than is available (4 GiB)",
    ],
    Cause.QUOTA: [
        "Credit balance is too low",
        "Error: 429 Exceeded budget for this deployment",
        "Error: no balance left",
        "Error: 401 Insufficient balance",
        "Error: 429 Rate limit reached on tokens per day",
        "Error: 402 This request requires more credits, or fewer max_tokens.",
        "You have reached your daily gemini-2.5-pro quota limit.",
    ],
    Cause.CONTEXT_OVERFLOW: [
        "Prompt is too long",
        "Error: the maximum context length is 8192 tokens; you sent 9000 (700 of tool input)",
        "Error: 500 the request exceeds the available context size",
        "Error: invalid params, context window exceeds limit",
    ],
    Cause.UNKNOWN: [
        "Error: spawn rg ENOENT",
        "Error: model 'codex' not found",
        "Error: 401 Model small-free is not supported",
        "Error: failed to connect to websocket: HTTP error: 403 Forbidden",
        "Error: the response exceeded the 8000 output token maximum",
        "Error: 500 files changed, refusing to commit",
        "Error: Cannot parse src/rate_limit_error.py: unexpected indent",
        "TypeError: Cannot read properties of undefined (reading 'rateLimitError')",
        "Error: MCP server github: 401 Unauthorized",
    ],
}
FORMS = {
    "text": lambda text: text,
    "wrapped text": lambda text: textwrap.fill(text, 50, subsequent_indent="  ", break_on_hyphens=False),
    "text after work": lambda text: f"I'll read the code.\n\n● Read a.py\n  └ 4 lines read\n\n{text}",
    "claude": lambda text: lines(claude_result(text, is_error=True)),
    "codex": lambda text: lines({"type": "turn.failed", "error": {"message": text}}),
    "gemini": lambda text: lines({"type": "result", "status": "error", "error": {"message": text}}),
    "copilot": lambda text: lines({"type": "session.error", "data": {"message": text}}),
    "opencode": lambda text: lines({"type": "error", "error": {"data": {"message": text}}}),
    "acp error": lambda text: lines(acp_error(f"Internal error: {text}")),
    "acp error data": lambda text: lines(acp_error("Internal error", data={"details": text})),
    "acp message": lambda text: lines(acp_says(text), ACP_END),
}


@pytest.mark.parametrize(("cause", "text"), [(cause, text) for cause in ERRORS for text in ERRORS[cause]])
def test_an_error_has_one_cause_in_every_form(cause, text):
    causes = {name: diagnosis_of(form(text)).cause for name, form in FORMS.items()}
    assert causes == dict.fromkeys(FORMS, cause)


def test_a_quota_error_has_one_reset_time_in_every_form():
    text = "You've hit your limit · resets 5pm (Europe/Berlin)"
    found = (diagnosis_of(form(text)) for form in FORMS.values())
    assert {(each.cause, each.resets_at.isoformat()) for each in found} == {
        (Cause.QUOTA, "2026-03-10T16:00:00+00:00")
    }


def test_a_spent_quota_under_a_403_is_no_reason_to_sign_in():
    found = diagnosis_of(
        "API Error: 403 You've reached your usage limit · Please run /login", agent="claude-cli"
    )
    assert found.cause is Cause.QUOTA
    assert "login" not in found.fix


def test_the_fix_is_the_agents_own():
    assert "claude /login" in diagnosis_of("Not logged in", agent="claude-cli").fix
    assert "codex-acp" in diagnosis_of("", exit_code=127, agent="codex-cli-acp").fix
