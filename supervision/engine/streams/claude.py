"""Claude Code: `claude -p --output-format stream-json --verbose`."""

from supervision.engine.streams.fields import (
    Event,
    as_text,
    at,
    content_text,
    list_at,
    number_at,
    text_at,
    tool_title,
    total,
    with_status,
)
from supervision.engine.streams.record import Record
from supervision.engine.transcript import EntryKind, Usage

_INPUT_KEYS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_ERROR_MARKS = ("error", "is_api_error_message", "isApiErrorMessage")
_TELLING_KINDS = ("authentication_failed", "billing_error")  # "rate_limit" is said of a spent plan too


def _system(event: Event, record: Record) -> None:
    record.name_session(text_at(event, "session_id"))
    match event["subtype"]:
        case "api_retry":
            status = number_at(event, "error_status")
            error = with_status(as_text(event.get("error")), status)
            text = f"The request failed: {error}. Retrying, attempt {as_text(event.get('attempt'))}."
            record.report(text, unanswered=status is None)
        case "permission_denied":
            record.deny(text_at(event, "tool_use_id"), text_at(event, "tool_name"), text_at(event, "message"))
        case "compact_boundary":
            record.notice("The conversation was compacted.")
        case _:
            record.show_life()


def _assistant(event: Event, record: Record) -> None:
    message = event["message"]
    if any(map(event.get, _ERROR_MARKS)) or at(message, "model") == "<synthetic>":
        # The program's own error, dressed as a message from the model.
        text, kind = content_text(at(message, "content")), text_at(event, "error")
        record.report(_error_text(f"{text} [{kind}]" if kind in _TELLING_KINDS else text, event, kind))
        return
    if not event.get("parent_tool_use_id"):
        record.prompt_tokens = _input_tokens(message) or record.prompt_tokens
    record.say(text_at(message, "content"))
    for block in list_at(message, "content"):
        record.say(text_at(block, "thinking"), EntryKind.THOUGHT)
        record.say(text_at(block, "text"))
        if at(block, "type") == "tool_use":
            title = tool_title(text_at(block, "name"), at(block, "input"))
            record.call_tool(text_at(block, "id"), title, as_text(at(block, "input")))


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
    output_tokens = total(number_at(event, "usage", "output_tokens"))
    record.usage = Usage(_input_tokens(event), output_tokens, number_at(event, "total_cost_usd"))
    if isinstance(models := event.get("modelUsage"), dict):
        windows = [number_at(model, "contextWindow") or 0 for model in models.values()]
        record.measure_context(record.prompt_tokens, max(windows, default=None))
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


def _input_tokens(holder: object) -> int | None:
    return total(*(number_at(holder, "usage", key) for key in _INPUT_KEYS))


EVENTS = {
    ("system", "subtype"): _system,
    ("assistant", "message"): _assistant,
    ("user", "message"): _user,
    ("rate_limit_event", "rate_limit_info"): _rate_limit,
    ("result", "subtype"): _result,
    ("result", "is_error"): _result,
}
