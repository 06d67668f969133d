"""Every built-in program that can be installed, through `run_agent`. Opt-in: they are over 2 GB."""

import os
import re
from pathlib import Path

import pytest

from supervision.agents.contract import Ending
from supervision.agents.conversations import take_over_command
from supervision.agents.registry import load_registry
from supervision.engine.causes import Cause
from supervision.engine.stages import Autonomy
from supervision.processes.sandbox.grants import UNCONFINED
from tests.support.agents import Ear, attempt
from tests.support.isolation import isolated
from tests.support.real_agents import (
    FAKE_KEY,
    point_at,
    refusal,
    shell_call,
    subagent_call,
    work_without_end,
    write_call,
)
from tests.support.repos import make_repo, write_files
from tests.support.scripted_model import INPUT_TOKENS, Call, Say, ScriptedModel, call_then_say

pytestmark = pytest.mark.opt_in

FAMILIES = ("claude", "codex", "copilot", "gemini", "opencode")
AGENTS = [f"{family}-cli{protocol}" for family in FAMILIES for protocol in ("", "-acp")]


def run(agent, folder, step, ear=None, **settings):
    if not (folder / "tree").exists():
        make_repo(folder / "tree", {"a.txt": "a"})
    with ScriptedModel(step) as model:
        point_at(agent, model.url)
        return attempt(load_registry()[agent], folder, ear, environment=dict(os.environ), **settings), model


@pytest.mark.parametrize("agent", AGENTS)
@isolated
def test_it_writes_a_file_and_resumes_that_conversation(tmp_path, agent):
    file = tmp_path / "tree/b.txt"
    first, _ = run(agent, tmp_path, call_then_say(write_call(agent, str(file), "hi\n"), "Saw a pelican."))
    assert (first.ending, file.read_text()) == (Ending.SUCCEEDED, "hi\n")
    second, model = run(
        agent, tmp_path, Say("Yes."), resume_session=first.session_id, session_usage=first.usage
    )
    assert second.ending is Ending.SUCCEEDED and any("pelican" in request.text for request in model.requests)
    assert second.usage.input_tokens in (INPUT_TOKENS, None)
    assert not first.usage.cost_usd or second.usage.cost_usd < first.usage.cost_usd


@pytest.mark.parametrize("agent", AGENTS)
@isolated
def test_it_finds_no_other_conversation_and_a_person_can_take_its_own_over(tmp_path, agent):
    def outside_the_sandbox(folder, reply, **settings):
        return run(agent, folder, Say(reply), sandbox=UNCONFINED, **settings)

    def has_heard(model, word):
        return any(word in request.text for request in model.requests)

    (tmp_path / "other").mkdir()
    outside_the_sandbox(tmp_path / "other", "Saw a walrus.")
    search = shell_call(agent, "grep -rlas 'wal[r]us' ~ > found; grep -rlas 'Do the tas[k]' ~ > own")
    first, _ = run(agent, tmp_path, call_then_say(search, "Saw a pelican."))
    assert (tmp_path / "tree/found").read_text() == ""
    assert (tmp_path / "tree/own").read_text() or "opencode" in agent  # Its database has moved.

    command = take_over_command(load_registry()[agent], first.session_id, tmp_path / "tree")
    os.environ.update(re.findall(r"^(\w+)=(\S+)", command))
    _, model = outside_the_sandbox(tmp_path, "Saw a heron.", resume_session=first.session_id)
    assert has_heard(model, "pelican")
    os.environ.pop("OPENCODE_DB", None)
    _, model = run(agent, tmp_path, Say("Yes."), resume_session=first.session_id)
    assert has_heard(model, "pelican") and has_heard(model, "heron")


@pytest.mark.parametrize("agent", ["claude-cli", "claude-cli-acp", "opencode-cli", "opencode-cli-acp"])
@isolated
def test_a_subagents_tokens_are_counted(tmp_path, agent):
    write = write_call(agent, str(tmp_path / "tree/b.txt"), "hi\n")

    def step(request):
        return call_then_say(subagent_call(agent) if "Do the task." in request.text else write)(request)

    result, model = run(agent, tmp_path, step)
    assert (tmp_path / "tree/b.txt").exists()
    # Two requests are the agent's and two the subagent's. Only Claude also counts the one for a title.
    assert result.usage.input_tokens == INPUT_TOKENS * (len(model.requests) if "claude" in agent else 4)


