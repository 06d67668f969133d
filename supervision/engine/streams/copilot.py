"""Copilot CLI: `copilot --output-format json`."""

from supervision.engine.streams.fields import Event, as_text, at, number_at, text_at, tool_title, with_status
from supervision.engine.streams.record import Record
from supervision.engine.transcript import EntryKind

PREMIUM_REQUESTS = "premium requests"


def _alive(_event: Event, record: Record) -> None:
    record.show_life()


def _message(event: Event, record: Record) -> None:
    record.say(text_at(event, "data", "content"))


def _reasoning(event: Event, record: Record) -> None:
    record.say(text_at(event, "data", "content"), EntryKind.THOUGHT)


def _tool_start(event: Event, record: Record) -> None:
    call = event["data"]
    title = tool_title(text_at(call, "toolName"), at(call, "arguments"))
    record.call_tool(text_at(call, "toolCallId"), title, as_text(at(call, "arguments")))


def _tool_complete(event: Event, record: Record) -> None:
    call = event["data"]
    call_id, error = text_at(call, "toolCallId"), text_at(call, "error", "message")
    if at(call, "error", "code") in ("denied", "rejected"):
        record.deny(call_id, why=error)
    record.finish_tool(
        call_id, text_at(call, "result", "content") or error, failed=at(call, "success") is False
    )
    metrics = at(call, "toolTelemetry", "metrics")
    record.measure_context(
        number_at(metrics, "context_current_tokens"), number_at(metrics, "context_token_limit")
    )


def _info(event: Event, record: Record) -> None:
    record.notice(text_at(event, "data", "message"))


def _error(event: Event, record: Record) -> None:
    error = event["data"]
    message = text_at(error, "message") or text_at(error, "errorMessage")
    if kind := text_at(error, "errorType"):
        message += f" [{kind} error]"
    tell = record.fail if event["type"] == "session.error" else record.report
    tell(with_status(message, number_at(error, "statusCode")))


def _result(event: Event, record: Record) -> None:
    record.name_session(text_at(event, "sessionId"))
    if (requests := number_at(event, "usage", "premiumRequests")) is not None:
        record.meter.report_other_cost(PREMIUM_REQUESTS, requests)
    if event["exitCode"] or record.ended == "error":
        record.fail("")
    else:
        record.succeed()


EVENTS = {
    ("user.message", "data"): _alive,
    ("session.skills_loaded", "data"): _alive,
    ("session.mcp_servers_loaded", "data"): _alive,
    ("session.tools_updated", "data"): _alive,
    ("assistant.message_delta", "data"): _alive,
    ("assistant.reasoning_delta", "data"): _alive,
    ("assistant.tool_call_delta", "data"): _alive,
    ("tool.execution_partial_result", "data"): _alive,
    ("tool.execution_progress", "data"): _alive,
    ("assistant.message", "data"): _message,
    ("assistant.reasoning", "data"): _reasoning,
    ("tool.execution_start", "data"): _tool_start,
    ("tool.execution_complete", "data"): _tool_complete,
    ("session.info", "data"): _info,
    ("session.warning", "data"): _info,
    ("model.call_failure", "data"): _error,
    ("session.error", "data"): _error,
    ("result", "exitCode"): _result,
}
