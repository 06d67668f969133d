"""The CLI driver, with real processes standing in for agents."""

import json
import os

import pytest

from supervision.agents import live_diagnosis, watch
from supervision.agents.contract import Ending
from supervision.agents.programs import PROGRAMS, Protocol
from supervision.agents.registry import load_registry
from supervision.engine.causes import Cause
from supervision.engine.profiles import AgentEntry
from supervision.engine.stages import Autonomy
from supervision.engine.transcript import Usage
from tests.support.agents import Ear, attempt, registry_of, stand_in
from tests.support.needs import shared

SUCCESS = {"type": "result", "subtype": "success", "is_error": False, "result": "Done.", "session_id": "s1"}
CLI_IDS = [name for name, program in PROGRAMS.items() if program.protocol is not Protocol.ACP]
KEY = "sk-ant-" + "a1B2" * 10


def prints(*events):
    return "".join(f"print({json.dumps(event)!r})\n" for event in events)


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(watch, "EXIT_GRACE_SECONDS", 0.2)
    monkeypatch.setattr(live_diagnosis, "LOOK_EVERY_SECONDS", 0.05)
    monkeypatch.setattr(live_diagnosis, "SETTLE_SECONDS", 0.2)
    monkeypatch.setattr(live_diagnosis, "PATIENT_SETTLE_SECONDS", 0.2)


def test_a_text_agent_that_reads_to_the_end_of_its_input_finishes_in_the_worktree(tmp_path):
    result = attempt(stand_in(tmp_path, "open('got', 'w').write(sys.stdin.read()); print('Done.')"), tmp_path)
    assert (result.ending, result.last_words, result.usage.cost_usd) == (Ending.SUCCEEDED, "Done.", None)
    assert (tmp_path / "tree/got").read_text() == "Do the task."


def test_an_agent_that_reports_success_and_never_exits_has_succeeded(tmp_path):
    result = attempt(stand_in(tmp_path, prints(SUCCESS) + "time.sleep(600)", agent="claude-cli"), tmp_path)
    assert (result.ending, result.exit_code, result.session_id) == (Ending.SUCCEEDED, None, "s1")


def test_an_agent_that_prints_an_auth_error_and_hangs_is_not_signed_in(tmp_path):
    code = "print('Error: OAuth token has expired. Please log in again.', file=sys.stderr); time.sleep(600)"
    result = attempt(stand_in(tmp_path, code), tmp_path)
    assert (result.ending, result.diagnosis.cause) == (Ending.FAILED, Cause.NOT_SIGNED_IN)


@pytest.mark.parametrize("pause", [0.01, 0.1])
def test_an_agent_that_retries_a_dead_endpoint_is_ended(tmp_path, pause):
    retry = {"type": "error", "message": "Reconnecting... waiting for network (connection refused)"}
    code = f"while True:\n  {prints(retry)}  time.sleep({pause})"
    result = attempt(stand_in(tmp_path, code, agent="codex-cli"), tmp_path, timeout_seconds=10)
    assert (result.ending, result.diagnosis.cause) == (Ending.FAILED, Cause.NETWORK)


def test_an_agent_that_recovers_from_an_error_is_left_to_work(tmp_path, monkeypatch):
    monkeypatch.setattr(live_diagnosis, "SETTLE_SECONDS", 1)
    retry = {"type": "system", "subtype": "api_retry", "error_status": 401, "error": "authentication_failed"}
    work = {"type": "assistant", "message": {"content": [{"type": "text", "text": "Reading."}]}}
    code = f"{prints(retry)}time.sleep(0.2)\n{prints(work)}time.sleep(1.2)\n{prints(SUCCESS)}"
    assert attempt(stand_in(tmp_path, code, agent="claude-cli"), tmp_path).ending is Ending.SUCCEEDED


def test_retry_lines_are_no_sign_of_life_and_name_the_cause_of_the_stall(tmp_path):
    retry = {"type": "system", "subtype": "api_retry", "error_status": 429, "error": "rate_limit"}
    agent = stand_in(tmp_path, f"while True:\n  {prints(retry)}  time.sleep(0.1)", agent="claude-cli")
    assert attempt(agent, tmp_path, idle_seconds=1.5).diagnosis.cause is Cause.RATE_LIMITED


@pytest.mark.parametrize("agent", CLI_IDS)
def test_a_1_mb_prompt_arrives_whole_though_the_agent_first_prints_1_mb(tmp_path, agent):
    code = "print('word ' * 200_000, file=sys.stderr); open('got', 'wb').write(sys.stdin.buffer.read())"
    prompt = "é" + "x" * 1_000_000
    attempt(stand_in(tmp_path, code, agent=agent), tmp_path, prompt=prompt)
    assert (tmp_path / "tree/got").read_text() == prompt