@pytest.mark.parametrize("agent", ["claude-cli", "claude-cli-acp"])
@isolated
def test_claude_is_stopped_at_what_is_left_however_much_its_session_has_spent(tmp_path, agent):
    write = write_call(agent, str(tmp_path / "tree/b.txt"), "hi\n")
    first, model = run(agent, tmp_path, call_then_say(write))
    per_reply = first.usage.cost_usd / len(model.requests)
    resumed = {"resume_session": first.session_id, "session_usage": first.usage}
    second, model = run(agent, tmp_path, write, max_cost_usd=2.5 * per_reply, **resumed)
    assert (second.ending, len(model.requests)) == (Ending.OVER_BUDGET, 3)
    assert second.usage.cost_usd == pytest.approx(3 * per_reply)


@pytest.mark.parametrize("agent", [agent for agent in AGENTS if "copilot" not in agent])
@isolated
def test_a_token_ceiling_stops_it_within_one_reply(tmp_path, agent):
    result, replies = work_without_end(agent, tmp_path, max_tokens=200)
    assert (result.ending, replies) == (Ending.OVER_BUDGET, 2)
    assert result.usage.input_tokens == 2 * INPUT_TOKENS


@pytest.mark.parametrize("agent", [agent for agent in AGENTS if "codex" not in agent])  # it has a sandbox
@isolated
def test_a_command_is_denied_when_supervised_and_runs_when_autonomous(tmp_path, agent):
    step = call_then_say(shell_call(agent, """node -e "require('fs').writeFileSync('made', '')" """))
    supervised, _ = run(agent, tmp_path, step, Ear(grants=False), autonomy=Autonomy.ASSISTED)
    assert len(supervised.denied) == 1 and not (tmp_path / "tree/made").exists()
    assert (supervised.ending, supervised.said) == (Ending.SUCCEEDED, "Done.") or "copilot" in agent
    autonomous, _ = run(agent, tmp_path, step)
    assert autonomous.denied == () and (tmp_path / "tree/made").exists()


@pytest.mark.parametrize("agent", AGENTS)
@isolated
def test_a_refused_key_is_not_signed_in(tmp_path, agent):
    result, _ = run(agent, tmp_path, refusal(agent, "401"))
    assert (result.ending, result.diagnosis.cause) == (Ending.FAILED, Cause.NOT_SIGNED_IN)


@pytest.mark.parametrize("agent", ["opencode-cli"])
@isolated
def test_autonomous_opencode_reads_dotenv_and_outside_folders(tmp_path, agent):
    os.environ["ZQK_SANDBOX"] = "off"  # It would hide the folder.
    write_files(tmp_path, {"outside/a.env": "a pelican"})
    result, model = run(
        agent, tmp_path, call_then_say(Call("read", {"filePath": str(tmp_path / "outside/a.env")}))
    )
    assert result.denied == () and "a pelican" in model.requests[-1].text


@pytest.mark.parametrize("agent", ["codex-cli-acp"])
@pytest.mark.parametrize(("tier", "saved_key"), [("full", None), ("files", None), ("full", "saved-key")])
@isolated
def test_codexs_adapter_uses_a_sign_in_or_else_a_key_that_it_never_saves(tmp_path, agent, tier, saved_key):
    os.environ["ZQK_SANDBOX"] = tier
    if saved_key:
        write_files(Path.home(), {".codex/auth.json": f'{{"OPENAI_API_KEY": "{saved_key}"}}'})
    make_repo(tmp_path / "tree", {"a.txt": "a"})
    with ScriptedModel(Say("Done.")) as model:
        point_at(agent, model.url)
        config = Path.home() / ".codex/config.toml"
        config.write_text(
            config.read_text().replace('env_key = "OPENAI_API_KEY"', "requires_openai_auth = true")
        )
        result = attempt(load_registry()[agent], tmp_path, environment=dict(os.environ))
    assert result.ending is Ending.SUCCEEDED
    assert f"Bearer {saved_key or FAKE_KEY}" in model.requests[0].headers.values()
    files = (path for path in Path.home().rglob("*") if path.is_file())
    assert [path for path in files if FAKE_KEY.encode() in path.read_bytes()] == []
