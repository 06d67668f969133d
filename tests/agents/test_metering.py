import json
import os

import pytest

from supervision.agents import metering
from supervision.agents.contract import CostReport, Ending
from supervision.engine.profiles import AgentEntry
from supervision.engine.transcript import Usage
from tests.support.agents import Ear, acp_stand_in, attempt, stand_in
from tests.support.isolation import isolated
from tests.support.needs import shared
from tests.support.real_agents import work_without_end
from tests.support.scripted_model import INPUT_TOKENS, OUTPUT_TOKENS
from tests.support.streams import claude_reply, claude_result, lines

HANG = "time.sleep(600)"
SESSION = "0123abcd-0000-4000-8000-000000000000"


def prints(*events):
    return f"print({lines(*events)!r}, end='')\n"


def time_limit(ending):
    return 2 if ending is Ending.TIMED_OUT else 60


def claude(folder, *events, then=""):
    return stand_in(folder, prints(*events) + then, agent="claude-cli")


@pytest.mark.parametrize(
    ("limit", "ending"),
    [
        ({"max_cost_usd": 2.0}, Ending.OVER_BUDGET),
        ({"max_tokens": 200_000}, Ending.OVER_BUDGET),
        ({"max_context_share": 0.5}, Ending.CONTEXT_SHARE),
        ({}, Ending.TIMED_OUT),
    ],
)
def test_an_agent_that_is_cut_off_has_the_usage_of_its_replies(tmp_path, limit, ending):
    agent = claude(tmp_path, claude_reply("a", 900_000, 1000), then=HANG)
    ear = Ear()
    result = attempt(agent, tmp_path, ear, timeout_seconds=time_limit(ending), **limit)
    assert (result.ending, result.cost_report) == (ending, CostReport.REPORTED)
    assert ear.usages == [result.usage] == [Usage(900_000, 1000, 2.715, is_estimate=True)]


