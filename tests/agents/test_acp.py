"""The ACP driver, with a real process standing in for the agent."""

import asyncio
import time

import pytest

from supervision.agents import live_diagnosis, watch
from supervision.agents.contract import Ending, PermissionRequest
from supervision.agents.programs import LOCAL_IDS, PROGRAMS, Protocol
from supervision.engine.causes import Cause
from supervision.engine.profiles import AgentEntry
from tests.support.agents import Ear, acp_stand_in, attempt

ACP_IDS = [name for name, p in PROGRAMS.items() if p.protocol is Protocol.ACP and name not in LOCAL_IDS]
ASKS = """
    def on_prompt(params):
        kinds = ("allow_always", "allow_once", "reject_once")
        options = [{"optionId": "id-" + kind, "kind": kind} for kind in kinds]
        call = {"toolCallId": "1", "title": "Run make", "kind": "execute", "rawInput": {"command": "make"}}
        answer = ask("session/request_permission", toolCall=call, options=options)
        say(answer["result"]["outcome"]["optionId"])
        return done()
"""
RESUMES = """
    def on_resume(params):
        say("Old words. ")
        return {"result": {}} if params["sessionId"] == "kept" else error("Session not found: 404")
    on_load = on_resume
    def on_prompt(params):
        say("In " + params["sessionId"])
        return done()
"""


def prompted(folder, body, ear=None, **settings):
    return attempt(acp_stand_in(folder, f"def on_prompt(params): {body}"), folder, ear, **settings)


def test_a_turn_gives_its_text_session_and_usage(tmp_path):
    body = "say('He'); say('llo'); return done(usage={'inputTokens': 7, 'outputTokens': 2})"
    result = prompted(tmp_path, body)
    assert (result.ending, result.said, result.session_id) == (Ending.SUCCEEDED, "Hello", "s1")
    assert (result.usage.tokens, result.usage.cost_usd) == (9, None)


@pytest.mark.parametrize("step", ["initialize", "new", "prompt"])
def test_an_agent_that_dies_fails_the_attempt(tmp_path, step):
    agent = acp_stand_in(tmp_path, f"def on_{step}(params): os.kill(os.getpid(), 9)")
    result = attempt(agent, tmp_path)
    assert (result.ending, result.exit_code, result.diagnosis.cause) == (Ending.FAILED, 137, Cause.UNKNOWN)
    assert "before it had finished" in result.detail


def test_an_agent_that_exits_0_in_mid_turn_has_failed(tmp_path):
    assert prompted(tmp_path, "say('Starting.'); sys.exit(0)").ending is Ending.FAILED


def test_an_agent_that_closes_its_output_and_lingers_fails_the_attempt(tmp_path):
    result = prompted(tmp_path, "os.close(1); time.sleep(600)", timeout_seconds=10)
    assert result.ending is Ending.FAILED


def test_what_a_dying_agent_printed_is_diagnosed(tmp_path):
    result = prompted(tmp_path, "sys.exit('Error: Invalid API key')")
    assert (result.diagnosis.cause, result.detail) == (Cause.NOT_SIGNED_IN, "Error: Invalid API key")


def test_an_empty_turn_fails_as_unknown(tmp_path):
    result = prompted(tmp_path, "return done()")
    assert (result.ending, result.diagnosis.cause, result.was_empty) == (Ending.FAILED, Cause.UNKNOWN, True)


@pytest.mark.parametrize(
    "code",
    [
        "def on_new(params): return error('Authentication required', -32000)",
        "def on_prompt(params): say('Not logged in · Please run /login'); return done()",
    ],
)
def test_not_being_signed_in_is_found_at_any_step(tmp_path, code):
    assert attempt(acp_stand_in(tmp_path, code), tmp_path).diagnosis.cause is Cause.NOT_SIGNED_IN


@pytest.mark.parametrize("step", ["new", "prompt"])
@pytest.mark.parametrize("answer", [{"result": None}, {"result": [1]}, {"error": "no"}, {"error": None}, {}])
def test_a_malformed_answer_fails_the_attempt(tmp_path, step, answer):
    agent = acp_stand_in(tmp_path, f"def on_{step}(params): return {answer!r}")
    assert attempt(agent, tmp_path, timeout_seconds=10).ending is Ending.FAILED


def test_banners_unknown_notifications_and_requests_do_no_harm(tmp_path):
    body = (
        "print('Hi'); send(method='_x/y'); say(str(ask('fs/read_text_file')['error']['code'])); return done()"
    )
    result = prompted(tmp_path, body)
    assert (result.ending, result.said) == (Ending.SUCCEEDED, "-32601")


