"""The Agent Client Protocol: the JSON-RPC messages that an agent sends."""

from supervision.engine.streams import acp_chunks, claude
from supervision.engine.streams.fields import (
    Event,
    as_text,
    at,
    content_text,
    count_at,
    list_at,
    number_at,
    text_at,
    total,
)
from supervision.engine.streams.record import Record
from supervision.engine.transcript import TokenCount

_NEARLY_FULL = 0.8
_METHOD_NOT_FOUND = -32601
_WORK_REQUESTS = ("fs/write_text_file", "fs/read_text_file", "terminal/create")
_FINISHED = ("completed", "failed")
_UNFINISHED_TURNS = {
    "max_turn_requests": "The turn stopped at its maximum number of turns.",
    "refusal": "The model refused to continue.",
    "cancelled": "The turn was cancelled.",
}


def read(message: Event, record: Record) -> None:
    record.is_acp = True
    method = message.get("method")
    if method == "session/update":
        _update(at(message, "params", "update"), record)
    elif method == "_claude/sdkMessage":  # The adapter passes these on only when it is asked to.
        if isinstance(event := at(message, "params", "message"), dict):
            claude.read_beside_acp(event, record)
    elif method in _WORK_REQUESTS:
        record.work()
    elif message.get("error") is not None:
        _error(message["error"], record)
    else:
        record.show_life()
        _result(message.get("result"), record)


def _update(update: object, record: Record) -> None:
    match name := text_at(update, "sessionUpdate"):
        case "agent_message_chunk" | "agent_thought_chunk":
            acp_chunks.read_chunk(name, content_text(at(update, "content")), record)
        case "tool_call":
            record.call_tool(
                text_at(update, "toolCallId"), text_at(update, "title"), as_text(at(update, "rawInput"))
            )
            _tool_update(update, record)
        case "tool_call_update":
            _tool_update(update, record)
        case "usage_update":
            record.measure_context(number_at(update, "used"), number_at(update, "size"))
            _cost(at(update, "cost"), record)
        case "session_info_update":  # where Codex's adapter puts its retries
            error = at(update, "_meta", "codex", "error")
            record.report(" ".join(text_at(error, key) for key in ("message", "additionalDetails")))
        case "plan":
            record.show_life()
            steps = list_at(update, "entries")
            record.notice(
                "\n".join(f"[{text_at(step, 'status')}] {text_at(step, 'content')}" for step in steps)
            )


def _tool_update(update: object, record: Record) -> None:
    call_id, status = text_at(update, "toolCallId"), at(update, "status")
    record.show_life()
    if status not in _FINISHED:
        record.retitle_tool(call_id, text_at(update, "title"))
        return
    output = "\n".join(filter(None, map(_tool_content, list_at(update, "content"))))
    record.finish_tool(call_id, output or as_text(at(update, "rawOutput")), failed=status == "failed")


def _tool_content(content: object) -> str:
    if at(content, "type") == "diff":
        return f"Changed {text_at(content, 'path')}"
    return content_text(at(content, "content"))


def _cost(cost: object, record: Record) -> None:
    """Each report is the session's total so far."""
    amount, currency = number_at(cost, "amount"), text_at(cost, "currency").upper() or "USD"
    if amount is None:
        return
    if currency == "USD":
        record.meter.report_cost(amount)
    elif currency.isalpha():
        record.meter.report_other_cost(currency[:20], amount, of_session=True)


def note_model(result: object, record: Record) -> None:
    """Take the model from the answer that opens a session, or from the one that ends a turn."""
    options = list_at(result, "configOptions")
    names = [
        *(text_at(used, "model") for used in list_at(result, "_meta", "quota", "model_usage")),
        text_at(result, "models", "currentModelId"),
        *(text_at(option, "currentValue") for option in options if at(option, "category") == "model"),
    ]
    record.meter.model = next(filter(None, names), record.meter.model)


def _token_count(usage: object) -> TokenCount:
    """Agents differ on whether cached and thinking tokens are part of the input and output.

    `totalTokens` settles it. The protocol says that they are, so that is assumed where there is no total.
    """
    input_tokens = total(number_at(usage, "inputTokens"))
    output_tokens = total(number_at(usage, "outputTokens"))
    cache_read = count_at(usage, "cachedReadTokens")
    cache_write = count_at(usage, "cachedWriteTokens")
    if whole := count_at(usage, "totalTokens"):
        thoughts = count_at(usage, "thoughtTokens")
        left_out = whole - (input_tokens or 0) - (output_tokens or 0)
        if left_out in (thoughts, thoughts + cache_read + cache_write):
            output_tokens = (output_tokens or 0) + thoughts
        output_tokens = min(output_tokens or 0, whole)
        input_tokens = whole - output_tokens
    return TokenCount(input_tokens, output_tokens, cache_read, cache_write)


def _result(result: object, record: Record) -> None:
    record.name_session(text_at(result, "sessionId"))
    note_model(result, record)
    if not (reason := text_at(result, "stopReason")):
        return
    record.meter.report_total([_token_count(at(result, "usage"))])
    if reason == "end_turn":
        record.succeed()
    elif reason == "max_tokens":
        record.fail(_token_limit(record))
    else:
        record.fail(_UNFINISHED_TURNS.get(reason, f"The turn stopped: {reason}."))


def _token_limit(record: Record) -> str:
    """Agents give one reason both for a full context and for a reply that was too long."""
    has_room = record.context_share is not None and record.context_share < _NEARLY_FULL
    if has_room and record.is_speaking:
        return "The turn stopped at the model's output token maximum."
    return "The turn ran out of tokens (max_tokens), which usually means that the context window is full."


def _error(error: object, record: Record) -> None:
    code = at(error, "code")
    text = ": ".join(filter(None, (text_at(error, "message") or as_text(error), as_text(at(error, "data")))))
    if code == _METHOD_NOT_FOUND:
        record.notice(text)  # an optional request that this agent doesn't have; the turn goes on
    else:
        record.fail(text if code is None else f"{text} (JSON-RPC {as_text(code)})")
