"""These filters word the events and decisions in a run's log and timeline."""

from django import template

from supervision.engine.text import counted, one_line
from supervision.engine.transcript import EntryKind
from supervision.models import Event
from supervision.runs.agent_work import work_of

register = template.Library()
register.filter("work_of", work_of)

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
    default = "accent" if "decision" in (event.data or {}) else "plain"
    return _EVENT_TONES.get(event.kind, default)


@register.filter
def event_summary(event: Event) -> str:
    """Returns the line that shows while an event is folded. A result's title would only repeat its call's."""
    if event.kind != EntryKind.TOOL_RESULT:
        return one_line((event.data or {}).get("title") or event.text, 160) or event.kind
    first, *rest = event.text.strip().split("\n")
    summary = one_line(first, 100) or "No output"
    if rest:
        summary += f" … {counted(len(rest), 'more line')}"
    return summary


@register.filter
def without_stage_prefix(reason: str, stage: str) -> str:
    """In the timeline, a reason stands under its stage's name already."""
    return reason.removeprefix(f"{stage}: ")
