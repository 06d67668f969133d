"""How events and decisions read in a run's log and rail."""

from django import template

from supervision.engine.text import one_line
from supervision.engine.transcript import EntryKind
from supervision.models import Event

register = template.Library()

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
