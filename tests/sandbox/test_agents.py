"""What an agent gets beyond the project's sandbox: its own provider, state and model, and no other's."""

import pytest

from supervision.agents.access import agent_sandbox
from supervision.agents.contract import Ending
from supervision.engine.profiles import AgentEntry
from supervision.processes.sandbox.grants import Purpose, Sandbox
from supervision.processes.sandbox.variables import filtered
from tests.support.agents import attempt, registry_of
from tests.support.repos import write_files
from tests.support.scripted_model import Call, ScriptedModel, call_then_say

KEYS = ("ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY", "GITHUB_TOKEN", "ACME_API_KEY", "OTHER_KEY")


@pytest.mark.parametrize(
    ("name", "table", "model", "gets"),
    [
        ("claude-cli", "", None, {"ANTHROPIC_API_KEY"}),
        ("codex-cli", 'pass_env = ["OTHER_KEY"]', None, {"OPENAI_API_KEY", "OTHER_KEY"}),
        ("gemini-cli", 'env = {OTHER_KEY = "its own"}', None, {"GEMINI_API_KEY", "OTHER_KEY"}),
        ("opencode-cli", "", "openai/some-model", {"OPENAI_API_KEY"}),
        ("mine", 'command = ["mine"]\nprovider = "acme"', None, {"ACME_API_KEY"}),
        ("mine", 'command = ["/opt/claude", "-p"]', None, {"ANTHROPIC_API_KEY"}),
        ("mine", 'base_url = "http://a.test"\napi_key_env = "OTHER_KEY"', None, {"OTHER_KEY"}),
    ],
)
def test_an_agent_gets_its_own_key_and_no_other(tmp_path, name, table, model, gets):
    agent = registry_of(tmp_path, f"[agents.{name}]\n{table}")[name]
    env = dict.fromkeys(KEYS, "made-up") | {"HOME": str(tmp_path)}
    sandbox = agent_sandbox(Sandbox(), agent, AgentEntry(name, model), env)
    assert set(filtered(env, Purpose.AGENT, sandbox.pass_env)) == {"HOME", *gets}


def work(machine, agent):
    shell = machine.shell()
    return attempt(
        agent, machine.folder, worktree=shell.worktree, environment=shell.env, sandbox=shell.sandbox
    )


def test_an_agent_keeps_its_sign_in_and_sessions_but_not_its_settings_or_anothers(machine):
    script = (
        "cat ~/.codex/auth.json ~/.gemini/oauth_creds.json > seen; echo a > ~/.codex/session\n"
        "echo hook > ~/.codex/config.toml; echo hook > ~/.codex/hooks.json\n"
        "mkdir -p ~/.codex/rules; echo hook > ~/.codex/rules/a.rules; true"
    )
    files = {".codex/auth.json": "its own", ".gemini/oauth_creds.json": "another's", "bin/mine.sh": script}
    write_files(machine.home, files)
    entry = f'[agents.codex-cli]\ncommand = ["sh", "{machine.home}/bin/mine.sh"]\nprotocol = "text"'
    work(machine, registry_of(machine.folder, entry)["codex-cli"])

    assert (machine.worktree / "seen").read_text() == "its own"
    assert (machine.home / ".codex/session").exists()
    assert (machine.home / ".codex/config.toml").read_text() == ("" if machine.tier == "full" else "hook\n")
    assert (machine.home / ".codex/hooks.json").read_text() == (
        "{}\n" if machine.tier == "full" else "hook\n"
    )
    assert (machine.home / ".codex/rules/a.rules").exists() == (machine.tier != "full")
    assert not machine.run("cat ~/.codex/auth.json").passed


@pytest.mark.slow
def test_the_local_agent_reaches_the_model_in_its_entry(full):
    with ScriptedModel(call_then_say(Call("run", {"command": "echo done > made"}))) as model:
        registry = registry_of(
            full.folder, f'[agents.local-llm-acp]\nbase_url = "{model.url}/v1"\nmodel = "m"'
        )
        result = work(full, registry["local-llm-acp"])
    assert result.ending is Ending.SUCCEEDED, result.detail
    assert (full.worktree / "made").read_text() == "done\n"