@pytest.mark.parametrize("limit", [{"max_cost_usd": 2.0}, {"max_tokens": 9}, {"max_context_share": 0.5}])
def test_prices_are_loaded_before_an_agent_with_a_limit_starts(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(metering, "load_table", (tmp_path / "loaded").touch)
    agent = stand_in(tmp_path, "print(os.path.exists('../loaded'))")
    assert attempt(agent, tmp_path).said == "False"
    assert attempt(agent, tmp_path, **limit).said == "True"


@pytest.mark.parametrize(
    ("model", "ending"),
    [("claude-sonnet-4-6", Ending.CONTEXT_SHARE), ("claude-sonnet-4-6[1m]", Ending.TIMED_OUT)],
)
def test_the_context_share_is_of_the_window_that_claude_code_uses(tmp_path, model, ending):
    start = {"type": "system", "subtype": "init", "model": model}
    agent = claude(tmp_path, start, claude_reply("a", 150_000, 10), then=HANG)
    result = attempt(agent, tmp_path, max_context_share=0.5, timeout_seconds=time_limit(ending))
    assert (result.ending, result.usage.input_tokens) == (ending, 150_000)


@pytest.mark.parametrize(("own", "left", "cap"), [(None, 0.1 + 0.2, "0.3"), (5, 2.0, "2.0"), (1, 2.0, "1")])
def test_claude_is_given_the_lower_of_its_own_cap_and_what_is_left(tmp_path, own, left, cap):
    agent = stand_in(tmp_path, "print(*sys.argv[1:])", agent="claude-cli")
    result = attempt(agent, tmp_path, entry=AgentEntry(agent.id, max_cost_usd=own), max_cost_usd=left)
    assert result.said.endswith(f"--max-budget-usd {cap}")


@pytest.mark.parametrize(("own", "ending"), [(None, Ending.OVER_BUDGET), (0.5, Ending.FAILED)])
def test_stopping_itself_at_what_was_left_is_the_budgets_doing(tmp_path, own, ending):
    end = {"type": "result", "subtype": "error_max_budget_usd", "total_cost_usd": 1.0}
    agent = claude(tmp_path, end, then="sys.exit(1)")
    result = attempt(agent, tmp_path, entry=AgentEntry(agent.id, max_cost_usd=own), max_cost_usd=1.0)
    assert (result.ending, result.usage.cost_usd) == (ending, 1.0)


@pytest.mark.parametrize(
    ("code", "report"),
    [
        ("sys.exit('Error: 429 Too Many Requests')", CostReport.NO_REPLY),
        ("print('Error: 401 Unauthorized'); sys.exit(1)", CostReport.NO_REPLY),
        ("print('I edited the cart.'); sys.exit('Error: 429 Too Many Requests')", CostReport.CUT_OFF),
        (HANG, CostReport.CUT_OFF),
        ("print('I edited the cart.')", CostReport.UNREPORTED),
    ],
)
def test_the_result_says_why_there_is_no_cost(tmp_path, code, report):
    result = attempt(stand_in(tmp_path, code), tmp_path, timeout_seconds=0.3 if code == HANG else 60)
    assert (result.cost_report, result.usage) == (report, Usage())


@pytest.mark.parametrize(
    ("recording", "report"),
    [
        ("claude/quota_exhausted", CostReport.NO_REPLY),
        ("codex/http_500", CostReport.NO_REPLY),
        ("gemini/context_overflow", CostReport.NO_REPLY),
        ("copilot/http_401", CostReport.NO_REPLY),
        ("opencode/http_401", CostReport.NO_REPLY),
        ("gemini/success_default_model", CostReport.REPORTED),
        ("codex/success", CostReport.UNREPORTED),
        ("copilot/success", CostReport.UNREPORTED),
    ],
)
def test_recorded_attempts_say_how_far_their_cost_is_known(tmp_path, recording, report):
    recorded = json.loads(shared(f"agents/recordings/{recording}.json").read_text())
    code = f"print({recorded['stdout']!r}); sys.exit({recorded['exit_code']})"
    agent = stand_in(tmp_path, code, agent=f"{recording.partition('/')[0]}-cli")
    assert attempt(agent, tmp_path, environment={"HOME": str(tmp_path)}).cost_report is report


@pytest.mark.parametrize(
    ("variable", "notional"), [("CLAUDE_CODE_OAUTH_TOKEN", 0.5), ("ANTHROPIC_API_KEY", 0)]
)
def test_a_subscriptions_cost_is_notional(tmp_path, variable, notional):
    agent = claude(tmp_path, claude_result("Done.") | {"total_cost_usd": 0.5})
    usage = attempt(agent, tmp_path, environment={variable: "fake-secret", "PATH": os.defpath}).usage
    assert (usage.cost_usd, usage.notional_usd) == (0.5, notional)


@pytest.mark.parametrize(
    ("toml", "cost"),
    [
        ('args = ["-m", "gpt-5.5"]', 5.0),
        ("""args = ["-c", 'model="gpt-5.5"']""", 5.0),
        ('args = ["-m", "gpt-5.5"]\nprovider = "local"', None),
    ],
)
def test_a_paid_agents_tokens_are_priced_by_the_model_in_its_arguments(tmp_path, toml, cost):
    code = prints({"type": "turn.completed", "usage": {"input_tokens": 1_000_000, "output_tokens": 0}})
    assert attempt(stand_in(tmp_path, code, agent="codex-cli", toml=toml), tmp_path).usage.cost_usd == cost


def test_a_resumed_acp_session_is_not_charged_again_for_its_past(tmp_path):
    code = """
        CAPABILITIES["loadSession"] = True
        on_load = lambda params: {"result": {}}
        def on_prompt(params):
            say("Hi."); update("usage_update", used=1, size=9, cost={"amount": 1.25, "currency": "USD"})
            time.sleep(0.3)
            return done()
    """
    resumed = {"resume_session": "old", "session_usage": Usage(cost_usd=1.0)}
    result = attempt(acp_stand_in(tmp_path, code), tmp_path, max_cost_usd=0.5, **resumed)
    assert (result.ending, result.usage.cost_usd) == (Ending.SUCCEEDED, 0.25)


def test_a_session_log_gives_only_this_attempts_whole_lines(tmp_path):
    def reply(year, thread_total):
        info = {
            "last_token_usage": {"input_tokens": 1000},
            "total_token_usage": {"total_tokens": thread_total},
        }
        return {"timestamp": f"{year}-01-01T00:00:00Z", "payload": {"type": "token_count", "info": info}}

    log = tmp_path / f".codex/sessions/2026/01/01/rollout-2026-{SESSION}.jsonl"
    log.parent.mkdir(parents=True)
    model = {"type": "turn_context", "payload": {"model": "gpt-5.5"}}
    whole = lines(model, reply(2001, 1000), reply(2999, 1000), reply(2999, 2000), reply(2999, 2000))
    log.write_text(f"not JSON\n{whole}{json.dumps(reply(2999, 3000))}")
    agent = stand_in(tmp_path, prints({"type": "thread.started", "thread_id": SESSION}), agent="codex-cli")
    usage = attempt(agent, tmp_path, environment={"HOME": str(tmp_path)}).usage
    assert (usage.input_tokens, usage.cost_usd) == (1000, 0.005)


def test_codexs_subagents_count_once_and_other_sessions_not_at_all(tmp_path):
    def reply(tokens, thread_total):
        info = {
            "last_token_usage": {"input_tokens": tokens},
            "total_token_usage": {"total_tokens": thread_total},
        }
        return {"timestamp": "2999-01-01T00:00:00Z", "payload": {"type": "token_count", "info": info}}

    def log(number, thread, *replies, **header):
        path = tmp_path / f".codex/sessions/2026/01/01/rollout-{number}-{thread}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(lines({"type": "session_meta", "payload": {"id": thread, **header}}, *replies))

    log(1, SESSION, reply(1, 1))
    log(2, "forked", reply(1, 1), reply(20, 21), parent_thread_id=SESSION)
    log(3, "twin", reply(1, 1), reply(20, 21), parent_thread_id=SESSION)
    log(4, "nested", reply(300, 300), source={"subagent": {"thread_spawn": {"parent_thread_id": "forked"}}})
    log(5, "unrelated", reply(4000, 4000), parent_thread_id="another")
    agent = stand_in(tmp_path, prints({"type": "thread.started", "thread_id": SESSION}), agent="codex-cli")
    assert attempt(agent, tmp_path, environment={"HOME": str(tmp_path)}).usage.input_tokens == 341


@pytest.mark.slow
@pytest.mark.real_agent
@pytest.mark.parametrize("agent", ["codex-cli", "gemini-cli"])
@isolated
def test_a_program_that_prints_its_usage_only_at_the_end_is_stopped_within_one_reply(tmp_path, agent):
    result, replies = work_without_end(agent, tmp_path, max_tokens=200)
    assert (result.ending, replies) == (Ending.OVER_BUDGET, 2)
    assert (result.usage.input_tokens, result.usage.output_tokens) == (2 * INPUT_TOKENS, 2 * OUTPUT_TOKENS)
    assert result.usage.is_estimate is (agent == "gemini-cli")  # Codex's scripted model has no price.
