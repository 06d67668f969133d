"""Every page is built from these tags and filters. They need no {% load %}."""

import re
from datetime import datetime
from functools import cache
from typing import Any

from django import template
from django.template.context import Context
from django.templatetags.static import static
from django.utils import timezone
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString

from supervision.engine.durations import format_duration
from supervision.engine.text import counted, printable, shorten
from supervision.runs.costs import cost_in_words, money

register = template.Library()
register.filter("counted", counted)
register.filter("shorten", shorten)  # `truncatechars` goes through a text a character at a time.
register.filter("money", money)
register.filter("cost_in_words", cost_in_words)
register.filter("printable", lambda text: printable(str(text)))

_TONES = {
    "good": ("completed", "passed", "merged", "met", "proven", "approved"),
    "bad": ("failed", "error", "escalated"),
    "warn": ("needs you", "paused", "completed, unverified", "suspect", "untested", "changes-needed"),
    "busy": ("running",),
    "wait": ("waiting", "queued", "waiting for the gates"),
}
_TONE_OF = {status: tone for tone, statuses in _TONES.items() for status in statuses}


@register.filter
def tone(status: str) -> str:
    return _TONE_OF.get(status, "plain")


@register.simple_tag
def badge(status: str, colour: str = "") -> SafeString:
    return format_html('<span class="badge {}">{}</span>', colour or tone(status), status)


@register.simple_tag
@cache
def icon(name: str) -> SafeString:
    return format_html(
        '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', static("icons.svg"), name
    )


@register.filter
def duration(seconds: float | None) -> str:
    return "" if seconds is None else format_duration(seconds)


@register.filter
def ago(moment: datetime | None) -> str:
    """Words a moment as "5m ago" or "in 2h 10m". static/js/clock.js keeps it current, in the same words."""
    if moment is None:
        return ""
    seconds = (moment - timezone.now()).total_seconds()
    if seconds >= 1:
        words = f"in {format_duration(seconds)}"
    elif seconds > -60:
        words = "just now"
    else:
        words = f"{format_duration(-seconds).split()[0]} ago"
    exact = f"{timezone.localtime(moment):%Y-%m-%d %H:%M:%S %Z}"
    return format_html('<time datetime="{}" title="{}" data-ago>{}</time>', moment.isoformat(), exact, words)


@register.filter
def with_code(text: str) -> SafeString:
    """The supervisor writes commands between backticks."""
    return _wrap_odd_parts(re.split(r"`([^`\n]+)`", printable(text)), "<code>{}</code>")


@register.filter
def is_web_address(text: str) -> bool:
    """A forge chose the text, and a link of any other kind could run a script."""
    return text.startswith(("https://", "http://"))


@register.filter
def marked(text: str, search: str) -> SafeString:
    parts = re.split(f"({re.escape(search)})", text, flags=re.IGNORECASE) if search else [text]
    return _wrap_odd_parts(parts, "<mark>{}</mark>")


@register.inclusion_tag("parts/post_button.html", takes_context=True)
def post_button(
    context: Context, url: str, label: str, *, style: str = "", confirm: str = "", **fields: Any
) -> dict[str, Any]:
    """Renders a button that changes something. Further arguments are sent as fields."""
    return {
        "url": url,
        "label": label,
        "style": style,
        "confirm": confirm,
        "fields": fields.items(),
        "csrf_token": context.get("csrf_token"),
    }


@register.simple_tag(takes_context=True)
def link_to(context: Context, path: str, label: str, *also: str, exact: bool = False) -> SafeString:
    """Renders a navigation link, marked while the page is at or under its path or one of `also`."""
    here = getattr(context.get("request"), "path", "")
    is_at_path = here == path if exact else here.startswith(path)
    is_current = is_at_path or here.startswith(also)
    return format_html(
        '<a href="{}"{}>{}</a>', path, SafeString(' aria-current="page"' if is_current else ""), label
    )


def _wrap_odd_parts(parts: list[str], markup: str) -> SafeString:
    pieces = (format_html(markup, part) if n % 2 else escape(part) for n, part in enumerate(parts))
    return SafeString("".join(pieces))
