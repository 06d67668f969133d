import json

import pytest

from supervision.engine.streams import Turn
from supervision.engine.streams.meter import Meter
from supervision.engine.transcript import Usage
from tests.support.needs import shared
from tests.support.streams import ACP_END, acp_update, claude_reply, claude_result, lines

SONNET = "claude-sonnet-4-6"  # A million tokens cost $3 in, $15 out, and $0.30 from the cache.


def usage_of(*events, model="", past=None):
    turn = Turn(meter=Meter(model=model, estimates_cost=True))
    if past:
        turn.expect_session("s1", past)
    turn.stdout(lines(*events))
    return turn.usage


def claude_total(cost, input_tokens, output_tokens, **fields):
    models = {SONNET: {"inputTokens": input_tokens, "outputTokens": output_tokens}}
    return claude_result("") | {"session_id": "s1", "total_cost_usd": cost, "modelUsage": models, **fields}


def test_claudes_blocks_of_one_message_are_counted_once():
    events = [claude_reply("a", 1000, 10), claude_reply("a", 1000, 100), claude_reply("b", 2000, 100)]
    assert usage_of(*events) == Usage(3000, 200, 0.012, is_estimate=True)


def test_claudes_output_comes_with_the_last_piece_of_a_reply():
    start = {"type": "message_start", "message": claude_reply("a", 1000, 1)["message"]}
    end = {"type": "message_delta", "usage": {"output_tokens": 500}}
    pieces = [{"type": "stream_event", "event": piece} for piece in (start, end)]
    usage = usage_of(*pieces, claude_reply("a", 1000, 1))
    assert (usage.input_tokens, usage.output_tokens) == (1000, 500)


def test_cached_tokens_are_input_at_their_own_price():
    usage = usage_of(claude_reply("a", 0, 0, cache_read_input_tokens=1_000_000))
    assert (usage.input_tokens, usage.cost_usd) == (1_000_000, 0.3)


def test_claudes_total_has_its_subagents_and_replaces_the_estimate():
    end = claude_total(2.5, 1000, 100, usage={"input_tokens": 1000, "output_tokens": 100})
    end["modelUsage"]["claude-haiku-4-5"] = {"cacheReadInputTokens": 800_000, "outputTokens": 100_000}
    assert usage_of(claude_reply("a", 1000, 1), end) == Usage(801_000, 100_100, 2.5)


def test_replies_after_a_total_are_added_to_it():
    usage = usage_of(claude_total(1.0, 5000, 100), claude_reply("late", 1000, 100))
    assert usage == Usage(6000, 200, 1.0045, is_estimate=True)


def test_a_total_of_nothing_does_not_erase_the_replies():
    assert usage_of(claude_reply("a", 1000, 100), claude_total(0, 0, 0)).cost_usd == 0.0045


def test_a_resumed_claude_is_charged_for_its_new_tokens_only():
    assert usage_of(claude_total(1.5, 900, 90), past=Usage(600, 60, 1.0)) == Usage(300, 30, 0.5)


def test_a_past_that_claude_never_saved_is_not_taken_off():
    recent = {SONNET: {"inputTokens": 700, "outputTokens": 70, "costUSD": 1.2}}
    end = claude_total(1.2, 700, 70, model_usage_since_last_result=recent)
    assert usage_of(end, past=Usage(600, 60, 1.0)) == Usage(700, 70, 1.2)


def test_a_count_that_began_again_is_charged_whole():
    events = (claude_reply("a", 600, 60), claude_total(1.0, 600, 60))
    assert usage_of(*events, past=Usage(600, 60, 1.0)) == Usage(600, 60, 1.0)


def codex_turn(**tokens):
    return {"type": "thread.started", "thread_id": "s1"}, {"type": "turn.completed", "usage": tokens}


def test_a_sum_of_requests_is_priced_at_the_base_rate():
    usage = usage_of(*codex_turn(input_tokens=1_000_000, output_tokens=50_000), model="gpt-5.5")
    assert usage == Usage(1_000_000, 50_000, 6.5, is_estimate=True)


def test_one_long_request_is_priced_at_the_higher_rate():
    assert usage_of(claude_reply("a", 1_000_000, 50_000, model="gpt-5.5")).cost_usd == 12.25


