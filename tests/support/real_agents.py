"""Pointing each real agent program at a scripted model. Only for use inside an `isolated` test."""

import json
import os
import threading
from pathlib import Path

from supervision.agents.registry import load_registry
from tests.support.agents import attempt
from tests.support.repos import make_repo, write_files
from tests.support.scripted_model import Call, Raw, Say, ScriptedModel

FAKE_KEY = "fake-key-for-tests"


def _gemini(url):
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "general": {"maxAttempts": 1},
        "model": {"name": "gemini-2.5-flash"},  # the default makes a further request, to choose a model
    }
    write_files(Path.home(), {".gemini/settings.json": json.dumps(settings)})
    return {"GEMINI_API_KEY": FAKE_KEY, "GOOGLE_GEMINI_BASE_URL": url}


def _codex(url):
    config = f"""
        model = "scripted"
        model_provider = "local"
        [model_providers.local]
        name = "local"
        base_url = "{url}/v1"
        env_key = "OPENAI_API_KEY"
        wire_api = "responses"
        request_max_retries = 0
        stream_max_retries = 0
    """
    write_files(Path.home(), {".codex/config.toml": config})
    return {"OPENAI_API_KEY": FAKE_KEY}


def _claude(url):
    return {"ANTHROPIC_API_KEY": FAKE_KEY, "ANTHROPIC_BASE_URL": url}


def _copilot(url):
    return {
        "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
        "COPILOT_PROVIDER_API_KEY": FAKE_KEY,
        "COPILOT_MODEL": "scripted",
        "COPILOT_OFFLINE": "true",
    }


def _opencode(url):
    options = {"baseURL": f"{url}/v1", "apiKey": FAKE_KEY}
    provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"m": {}}}
    config = {"model": "local/m", "provider": {"local": provider}}
    write_files(Path.home(), {".config/opencode/opencode.json": json.dumps(config)})
    return {}


def _deepseek(url):
    return {"DEEPSEEK_API_KEY": FAKE_KEY, "DEEPSEEK_BASE_URL": url}


def _family(agent_id):
    return agent_id.partition("-")[0]


def point_at(agent_id, url):
    assert Path.home().name == "user" and "PYTEST_CURRENT_TEST" not in os.environ, "not in an isolated test"
    setups = {
        "gemini": _gemini,
        "codex": _codex,
        "claude": _claude,
        "copilot": _copilot,
        "opencode": _opencode,
        "deepseek": _deepseek,
    }
    os.environ.update(setups[_family(agent_id)](url))


def write_call(agent_id, path, content):
    """The call with which that program's model writes a whole file."""
    added = "".join(f"+{line}\n" for line in content.splitlines())
    patch = f"apply_patch <<'END'\n*** Begin Patch\n*** Add File: {path}\n{added}*** End Patch\nEND"
    return {
        "gemini": Call("write_file", {"file_path": path, "content": content}),
        "codex": Call("exec_command", {"cmd": patch}),
        "claude": Call("Write", {"file_path": path, "content": content}),
        "copilot": Call("create", {"path": path, "file_text": content}),
        "opencode": Call("write", {"filePath": path, "content": content}),
        "deepseek": Call("write", {"file_path": path, "content": content}),
    }[_family(agent_id)]


def shell_call(agent_id, command):
    name = {"gemini": "run_shell_command", "codex": "exec_command", "claude": "Bash"}.get(
        _family(agent_id), "bash"
    )
    return Call(
        name, {"cmd": command} if name == "exec_command" else {"command": command, "description": "Run it"}
    )


def subagent_call(agent_id):
    task = {"description": "Help", "prompt": "Write the file."}
    if _family(agent_id) == "opencode":
        return Call("task", {**task, "subagent_type": "general"})
    return Call("Agent", {**task, "subagent_type": "general-purpose", "run_in_background": False})


def work_without_end(agent_id, folder, **limits):
    """Run an agent whose model writes a file twice and then hangs. Return the result and the replies."""
    make_repo(folder / "tree", {"a.txt": "a"})
    replies = []
    finished = threading.Event()

    def step(request):
        if not request.offers_tools:
            return Say("A title.")
        if len(replies) == 2:
            finished.wait()
            return Say("Too late.")
        replies.append(request)
        return write_call(agent_id, str(folder / f"tree/{len(replies)}.txt"), "hi\n")

    with ScriptedModel(step) as model:
        point_at(agent_id, model.url)
        try:
            result = attempt(load_registry()[agent_id], folder, environment=dict(os.environ), **limits)
        finally:
            finished.set()
    return result, len(replies)


def _google(status, name, message, *details):
    return Raw(status, {"error": {"code": status, "message": message, "status": name, "details": details}})


def _openai(status, kind, message):
    return Raw(status, {"error": {"message": message, "type": kind, "code": kind}})


def _anthropic(status, kind, message):
    return Raw(status, {"type": "error", "error": {"type": kind, "message": message}})


_RPC = "type.googleapis.com/google.rpc"
_PER_DAY = {"@type": f"{_RPC}.QuotaFailure", "violations": [{"quotaId": "GenerateRequestsPerDayPerProject"}]}
_REFUSALS = {
    "gemini": {
        "401": _google(401, "UNAUTHENTICATED", "Request had invalid authentication credentials."),
        "429": _google(
            429,
            "RESOURCE_EXHAUSTED",
            "Too many requests.",
            {"@type": f"{_RPC}.RetryInfo", "retryDelay": "1s"},
        ),
        "quota": _google(429, "RESOURCE_EXHAUSTED", "You exceeded your current quota.", _PER_DAY),
        "500": _google(500, "INTERNAL", "An internal error has occurred."),
    },
    "claude": {
        "401": _anthropic(401, "authentication_error", "invalid x-api-key"),
        "429": _anthropic(429, "rate_limit_error", "This request would exceed your rate limit."),
        "quota": _anthropic(400, "invalid_request_error", "Your credit balance is too low."),
        "500": _anthropic(500, "api_error", "Internal server error"),
    },
    "openai": {
        "401": _openai(401, "invalid_api_key", "Incorrect API key provided."),
        "429": _openai(429, "rate_limit_exceeded", "Rate limit reached. Please try again in 1s."),
        "quota": _openai(429, "insufficient_quota", "You exceeded your current quota. Check your billing."),
        "500": _openai(500, "server_error", "The server had an error while processing your request."),
    },
}


def refusal(agent_id, failure):
    """That failure, as the program's provider words it."""
    return _REFUSALS.get(_family(agent_id), _REFUSALS["openai"])[failure]
