"""Codex: `codex exec --json`."""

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
from supervision.engine.transcript import EntryKind, TokenCount


def _thread_started(event: Event, record: Record) -> None:
    record.name_session(text_at(event, "thread_id"))
    record.show_life()


def _item_started(event: Event, record: Record) -> None:
    item = event["item"]
    if title := _tool_title(item):
        record.call_tool(
            text_at(item, "id"), title, text_at(item, "command") or as_text(at(item, "arguments"))
        )
    else:
        record.show_life()


def _item_completed(event: Event, record: Record) -> None:
    item = event["item"]
    match at(item, "type"):
        case "agent_message":
            record.say(text_at(item, "text"))
        case "reasoning":
            record.say(text_at(item, "text"), EntryKind.THOUGHT)
        case "error":
            record.notice(text_at(item, "message"))  # a warning: turns that succeed have them too
        case _:
            _item_started(event, record)
            if _tool_title(item):
                _finish_tool(item, record)


def _finish_tool(item: object, record: Record) -> None:
    call_id, status = text_at(item, "id"), at(item, "status")
    output = (
        text_at(item, "aggregated_output")
        or content_text(at(item, "result", "content"))
        or text_at(item, "error", "message")
    )
    # An edit that the sandbox refuses shows only as a failed file change.
    if status == "declined" or (status == "failed" and at(item, "type") == "file_change"):
        record.deny(call_id)
    record.finish_tool(call_id, output, failed=status in ("failed", "declined"))


def _tool_title(item: object) -> str:
    match at(item, "type"):
        case "command_execution":
            return f"Run {text_at(item, 'command')}"
        case "file_change":
            return "Edit " + ", ".join(text_at(change, "path") for change in list_at(item, "changes"))
        case "mcp_tool_call" | "collab_tool_call":
            return f"Call {text_at(item, 'server')} {text_at(item, 'tool')}"
        case "web_search":
            return f"Search {text_at(item, 'query')}"
    return ""


def _turn_completed(event: Event, record: Record) -> None:
    record.meter.report_total([token_count(event.get("usage"))], of_session=True)
    record.succeed()


def token_count(usage: object) -> TokenCount:
    """Read Codex's usage, whose input includes the cached tokens and whose output includes the reasoning."""
    return TokenCount(
        input=total(number_at(usage, "input_tokens")),
        output=total(number_at(usage, "output_tokens")),
        cache_read=count_at(usage, "cached_input_tokens"),
        cache_write=count_at(usage, "cache_write_input_tokens"),
    )


def _turn_failed(event: Event, record: Record) -> None:
    record.fail(text_at(event, "error", "message") or as_text(event.get("error")))


def _error(event: Event, record: Record) -> None:
    record.report(as_text(event["message"]))


EVENTS = {
    ("thread.started", "type"): _thread_started,
    ("turn.started", "type"): _thread_started,
    ("item.started", "item"): _item_started,
    ("item.updated", "item"): _item_started,
    ("item.completed", "item"): _item_completed,
    ("turn.completed", "type"): _turn_completed,
    ("turn.failed", "type"): _turn_failed,
    ("error", "message"): _error,
}
