"""Gemini CLI: `gemini --output-format stream-json`."""

from supervision.engine.streams.fields import Event, as_text, at, number_at, text_at, tool_title, total
from supervision.engine.streams.record import Record
from supervision.engine.transcript import Usage

# A tool that the approval mode doesn't allow is simply not registered.
_REFUSALS = ("tool_not_registered", "policy_violation")


def _init(event: Event, record: Record) -> None:
    record.name_session(text_at(event, "session_id"))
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
    tokens = [total(number_at(event, "stats", key)) for key in ("input_tokens", "output_tokens")]
    record.usage = Usage(tokens[0], tokens[1])
    if event["status"] == "success":
        record.succeed()
    else:
        record.fail(text_at(event, "error", "message") or as_text(event.get("error")))


EVENTS = {
    ("init", "session_id"): _init,
    ("message", "role"): _message,
    ("tool_use", "tool_name"): _tool_use,
    ("tool_result", "tool_id"): _tool_result,
    ("error", "severity"): _error,
    ("result", "status"): _result,
}
