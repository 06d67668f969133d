"""Lines as agents print them, and what a turn makes of them."""

import json
from datetime import UTC, datetime

from supervision.engine.diagnosis import diagnose
from supervision.engine.streams import Turn

NOW = datetime(2026, 3, 10, 12, tzinfo=UTC)


def lines(*events):
    return "".join(json.dumps(event) + "\n" for event in events)


def turn_of(stdout="", stderr="", agent=""):
    turn = Turn(agent)
    turn.stdout(stdout)
    turn.stderr(stderr)
    return turn


def diagnosis_of(stdout="", stderr="", *, exit_code=1, now=NOW, agent="", signals=()):
    return diagnose(turn_of(stdout, stderr, agent), exit_code=exit_code, now=now, extra_signals=signals)


def claude_result(text, *, is_error=False):
    return {"type": "result", "subtype": "success", "is_error": is_error, "result": text}


def claude_reply(reply_id, input_tokens, output_tokens, *, model="claude-sonnet-4-6", **more_tokens):
    usage = {"input_tokens": input_tokens, "output_tokens": output_tokens, **more_tokens}
    message = {
        "id": reply_id,
        "model": model,
        "content": [{"type": "text", "text": "On it."}],
        "usage": usage,
    }
    return {"type": "assistant", "message": message}


def claude_tool_result(text):
    block = {"type": "tool_result", "tool_use_id": "call", "content": text}
    return {"type": "user", "message": {"content": [block]}}


def acp_update(kind, **fields):
    params = {"update": {"sessionUpdate": kind, **fields}}
    return {"jsonrpc": "2.0", "method": "session/update", "params": params}


def acp_says(text):
    return acp_update("agent_message_chunk", content={"type": "text", "text": text})


def acp_error(message, code=-32603, **fields):
    return {"jsonrpc": "2.0", "id": 3, "error": {"code": code, "message": message, **fields}}


ACP_END = {"jsonrpc": "2.0", "id": 3, "result": {"stopReason": "end_turn"}}
