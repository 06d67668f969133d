import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from supervision.engine.diagnosis import diagnose
from supervision.engine.streams import Turn, acp_chunks, claude, codex, copilot, gemini, opencode
from supervision.engine.streams.plain import MAX_LINES
from supervision.engine.streams.record import MAX_ENTRY_CHARS
from supervision.engine.transcript import EntryKind, Usage
from tests.support.streams import (
    ACP_END,
    NOW,
    acp_says,
    acp_update,
    claude_result,
    claude_tool_result,
    lines,
    turn_of,
)

TOKENS = {"input_tokens": 7, "output_tokens": 3}
CALL = {"type": "tool_use", "id": "call", "name": "Run", "input": {"command": "ls"}}
COMMAND = {"id": "call", "type": "command_execution", "command": "ls"}
STATE = {"status": "completed", "input": {"command": "ls"}, "output": "a.py"}
# One turn in each format: it runs `ls`, and says "Done."
STREAMS = {
    "claude": [
        {"type": "assistant", "message": {"content": [CALL]}},
        claude_tool_result("a.py"),
        {"type": "assistant", "message": {"content": [{"type": "text", "text": "Done."}]}},
        {**claude_result("Done."), "usage": TOKENS, "total_cost_usd": 0.5},
    ],
    "codex": [
        {"type": "item.started", "item": COMMAND},
        {"type": "item.completed", "item": {**COMMAND, "aggregated_output": "a.py"}},
        {"type": "item.completed", "item": {"type": "agent_message", "text": "Done."}},
        {"type": "turn.completed", "usage": TOKENS},
    ],
    "gemini": [
        {"type": "message", "role": "user", "content": "The prompt."},
        {"type": "tool_use", "tool_name": "Run", "tool_id": "call", "parameters": {"command": "ls"}},
        {"type": "tool_result", "tool_id": "call", "output": "a.py"},
        {"type": "message", "role": "assistant", "content": "Do", "delta": True},
        {"type": "message", "role": "assistant", "content": "ne.", "delta": True},
        {"type": "result", "status": "success", "stats": TOKENS},
    ],
    "copilot": [
        {
            "type": "tool.execution_start",
            "data": {"toolCallId": "call", "toolName": "Run", "arguments": {"command": "ls"}},
        },
        {"type": "tool.execution_complete", "data": {"toolCallId": "call", "result": {"content": "a.py"}}},
        {"type": "assistant.message", "data": {"content": "Done."}},
        {"type": "result", "exitCode": 0, "usage": {"premiumRequests": 1}},
    ],
    "opencode": [
        {"type": "tool_use", "part": {"tool": "Run", "callID": "call", "state": STATE}},
        {"type": "step_finish", "part": {"tokens": {"input": 4, "output": 2}, "cost": 0.25}},
        {"type": "text", "part": {"text": "Done."}},
        {
            "type": "step_finish",
            "part": {"reason": "stop", "tokens": {"input": 3, "output": 1}, "cost": 0.25},
        },
    ],
    "acp": [
        acp_update("tool_call", toolCallId="call", title="Run ls"),
        acp_update("tool_call_update", toolCallId="call", status="completed", rawOutput="a.py"),
        acp_says("Do"),
        acp_says("ne."),
        acp_update("usage_update", used=50, size=100, cost={"amount": 0.5, "currency": "USD"}),
        ACP_END,
    ],
}
USAGE = {
    "claude": Usage(7, 3, 0.5),
    "codex": Usage(7, 3, None),
    "gemini": Usage(7, 3, None),
    "copilot": Usage(other_costs={"premium requests": 1}),
    "opencode": Usage(7, 3, 0.5),
    "acp": Usage(cost_usd=0.5),
}


@pytest.mark.parametrize("name", STREAMS)
def test_every_format_gives_the_same_transcript(name):
    turn = Turn()
    call, result, words = (entry for event in STREAMS[name] for entry in turn.stdout(lines(event)))
    assert (call.kind, call.title, call.call_id) == (EntryKind.TOOL_CALL, "Run ls", "call")
    assert (result.kind, result.text, result.call_id) == (EntryKind.TOOL_RESULT, "a.py", "call")
    assert (words.kind, words.text) == (EntryKind.TEXT, "Done.")
    assert (turn.ended, turn.did_work, turn.last_words) == ("success", True, "Done.")


@pytest.mark.parametrize("name", STREAMS)
def test_usage_is_what_was_reported_and_otherwise_unknown(name):
    assert turn_of(lines(*STREAMS[name])).usage == USAGE[name]


@pytest.mark.parametrize(
    ("event", "end"), [(claude_tool_result, claude_result("Done.")), (acp_says, ACP_END)]
)
def test_the_result_after_a_10_mb_line_is_read(event, end):
    turn = Turn()
    entries = turn.stdout(lines(event("x" * 10_000_000), end))
    assert turn.ended == "success"
    assert max(len(entry.text) for entry in entries) < MAX_ENTRY_CHARS + 100


def test_only_the_end_of_plain_output_is_kept():
    turn = Turn()
    for number in range(5_000):
        turn.stdout(f"line {number}\n")
    assert turn.plain_output.split("\n") == [f"line {number}" for number in range(5_000 - MAX_LINES, 5_000)]


def test_a_stream_saved_as_an_indented_array_is_read():
    assert turn_of(json.dumps(STREAMS["claude"], indent=2)).usage == USAGE["claude"]