def test_an_agent_that_outstays_its_turn_has_still_succeeded(tmp_path, monkeypatch):
    monkeypatch.setattr(watch, "EXIT_GRACE_SECONDS", 0.1)
    body = "say('Done.'); send(id=2, **done()); say('More.'); time.sleep(600)"
    assert prompted(tmp_path, body).ending is Ending.SUCCEEDED


def test_a_result_is_read_after_a_10_mb_line(tmp_path):
    body = "update('tool_call', toolCallId='1', status='completed', rawOutput='x' * 10**7); return done()"
    assert prompted(tmp_path, body).ending is Ending.SUCCEEDED


@pytest.mark.parametrize("agent", ACP_IDS)
def test_a_1_mb_prompt_arrives_whole_though_the_agent_first_prints_1_mb(tmp_path, agent):
    code = """
        def on_new(params):
            send(id=1, result={"sessionId": "s1"})
            print("word " * 200_000, file=sys.stderr)
            open("got", "w").write(json.loads(sys.stdin.readline())["params"]["prompt"][0]["text"])
            sys.exit()
    """
    attempt(acp_stand_in(tmp_path, code, agent=agent, toml=""), tmp_path, prompt="x" * 1_000_000)
    assert (tmp_path / "tree/got").read_text() == "x" * 1_000_000


def test_an_agent_that_never_reads_its_long_prompt_can_be_stopped(tmp_path):
    code = "def on_new(params): send(id=1, result={'sessionId': 's1'}); time.sleep(600)"
    result = attempt(acp_stand_in(tmp_path, code), tmp_path, prompt="x" * 1_000_000, timeout_seconds=0.5)
    assert result.ending is Ending.TIMED_OUT


@pytest.mark.parametrize(
    ("grants", "option", "denied"), [(True, "id-allow_once", ()), (False, "id-reject_once", ("Run make",))]
)
def test_a_permission_is_granted_once_or_shown_as_denied(tmp_path, grants, option, denied):
    ear = Ear(grants=grants)
    result = attempt(acp_stand_in(tmp_path, ASKS), tmp_path, ear)
    assert ear.asked == [PermissionRequest("Run make", "execute", "make")]
    assert (result.said, result.denied) == (option, denied)


def test_waiting_for_a_person_counts_toward_no_limit_and_runs_under_no_event_loop(tmp_path):
    class Slow(Ear):
        def permission(self, request):
            with pytest.raises(RuntimeError):  # Django would refuse to query
                asyncio.get_running_loop()
            time.sleep(2.2)
            return True

    agent = acp_stand_in(tmp_path, ASKS.replace("return done()", "time.sleep(0.2); return done()"))
    attempt(agent, tmp_path)  # The first attempt loads the protocol's library, within its own time limit.
    result = attempt(agent, tmp_path, Slow(), timeout_seconds=2, idle_seconds=2)
    assert result.ending is Ending.SUCCEEDED


def test_a_listeners_error_ends_the_agent_and_is_raised(tmp_path):
    class Broken(Ear):
        def permission(self, request):
            raise LookupError

    with pytest.raises(LookupError):
        attempt(acp_stand_in(tmp_path, ASKS), tmp_path, Broken())
    assert attempt(acp_stand_in(tmp_path, ASKS), tmp_path).ending is Ending.SUCCEEDED  # the lock is free


@pytest.mark.parametrize(
    ("capabilities", "session", "used"),
    [
        ({"loadSession": True}, "kept", "kept"),
        ({"sessionCapabilities": {"resume": {}}}, "kept", "kept"),
        ({"loadSession": True}, "lost", "s1"),
        ({}, "kept", "s1"),
    ],
)
def test_a_conversation_is_resumed_where_it_can_be_without_its_replay(tmp_path, capabilities, session, used):
    agent = acp_stand_in(tmp_path, f"{RESUMES}    CAPABILITIES = {capabilities}")
    result = attempt(agent, tmp_path, resume_session=session)
    assert (result.ending, result.said, result.session_id) == (Ending.SUCCEEDED, f"In {used}", used)


@pytest.mark.parametrize(
    ("limit", "ending"),
    [({"max_cost_usd": 1.0}, Ending.OVER_BUDGET), ({"max_context_share": 0.5}, Ending.CONTEXT_SHARE)],
)
def test_a_ceiling_cuts_a_running_turn(tmp_path, limit, ending):
    body = "update('usage_update', used=9, size=10, cost={'amount': 1.5}); time.sleep(600)"
    result = prompted(tmp_path, body, **limit)
    assert (result.ending, result.usage.cost_usd) == (ending, 1.5)


def test_a_key_is_masked_even_when_it_comes_in_pieces(tmp_path):
    ear = Ear()
    result = prompted(
        tmp_path, "[say(piece) for piece in ['It is sk-', 'ant-', *'a1B2' * 10]]; return done()", ear
    )
    assert ear.text == result.said == "It is [masked]"


