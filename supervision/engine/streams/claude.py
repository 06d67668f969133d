"""Claude Code: `claude -p --output-format stream-json --verbose`."""

import re
from dataclasses import replace

from supervision.engine.streams.fields import (
    Event,
    as_text,
    at,
    content_text,
    count_at,
    list_at,
    number_at,
    text_at,
    tool_title,
    total,
    with_status,
)
from supervision.engine.streams.record import Record
from supervision.engine.transcript import EntryKind, TokenCount

_INPUT_KEYS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_MODEL_INPUT_KEYS = ("inputTokens", "cacheCreationInputTokens", "cacheReadInputTokens")
# These models can take a million tokens, but Claude Code uses that only if the name ends in "[1m]".
_SMALL_BY_DEFAULT = re.compile(r"claude-(?:opus|sonnet)-4-6(?!.*\[1m\])")
_SMALL_WINDOW = 200_000
_TELLING_KINDS = ("authentication_failed", "billing_error")  # "rate_limit" is said of a spent plan too


def _system(event: Event, record: Record) -> None:
    record.name_session(text_at(event, "session_id"))
    match event["subtype"]:
        case "init":
            record.meter.model = text_at(event, "model") or record.meter.model
            if _SMALL_BY_DEFAULT.search(record.meter.model):
                record.context_window = _SMALL_WINDOW
            record.show_life()
        case "api_retry":
            status = number_at(event, "error_status")
            error = with_status(as_text(event.get("error")), status)
            text = f"The request failed: {error}. Retrying, attempt {as_text(event.get('attempt'))}."
            record.report(text, unanswered=status is None)
        case "permission_denied":
            record.deny(text_at(event, "tool_use_id"), text_at(event, "tool_name"), text_at(event, "message"))
        case "compact_boundary":
            record.notice("The conversation was compacted.")
        case "status" if event.get("status") == "requesting":
            pass  # It comes before a retry too, and a retry is no sign of life.
        case _:
            record.show_life()


def _assistant(event: Event, record: Record) -> None:
    message = event["message"]
    if _is_own_error(event, message):
        # The program's own error, dressed as a message from the model.
        text, kind = content_text(at(message, "content")), text_at(event, "error")
        record.report(_error_text(f"{text} [{kind}]" if kind in _TELLING_KINDS else text, event, kind))
        return
    if not isinstance(message, dict):
        return
    if "usage" in message:
        _count_reply(message, event, record)
    content = message.get("content")
    if isinstance(content, list):
        for block in content:
            if isinstance(block, dict):
                _read_block(block, record)
    elif isinstance(content, str):
        record.say(content)


def _read_block(block: Event, record: Record) -> None:
    if "thinking" in block:
        record.say(text_at(block, "thinking"), EntryKind.THOUGHT)
    if isinstance(text := block.get("text"), str):
        record.say(text)
    if block.get("type") == "tool_use":
        title = tool_title(text_at(block, "name"), block.get("input"))
        record.call_tool(text_at(block, "id"), title, as_text(block.get("input")))


def _user(event: Event, record: Record) -> None:
    for block in list_at(event, "message", "content"):
        if at(block, "type") == "tool_result":
            output = content_text(at(block, "content"))
            record.finish_tool(text_at(block, "tool_use_id"), output, failed=at(block, "is_error") is True)


def _rate_limit(event: Event, record: Record) -> None:
    """Healthy runs send this too, and a run that pays for extra usage goes on past a rejection."""
    limit = event["rate_limit_info"]
    if at(limit, "status") == "rejected" and not at(limit, "isUsingOverage"):
        window = text_at(limit, "rateLimitType").replace("_", " ") or "plan"
        record.report(f"Usage limit reached ({window}).", resets_at=number_at(limit, "resetsAt"))


def _result(event: Event, record: Record) -> None:
    record.name_session(text_at(event, "session_id"))
    _count_total(event, record)
    for denial in list_at(event, "permission_denials"):
        title = tool_title(text_at(denial, "tool_name"), at(denial, "tool_input"))
        record.deny(text_at(denial, "tool_use_id"), title)
    answer, subtype = text_at(event, "result"), text_at(event, "subtype")
    is_new = not record.last_words or not answer.strip().endswith(record.last_words)
    if subtype.startswith("error"):
        errors = "\n".join(as_text(error) for error in list_at(event, "errors") or [event.get("error")])
        record.fail(_error_text(errors or (answer if is_new else ""), event, subtype))
    elif event.get("is_error"):
        record.fail(_error_text(answer, event, text_at(event, "terminal_reason")))
    else:
        record.say(answer if is_new else "")
        record.succeed()


def _error_text(text: str, event: Event, code: str) -> str:
    return with_status(text or code, number_at(event, "api_error_status"))


