"""A run's log as lines for a terminal."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from textwrap import indent

from django.utils import timezone

from supervision.engine.decision import Action
from supervision.engine.transcript import EntryKind
from supervision.models import Event
from supervision.runs.events import events_after

_MARKS: dict[str, str] = {Event.Kind.WARNING: "Warning: ", Event.Kind.FAILED: "Failed. "}


@dataclass
class LogPrinter:
    run_id: int
    write: Callable[[str], None]
    with_output: bool = False
    label: str = ""  # It tells apart runs that share a terminal.
    cursor: int = 0

    def catch_up(self) -> None:
        while events := events_after(self.run_id, self.cursor, output=self.with_output):
            self.cursor = events[-1].seq
            for event in events:
                for text in _texts(event):
                    self.write(indent(text, self.label))


def _texts(event: Event) -> Iterator[str]:
    data = event.data or {}
    if event.is_output:
        is_call = event.kind == EntryKind.TOOL_CALL and data.get("title")
        yield indent(f"> {data['title']}" if is_call else event.text, "    ")
    elif event.kind != Event.Kind.AUDIT and data.get("action") != Action.NONE:  # The failure says the same.
        time = f"{timezone.localtime(event.at):%H:%M:%S %Z}"
        yield f"{time}  {_MARKS.get(event.kind, '')}{event.text}"
        if data.get("evidence"):
            yield f"{'':{len(time)}}  Evidence: {data['evidence']}"
