"""Gemini CLI: `gemini --output-format stream-json`."""

from supervision.engine.streams.fields import (
    Event,
    as_text,
    at,
    count_at,
    number_at,
    text_at,
    tool_title,
    total,
)
from supervision.engine.streams.record import Record
from supervision.engine.transcript import TokenCount

# A tool that the approval mode doesn't allow is simply not registered.
_REFUSALS = ("tool_not_registered", "policy_violation")


def _init(event: Event, record: Record) -> None:
    record.name_session(text_at(event, "session_id"))
    record.meter.model = text_at(event, "model") or record.meter.model
    record.show_life()


def _message(event: Event, record: Record) -> None:
    if event["role"] == "assistant":
        say = record.say_part if event.get("delta") else record.say
        say(text_at(event, "content"))


def _tool_use(event: Event, record: Record) -> None:
    title = tool_title(text_at(event, "tool_name"), event.get("parameters"))
    record.call_tool(text_at(event, "tool_id"), title, as_text(event.get("parameters")))


def _tool_result(event: Event, record: Record) -> None:
    call_id, error = text_at(event, "tool_id"), text_at(event, "error", "message")
    if at(event, "error", "type") in _REFUSALS:
        record.deny(call_id, why=error)
    record.finish_tool(call_id, text_at(event, "output") or error, failed=event.get("status") == "error")


def _error(event: Event, record: Record) -> None:
    tell = record.notice if event["severity"] == "warning" else record.report
    tell(text_at(event, "message"))


def _result(event: Event, record: Record) -> None:
    stats = event.get("stats")
    models = at(stats, "models")
    by_model = [_token_count(each, name) for name, each in models.items()] if isinstance(models, dict) else []
    record.meter.report_total(by_model, at_least=[_token_count(stats, "")])
    if event["status"] == "success":
        record.succeed()
    else:
        record.fail(text_at(event, "error", "message") or as_text(event.get("error")))


def _token_count(stats: object, model: str) -> TokenCount:
    """`output_tokens` leaves out the thinking, which is billed as output. Only the total has it."""
    input_tokens = total(number_at(stats, "input_tokens"))
    output_tokens = total(number_at(stats, "output_tokens"))
    if output_tokens is not None:
        output_tokens = max(output_tokens, count_at(stats, "total_tokens") - (input_tokens or 0))
    return TokenCount(input_tokens, output_tokens, cache_read=count_at(stats, "cached"), model=model)


def logged_token_count(message: Event) -> TokenCount:
    """Read the tokens of one message in Gemini CLI's session log."""
    tokens = message.get("tokens")
    return TokenCount(
        input=count_at(tokens, "input") + count_at(tokens, "tool"),
        output=count_at(tokens, "output") + count_at(tokens, "thoughts"),
        cache_read=count_at(tokens, "cached"),
        model=text_at(message, "model"),
    )


EVENTS = {
    ("init", "session_id"): _init,
    ("message", "role"): _message,
    ("tool_use", "tool_name"): _tool_use,
    ("tool_result", "tool_id"): _tool_result,
    ("error", "severity"): _error,
    ("result", "status"): _result,
}