def test_a_prompt_over_the_agents_own_limit_is_refused_before_it_starts(tmp_path):
    agent = stand_in(tmp_path, "open('started', 'w')", agent="codex-cli")
    result = attempt(agent, tmp_path, prompt="x" * 1_048_577)
    assert result.diagnosis.cause is Cause.CONTEXT_OVERFLOW
    assert "1,048,577 characters, and codex-cli takes at most 1,048,576" in result.detail
    assert not (tmp_path / "tree/started").exists()


@pytest.mark.parametrize(
    "code",
    ["print('bad flag', file=sys.stderr)\n", prints(SUCCESS | {"is_error": True, "result": "bad flag"})],
)
def test_an_unknown_failure_shows_what_the_agent_said(tmp_path, code):
    result = attempt(stand_in(tmp_path, code + "sys.exit(2)", agent="claude-cli"), tmp_path)
    assert (result.diagnosis.cause, result.detail, result.exit_code) == (Cause.UNKNOWN, "bad flag", 2)


def test_a_result_is_read_after_a_10_mb_line(tmp_path):
    code = """
        block = {"type": "tool_result", "tool_use_id": "1", "content": "x" * 10_000_000}
        print(json.dumps({"type": "user", "message": {"content": [block]}}))
    """
    priced = SUCCESS | {"total_cost_usd": 0.25}
    ear = Ear()
    result = attempt(stand_in(tmp_path, f"{code}    {prints(priced)}", agent="claude-cli"), tmp_path, ear)
    assert (result.ending, result.usage.cost_usd, ear.usages) == (Ending.SUCCEEDED, 0.25, [result.usage])
    assert len(ear.text) < 100_000


def test_nul_bad_bytes_and_a_split_emoji_become_storable_text(tmp_path):
    code = r"os.write(1, b'a\0b \xff \xf0\x9f'); time.sleep(0.2); os.write(1, b'\x8e\x89\n')"
    ear = Ear()
    result = attempt(stand_in(tmp_path, code), tmp_path, ear)
    assert ear.text == result.last_words == "a\ufffdb \ufffd 🎉"


def test_keys_are_masked_in_the_transcript_and_the_result(tmp_path):
    code = f"print('{KEY}', os.environ['MY_TOKEN']); sys.exit('Error: bad ' + os.environ['MY_TOKEN'])"
    ear = Ear()
    result = attempt(stand_in(tmp_path, code, toml='env = {MY_TOKEN = "q8w7e6r5t4y3"}'), tmp_path, ear)
    assert "[masked] [masked]" in ear.text
    assert result.detail == "Error: bad [masked]"
    assert "q8w7" not in f"{result} {ear}" and KEY not in f"{result} {ear}"


def test_a_flood_of_lines_arrives_whole_in_a_few_entries(tmp_path):
    ear = Ear()
    attempt(stand_in(tmp_path, r"print('\n'.join(map(str, range(100_000))))"), tmp_path, ear)
    assert ear.text.split("\n") == [str(number) for number in range(100_000)]
    assert len(ear.heard) < 1_000


@pytest.mark.parametrize(
    ("settings", "stop_at", "ending"),
    [
        ({}, "Started", Ending.STOPPED),
        ({"timeout_seconds": 0.5}, None, Ending.TIMED_OUT),
        ({"idle_seconds": 1.5}, None, Ending.STALLED),
    ],
)
def test_a_sleeping_agent_is_ended(tmp_path, settings, stop_at, ending):
    ear = Ear(stop_at=stop_at)
    result = attempt(stand_in(tmp_path, "print('Started'); time.sleep(600)"), tmp_path, ear, **settings)
    assert (result.ending, result.exit_code) == (ending, None)
    assert [busy for _, busy in ear.silences] == ([False] if ending is Ending.STALLED else [])


def test_an_open_tool_call_is_a_busy_silence_and_no_stall(tmp_path):
    call = {"type": "assistant", "message": {"content": [{"type": "tool_use", "id": "1", "name": "Bash"}]}}
    agent = stand_in(tmp_path, f"{prints(call)}time.sleep(1.5)\n{prints(SUCCESS)}", agent="claude-cli")
    ear = Ear()
    assert attempt(agent, tmp_path, ear, idle_seconds=0.8).ending is Ending.SUCCEEDED
    assert ear.silences[-1][1] is True