def test_claudes_adapter_gets_its_options_in_the_session(tmp_path):
    code = "def on_new(params): sys.exit(json.dumps(params['_meta']['claudeCode']['options']))"
    agent = acp_stand_in(tmp_path, code, agent="claude-cli-acp", toml="")
    result = attempt(agent, tmp_path, entry=AgentEntry(agent.id, model="opus"))
    assert result.detail == '{"model": "opus"}'


@pytest.mark.parametrize(("then", "cause"), [("", Cause.NOT_SIGNED_IN), ("say('All done.')", None)])
def test_copilots_own_error_fails_the_turn_even_after_work_unless_it_goes_on(tmp_path, then, cause):
    code = f"""
        def on_prompt(params):
            update("tool_call", toolCallId="1", status="completed")
            say("Info: The request failed. Retrying...")
            say("Error: Authentication failed (HTTP 401).")
            {then}
            return done()
    """
    diagnosis = attempt(acp_stand_in(tmp_path, code, agent="copilot-cli-acp", toml=""), tmp_path).diagnosis
    assert (diagnosis and diagnosis.cause) is cause


@pytest.mark.parametrize(
    "retry",
    [
        "send(method='_claude/sdkMessage', params={'message': {"
        "'type': 'system', 'subtype': 'api_retry', 'error_status': 401}})",
        "update('session_info_update', _meta={'codex': {'error': {'message': 'Retrying: HTTP 401'}}})",
    ],
)
def test_an_adapter_that_keeps_retrying_a_refused_key_is_ended(tmp_path, monkeypatch, retry):
    monkeypatch.setattr(live_diagnosis, "SETTLE_SECONDS", 0)
    result = prompted(tmp_path, f"{retry}; {retry}; time.sleep(600)", timeout_seconds=10)
    assert result.diagnosis.cause is Cause.NOT_SIGNED_IN


@pytest.mark.parametrize(
    ("before", "cause"),
    [
        ("pass", Cause.CONTEXT_OVERFLOW),
        ("update('usage_update', used=95, size=100); say('And then')", Cause.CONTEXT_OVERFLOW),
        (
            "update('usage_update', used=5, size=100); update('tool_call', toolCallId='a')",
            Cause.CONTEXT_OVERFLOW,
        ),
        ("update('usage_update', used=5, size=100); say('And then')", Cause.UNKNOWN),
    ],
)
def test_max_tokens_is_a_full_context_unless_a_reply_was_cut_with_room_left(tmp_path, before, cause):
    assert prompted(tmp_path, f"{before}; return done(stopReason='max_tokens')").diagnosis.cause is cause


@pytest.mark.parametrize(
    ("environment", "accepts", "cause"),
    [
        ({"OPENAI_API_KEY": "fake"}, True, None),
        ({"CODEX_API_KEY": "fake"}, False, Cause.NOT_SIGNED_IN),
        ({}, True, Cause.NOT_SIGNED_IN),
    ],
)
def test_codexs_adapter_is_told_once_to_sign_in_with_its_key(tmp_path, environment, accepts, cause):
    code = f"""
        signed_in = []
        def on_initialize(params):
            return {{"result": {{"protocolVersion": 1, "authMethods": [{{"id": "api-key"}}]}}}}
        def on_authenticate(params):
            signed_in.append(params["methodId"])
            return {{"result": {{}}}}
        def on_new(params):
            if signed_in == ["api-key"] and {accepts}:
                return {{"result": {{"sessionId": "s1"}}}}
            return error("Authentication required", -32000)
        def on_prompt(params):
            say("Hello.")
            return done()
    """
    agent = acp_stand_in(tmp_path, code, agent="codex-cli-acp", toml="")
    diagnosis = attempt(agent, tmp_path, environment=environment).diagnosis
    assert (diagnosis and diagnosis.cause) is cause


def test_an_elicitation_is_closed_and_becomes_the_turns_question(tmp_path):
    script = """
    def on_initialize(params):
        assert params["clientCapabilities"]["elicitation"] == {"form": {}}
        return {"result": {"protocolVersion": 1}}
    def on_prompt(params):
        fields = {"unit": {"type": "string", "title": "Unit", "oneOf": [{"const": "c", "title": "Cents"}]}}
        fields["tax"] = {"type": "array", "items": {"enum": ["VAT", "none"]}}
        form = {"type": "object", "properties": fields}
        answer = ask("elicitation/create", mode="form", message="How to price?", requestedSchema=form)
        say(answer["result"]["action"])
        return done()
    """
    result = attempt(acp_stand_in(tmp_path, script), tmp_path)
    assert (result.ending, result.said) == (Ending.SUCCEEDED, "cancel")
    assert result.question == "How to price?\n- Unit (Cents)\n- tax (VAT / none)"