def test_json_that_is_no_event_stays_text():
    (entry,) = Turn().stdout('{"type": "module"}\n')
    assert (entry.kind, entry.text) == (EntryKind.TEXT, '{"type": "module"}')


def test_text_between_events_is_the_programs_own():
    turn = turn_of(lines(claude_tool_result("ok")) + "Error: odd\n")
    assert turn.latest_stderr.strip() == "Error: odd"


def test_control_characters_do_not_reach_the_transcript():
    (entry,) = Turn().stdout(lines(claude_tool_result("\x1b[31mred\x00\ud83d")))
    assert entry.text == "red\ufffd\ufffd"


def test_the_messages_of_one_block_are_joined_and_keep_their_order():
    thought = acp_update("agent_thought_chunk", content={"type": "text", "text": "Hm.\n"})
    block = lines(acp_says("One.\n"), acp_says("Two.\nThr"), acp_says("ee."), thought, acp_says("Four.\n"))
    entries = Turn().stdout(block + "A warning.\n" + lines(acp_says("Five.\n")))
    assert [(entry.kind, entry.text) for entry in entries] == [
        (EntryKind.TEXT, "One.\nTwo.\nThree."),
        (EntryKind.THOUGHT, "Hm."),
        (EntryKind.TEXT, "Four."),
        (EntryKind.STDERR, "A warning."),
        (EntryKind.TEXT, "Five."),
    ]


@pytest.mark.parametrize("oddity", ['"a\tb"', "NaN", "1e999", "9" * 40, '"\\ud83d"'])
def test_an_event_that_is_not_quite_standard_json_is_still_read(oddity):
    assert turn_of(f'{{"type": "result", "subtype": "success", "odd": {oddity}}}\n').ended == "success"


def acp_thinks(text):
    return acp_update("agent_thought_chunk", content={"type": "text", "text": text})


PIECES = ["One", " line.\n", "", " ", "\n\n", "Info: a notice of its own", "x" * (MAX_ENTRY_CHARS - 2)]
CHUNKS = st.sampled_from([chunk(text) for chunk in (acp_says, acp_says, acp_thinks) for text in PIECES])


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.lists(CHUNKS, min_size=1, max_size=6), max_size=3))
def test_the_quick_parser_of_acp_chunks_agrees_with_the_general_one(blocks):
    quick, general = Turn(), Turn()
    for turn in (quick, general):
        turn.stdout(lines(acp_update("tool_call", toolCallId="call", title="Run ls")))
        turn.stderr("A warning.\n")
    for chunks in blocks:
        assert acp_chunks.read_block(lines(*chunks), quick)
        assert quick.take_entries() == general.stdout(lines(*chunks))
    assert quick.flush() == general.flush()
    for fact in ("last_words", "is_speaking", "has_thought", "latest_stderr", "recent_stderr"):
        assert getattr(quick, fact) == getattr(general, fact)


@pytest.mark.parametrize(
    "other", [{**acp_says("A request."), "id": None}, acp_says("\ud83d"), ACP_END, [], "not JSON"]
)
def test_the_quick_parser_leaves_a_block_with_anything_else_alone(other):
    turn = Turn()
    assert not acp_chunks.read_block(f"{lines(acp_says('Hello.'))}{json.dumps(other)}\n", turn)
    assert turn.flush() == []


@pytest.mark.parametrize("name", STREAMS)
@pytest.mark.parametrize("stray", ["", "\n", "12\n", '{"level": "warn"}\n', '{"type": "new"}\n', "{\n}\n"])
def test_a_block_reads_as_its_lines_do_one_by_one(name, stray):
    first, *rest = (lines(event) for event in STREAMS[name])
    parts = [rest[0], stray, *rest[1:]]
    whole, singly = Turn(), Turn()
    at_once = whole.stdout(first) + whole.stdout("".join(parts))
    assert at_once == [entry for part in (first, *parts) for entry in singly.stdout(part)]
    assert (whole.usage, whole.last_words, whole.ended) == (singly.usage, "Done.", "success")


def test_retries_are_no_sign_of_life():
    turn = turn_of(lines({"type": "error", "message": "Reconnecting... 1/5"}), "Retrying in 5s\n")
    assert turn.signs_of_life == 0


def test_a_denial_that_is_reported_twice_is_listed_once():
    denial = {"tool_use_id": "call", "tool_name": "Write"}
    events = (
        {"type": "system", "subtype": "permission_denied", **denial},
        {**claude_result(""), "permission_denials": [denial]},
    )
    assert turn_of(lines(*events)).denied == ["Write"]


KINDS = [kind for module in (claude, codex, copilot, gemini, opencode) for kind in module.EVENTS]
KEYS = st.sampled_from(["type", "content", "text", "error", "message", "status", "usage", "state", "data"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=300)
@given(st.sampled_from(KINDS), VALUES, st.dictionaries(KEYS, VALUES, max_size=3))
@pytest.mark.slow
def test_fields_of_any_type_give_text_that_can_be_stored(kind, value, fields):
    name, key = kind
    turn = Turn()
    entries = turn.stdout(lines({**fields, key: value, "type": name}))
    entries += turn.stdout(lines({**fields, "jsonrpc": "2.0", "result": value}))
    texts = [entry.text for entry in entries] + [diagnose(turn, exit_code=1, now=NOW).evidence]
    assert b"\x00" not in "".join(texts).encode()
