"""How events and failures read in a run's pages."""

import re

from django import template
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString

from supervision.engine.text import counted, one_line, printable

register = template.Library()
register.filter("counted", counted)

_EVENT_TONES = {
    "stageStarted": "busy",
    "stageCompleted": "good",
    "completed": "good",
    "failed": "bad",
    "warning": "warn",
    "needsPerson": "warn",
}


@register.filter
def event_tone(kind: str) -> str:
    return _EVENT_TONES.get(kind, "plain")


@register.filter
def gist(text: str) -> str:
    return one_line(text, 160) or "(nothing)"


@register.filter
def line_count(text: str) -> str:
    return counted(text.count("\n") + 1, "line") if text else ""


@register.filter
def with_code(text: str) -> SafeString:
    """The supervisor writes commands between backticks."""
    return _wrapped(re.split(r"`([^`\n]+)`", printable(text)), "<code>{}</code>")


@register.filter
def marked(text: str, sought: str) -> SafeString:
    parts = re.split(f"({re.escape(sought)})", text, flags=re.IGNORECASE) if sought else [text]
    return _wrapped(parts, "<mark>{}</mark>")


def _wrapped(parts: list[str], around_every_second: str) -> SafeString:
    pieces = (
        format_html(around_every_second, part) if n % 2 else escape(part) for n, part in enumerate(parts)
    )
    return SafeString("".join(pieces))
