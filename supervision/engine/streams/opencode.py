"""opencode: `opencode run --format json`. It has no final event, only a step that stops."""

from supervision.engine.streams.fields import (
    Event,
    as_text,
    at,
    count_at,
    number_at,
    text_at,
    tool_title,
    total,
    with_status,
)
from supervision.engine.streams.record import Record
from supervision.engine.transcript import EntryKind, TokenCount

_REFUSALS = ("The user rejected permission", "The user has specified a rule")


def _step_start(event: Event, record: Record) -> None:
    record.name_session(text_at(event, "sessionID"))
    record.show_life()
    record.ended = None


def _text(event: Event, record: Record) -> None:
    kind = EntryKind.THOUGHT if event["type"] == "reasoning" else EntryKind.TEXT
    record.say(text_at(event, "part", "text"), kind)


def _tool_use(event: Event, record: Record) -> None:
    call_id, state = text_at(event, "part", "callID"), at(event, "part", "state")
    title = tool_title(text_at(event, "part", "tool"), at(state, "input"))
    record.call_tool(call_id, title, as_text(at(state, "input")))
    error = text_at(state, "error")
    if error.startswith(_REFUSALS):
        record.deny(call_id, why=error)
    if at(state, "status") not in ("pending", "running"):
        record.finish_tool(call_id, text_at(state, "output") or error, failed=bool(error))


def token_count(holder: object) -> TokenCount:
    """Read the tokens and the cost of a step, or of a message in opencode's database."""
    tokens = at(holder, "tokens")
    return TokenCount(
        input=total(
            number_at(tokens, "input"),
            number_at(tokens, "cache", "read"),
            number_at(tokens, "cache", "write"),
        ),
        output=total(number_at(tokens, "output"), number_at(tokens, "reasoning")),
        cache_read=count_at(tokens, "cache", "read"),
        cache_write=count_at(tokens, "cache", "write"),
        cost_usd=number_at(holder, "cost"),
    )


def _step_finish(event: Event, record: Record) -> None:
    count = token_count(event["part"])
    record.name_session(text_at(event, "sessionID"))
    record.meter.count_reply("", count)
    record.prompt_tokens = count.input or record.prompt_tokens
    if at(event, "part", "reason") == "stop" and record.ended is None:
        record.succeed()


def _error(event: Event, record: Record) -> None:
    record.name_session(text_at(event, "sessionID"))
    error = event["error"]
    details = at(error, "data")
    if details is None:
        record.fail(as_text(error))
        return
    message = ": ".join(filter(None, (text_at(error, "name"), text_at(details, "message"))))
    wait = text_at(details, "responseHeaders", "retry-after")
    lines = (
        with_status(message, number_at(details, "statusCode")),
        text_at(details, "responseBody"),
        wait and f"Retry-After: {wait}",
    )
    record.fail("\n".join(lines))


EVENTS = {
    ("step_start", "part"): _step_start,
    ("text", "part"): _text,
    ("reasoning", "part"): _text,
    ("tool_use", "part"): _tool_use,
    ("step_finish", "part"): _step_finish,
    ("error", "error"): _error,
}
