"""How events and failures read in a run's pages."""

import re

from django import template
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString

from supervision.engine.text import counted, one_line, printable
from supervision.engine.transcript import EntryKind
from supervision.models import Event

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
def event_tone(event: Event) -> str:
    return _EVENT_TONES.get(event.kind, "accent" if "decision" in (event.data or {}) else "plain")


@register.filter
def gist(event: Event) -> str:
    """What shows while it is folded. A result's title would only repeat its call's."""
    if event.kind != EntryKind.TOOL_RESULT:
        return one_line((event.data or {}).get("title") or event.text, 160) or event.kind
    first, *rest = event.text.strip().split("\n")
    return f"{one_line(first, 100) or 'No output'}{f' … {len(rest):,} more' if rest else ''}"


@register.filter
def after_stage(reason: str, stage: str) -> str:
    """In the rail, a reason stands under its stage's name already."""
    return reason.removeprefix(f"{stage}: ")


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