@pytest.mark.parametrize("model", ["", "auto", "scripted"])
def test_a_model_without_a_price_has_no_cost(model):
    assert usage_of(*codex_turn(input_tokens=10, output_tokens=5), model=model) == Usage(10, 5)


def test_more_cached_tokens_than_input_are_still_priced():
    assert (
        usage_of(*codex_turn(input_tokens=1_000_000, cached_input_tokens=10**9), model="gpt-5.5").cost_usd
        == 0.5
    )


def test_a_resumed_codex_is_charged_for_its_new_tokens_only():
    events = codex_turn(input_tokens=3000, output_tokens=300)
    usage = usage_of(*events, model="gpt-5.5", past=Usage(2000, 200, 0.016))
    assert usage == Usage(1000, 100, 0.008, is_estimate=True)


def test_geminis_thinking_is_output_and_each_model_has_its_price():
    models = {
        "gemini-3.5-flash-lite": {"total_tokens": 1_000_000, "input_tokens": 1_000_000, "output_tokens": 0},
        "gemini-3.1-pro-preview": {"total_tokens": 1_000_000, "input_tokens": 0, "output_tokens": 10},
    }
    usage = usage_of({"type": "result", "status": "success", "stats": {"models": models}}, model="auto")
    assert usage == Usage(1_000_000, 1_000_000, 12.3, is_estimate=True)


@pytest.mark.parametrize(
    "counts",
    [
        {"inputTokens": 1000, "outputTokens": 50},  # as the protocol has it
        {"inputTokens": 100, "outputTokens": 50},  # as the adapters of Claude and Codex have it
        {"inputTokens": 100, "outputTokens": 20},  # as opencode has it
    ],
)
def test_acps_cached_and_thinking_tokens_are_counted_once(counts):
    usage = {**counts, "cachedReadTokens": 900, "thoughtTokens": 30, "totalTokens": 1050}
    assert usage_of({**ACP_END, "result": {"stopReason": "end_turn", "usage": usage}}) == Usage(1000, 50)


def test_acps_cost_is_a_running_total():
    costs = [acp_update("usage_update", cost={"amount": amount, "currency": "USD"}) for amount in (1, 3)]
    assert usage_of(*costs).cost_usd == 3


def recordings():
    for path in sorted(shared("agents/recordings").glob("*/*.json")):
        stdout = json.loads(path.read_text())["stdout"]
        events = [json.loads(line) for line in stdout.splitlines() if line.startswith('{"')]
        yield path.parent.name, path.stem, events


def reported(program, events):
    """Return the tokens and the cost that these events state, read without the code under test."""
    tokens, cost = 0, None
    for event in events:
        update = event.get("params", {}).get("update", {})
        match program, event.get("type"):
            case "claude", "assistant":
                tokens += (
                    event["message"]["usage"]["input_tokens"] + event["message"]["usage"]["output_tokens"]
                )
            case "claude", "result":
                tokens = sum(
                    each["inputTokens"] + each["outputTokens"] for each in event["modelUsage"].values()
                )
                cost = event["total_cost_usd"]
            case "codex", "turn.completed":
                tokens = event["usage"]["input_tokens"] + event["usage"]["output_tokens"]
            case "gemini", "result":
                tokens = event["stats"]["total_tokens"]
            case "opencode", "step_finish":
                tokens += event["part"]["tokens"].get("total", 0)
                cost = (cost or 0) + event["part"]["cost"]
            case _, None if "cost" in update:
                cost = update["cost"]["amount"]
            case _, None if "usage" in event.get("result", {}):
                tokens = event["result"]["usage"]["totalTokens"]
    return tokens, cost


def test_each_recording_cut_at_any_line_has_the_usage_that_was_reported_by_then():
    with_tokens = set()
    for program, case, events in recordings():
        for end in range(len(events) + 1):
            tokens, cost = reported(program, events[:end])
            usage = usage_of(*events[:end])
            assert (usage.tokens or 0) == tokens, (program, case, end)
            if cost is None:
                assert usage.cost_usd is None or usage.is_estimate, (program, case, end)
            else:
                assert (usage.cost_usd, usage.is_estimate) == (pytest.approx(cost), False), (
                    program,
                    case,
                    end,
                )
            if tokens:
                with_tokens.add(program)
    assert len(with_tokens) == 9  # Copilot's CLI is the one program that reports none.