def _is_own_error(event: Event, message: object) -> bool:
    if event.get("error") or event.get("is_api_error_message") or event.get("isApiErrorMessage"):
        return True
    return isinstance(message, dict) and message.get("model") == "<synthetic>"


def _stream_event(event: Event, record: Record) -> None:
    """Count a reply from its pieces. Only its last piece has the number of its output tokens."""
    piece = event.get("event")
    record.show_life()
    if at(piece, "type") == "message_start":
        _count_reply(at(piece, "message"), event, record)
    elif at(piece, "type") == "message_delta" and record.latest_reply and not event.get("parent_tool_use_id"):
        reply_id, count = record.latest_reply
        final = _token_count(piece)
        if (final.input or 0) > (count.input or 0):  # Some gateways count the input only at the end.
            count = replace(final, model=count.model)
        _count_main_reply(reply_id, replace(count, output=final.output or count.output), record)


def _count_reply(message: object, event: Event, record: Record) -> None:
    """Count a message by its id, because each of its blocks comes as an event with the same usage."""
    if at(message, "usage") is None:
        return
    reply_id, count = text_at(message, "id"), _token_count(message)
    if event.get("parent_tool_use_id"):
        record.meter.count_reply(reply_id, count)
    else:
        _count_main_reply(reply_id, count, record)


def _count_main_reply(reply_id: str, count: TokenCount, record: Record) -> None:
    if reply_id and record.latest_reply and record.latest_reply[0] == reply_id:
        earlier = record.latest_reply[1]
        if earlier == count or (earlier.output or 0) > (count.output or 0):
            return
    record.latest_reply = (reply_id, count) if reply_id else None
    record.prompt_tokens = count.input or record.prompt_tokens
    record.meter.model = record.meter.model or count.model
    record.meter.count_reply(reply_id, count)


def _count_total(event: Event, record: Record) -> None:
    """`modelUsage` is the whole session with its subagents, and `usage` is only this turn's main loop."""
    meter = record.meter
    session = _counts_by_model(event.get("modelUsage"))
    recent = _counts_by_model(event.get("model_usage_since_last_result"))
    if session and not recent:
        # The Claude Code inside the ACP adapter counts from zero again when it resumes.
        recent = [_token_count(event)]
        meter.forget_past_unless_within(session, recent[0])
    meter.report_total(session, of_session=True, at_least=recent or [_token_count(event)])
    # The past that ZQK recorded may hold an attempt that was killed before the program saved its total.
    recent_cost = sum(count.cost_usd or 0.0 for count in recent) if meter.past.cost_usd else 0.0
    meter.report_cost(number_at(event, "total_cost_usd"), at_least=recent_cost)
    record.reached_own_budget = event.get("subtype") == "error_max_budget_usd"
    if isinstance(models := event.get("modelUsage"), dict):
        windows = [number_at(model, "contextWindow") or 0 for model in models.values()]
        record.measure_context(record.prompt_tokens, max(windows, default=None))


def _token_count(holder: object) -> TokenCount:
    usage = at(holder, "usage")
    return TokenCount(
        input=total(*(number_at(usage, key) for key in _INPUT_KEYS)),
        output=total(number_at(usage, "output_tokens")),
        cache_read=count_at(usage, "cache_read_input_tokens"),
        cache_write=count_at(usage, "cache_creation_input_tokens"),
        cache_write_1h=count_at(usage, "cache_creation", "ephemeral_1h_input_tokens"),
        model=text_at(holder, "model"),
    )


def _counts_by_model(models: object) -> list[TokenCount]:
    if not isinstance(models, dict):
        return []
    return [
        TokenCount(
            input=total(*(number_at(usage, key) for key in _MODEL_INPUT_KEYS)),
            output=total(number_at(usage, "outputTokens")),
            cache_read=count_at(usage, "cacheReadInputTokens"),
            cache_write=count_at(usage, "cacheCreationInputTokens"),
            model=model,
            cost_usd=number_at(usage, "costUSD"),
        )
        for model, usage in models.items()
    ]


def read_beside_acp(event: Event, record: Record) -> None:
    """Read the retries and the usage in an event that the ACP adapter passes on. ACP carries the rest."""
    match event.get("type"):
        case "system" if "subtype" in event:
            _system(event, record)
        case "stream_event":
            _stream_event(event, record)
        case "assistant" if not _is_own_error(event, event.get("message")):
            _count_reply(event.get("message"), event, record)
        case "result":
            _count_total(event, record)


EVENTS = {
    ("system", "subtype"): _system,
    ("assistant", "message"): _assistant,
    ("stream_event", "event"): _stream_event,
    ("user", "message"): _user,
    ("rate_limit_event", "rate_limit_info"): _rate_limit,
    ("result", "subtype"): _result,
    ("result", "is_error"): _result,
}
