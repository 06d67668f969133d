"""An ACP agent's request for permission, and the answer to it."""

from supervision.agents.contract import PermissionRequest
from supervision.engine.streams.fields import Event, as_text, at, content_text, list_at, text_at
from supervision.engine.streams.record import clip
from supervision.engine.text import one_line, printable

MAX_DETAIL_CHARS = 20_000


def describe(params: object) -> PermissionRequest:
    call = at(params, "toolCall")
    command = text_at(call, "rawInput", "command")
    content = "\n".join(filter(None, map(_content, list_at(call, "content"))))
    detail = command or content or as_text(at(call, "rawInput"))
    return PermissionRequest(
        title=one_line(text_at(call, "title") or detail) or "A tool call",
        kind=one_line(text_at(call, "kind"), 40) or "other",
        detail=printable(clip(detail, MAX_DETAIL_CHARS)),
    )


def option_of(params: object, kind: str) -> object:
    """Agents number their options differently, so one is found by its kind."""
    options = list_at(params, "options")
    return next((at(option, "optionId") for option in options if at(option, "kind") == kind), None)


def answer(params: object, granted: bool) -> Event:
    """Never "always": the agent would save that in the user's settings, beyond this attempt."""
    option = option_of(params, "allow_once" if granted else "reject_once")
    return {
        "outcome": {"outcome": "cancelled"} if option is None else {"outcome": "selected", "optionId": option}
    }


def _content(content: object) -> str:
    if at(content, "type") != "diff":
        return content_text(at(content, "content"))
    from difflib import unified_diff

    old, new = (text_at(content, key)[:200_000].splitlines() for key in ("oldText", "newText"))
    path = text_at(content, "path")
    return "\n".join(unified_diff(old, new, path, path, lineterm=""))