def test_a_program_that_is_missing_or_cannot_run_is_told_apart(tmp_path):
    (tmp_path / "plain").write_text("#!/bin/sh\n")
    (tmp_path / "orphan").write_text("#!/no/such/interpreter\n")
    (tmp_path / "orphan").chmod(0o755)
    names = {"absent": Cause.NOT_INSTALLED, "plain": Cause.BLOCKED, "orphan": Cause.NOT_INSTALLED}
    registry = registry_of(tmp_path, "".join(f'agents.{n}.command = ["{tmp_path / n}"]\n' for n in names))
    assert {name: attempt(registry[name], tmp_path).diagnosis.cause for name in names} == names


def test_an_agent_that_is_not_installed_says_how_to_install_it(tmp_path):
    result = attempt(load_registry()["gemini-cli"], tmp_path, environment={"PATH": str(tmp_path)})
    assert result.diagnosis.cause is Cause.NOT_INSTALLED
    assert "npm install -g @google/gemini-cli" in result.diagnosis.fix


def test_settings_and_options_reach_a_built_in_agent(tmp_path):
    toml = 'args = ["--x"]\nenv = {ADDED = "1"}\nunset_env = ["DROPPED"]'
    code = "print(*sys.argv[1:], os.environ.get('ADDED'), os.environ.get('DROPPED'))"
    result = attempt(
        stand_in(tmp_path, code, agent="claude-cli", toml=toml),
        tmp_path,
        entry=AgentEntry("claude-cli", model="opus", max_cost_usd=2.5),
        environment={"DROPPED": "1", "PATH": os.defpath},
        autonomy=Autonomy.ASSISTED,
    )
    assert result.said.endswith("--permission-mode acceptEdits --model opus --max-budget-usd 2.5 --x 1 None")


def test_a_users_signal_names_the_cause(tmp_path):
    toml = 'signals = [{cause = "quota-exhausted", pattern = "out of beans", fix = "Buy beans."}]'
    diagnosis = attempt(stand_in(tmp_path, "sys.exit('Out of beans')", toml=toml), tmp_path).diagnosis
    assert (diagnosis.cause, diagnosis.fix) == (Cause.QUOTA, "Buy beans.")


def test_a_session_that_the_agent_has_lost_is_started_afresh(tmp_path):
    code = f"if '--resume' in sys.argv: sys.exit('No conversation found')\n{prints(SUCCESS)}"
    ear = Ear()
    result = attempt(stand_in(tmp_path, code, agent="claude-cli"), tmp_path, ear, resume_session="old")
    assert (result.ending, result.session_id) == (Ending.SUCCEEDED, "s1")
    assert "No conversation found" in ear.text


@pytest.mark.parametrize(
    ("session", "reported", "own"), [("s1", 1.25, 0.25), ("s1", 0.5, 0.5), ("s0", 1.25, 1.25)]
)
def test_a_resumed_session_is_not_charged_again_for_its_past(tmp_path, session, reported, own):
    agent = stand_in(tmp_path, prints(SUCCESS | {"total_cost_usd": reported}), agent="claude-cli")
    result = attempt(agent, tmp_path, resume_session=session, session_usage=Usage(cost_usd=1.0))
    assert result.usage.cost_usd == own


def test_a_session_id_is_never_taken_for_a_flag():
    agent = load_registry()["codex-cli"]
    assert agent.arguments(AgentEntry(agent.id), Autonomy.ASSISTED, "s1")[-3:] == ["resume", "s1", "-"]
    assert "--yolo" not in agent.arguments(AgentEntry(agent.id), Autonomy.ASSISTED, "--yolo")
    assert (agent.resume_command("s1"), agent.resume_command("--yolo")) == ("codex resume s1", None)


@pytest.mark.parametrize("program", ["claude", "copilot"])
def test_a_recorded_denial_is_shown(tmp_path, program):
    recording = shared(f"agents/recordings/{program}/edit_not_permitted.json")
    agent = stand_in(
        tmp_path, f"print(json.load(open({str(recording)!r}))['stdout'])", agent=f"{program}-cli"
    )
    [denied] = attempt(agent, tmp_path).denied
    assert "hello.txt" in denied


def test_opencodes_own_settings_are_kept_beside_the_one_that_zqk_needs():
    own = {"OPENCODE_CONFIG_CONTENT": '{"model": "a/b", "experimental": {"batch_tool": true}}'}
    environment = load_registry()["opencode-cli"].environment(own, Autonomy.ASSISTED)
    assert json.loads(environment["OPENCODE_CONFIG_CONTENT"]) == {
        "model": "a/b",
        "experimental": {"batch_tool": True, "continue_loop_on_deny": True},
    }
