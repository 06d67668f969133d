"""One attempt's output, read as it comes. The format is found from the output itself."""

import re
from collections.abc import Callable

from supervision.engine.streams import acp, claude, codex, copilot, gemini, opencode
from supervision.engine.streams.fields import Event, parse_json, parse_objects, text_at
from supervision.engine.streams.meter import Meter
from supervision.engine.streams.plain import Tail, shows_life
from supervision.engine.streams.record import Record
from supervision.engine.text import printable
from supervision.engine.transcript import Entry, EntryKind

Reader = Callable[[Event, Record], None]

# Formats share type names, so an event is known by its type and a key that it must have. The first fit wins.
_READERS: dict[str, list[tuple[str, Reader]]] = {}
for _format in (claude, gemini, copilot, codex, opencode):
    for (_type, _key), _reader in _format.EVENTS.items():
        _READERS.setdefault(_type, []).append((_key, _reader))

_JSON_LINE = re.compile(r'^[ \t\ufeff]*(\[?\{ ?".*)', re.MULTILINE)
_INDENTED_JSON = re.compile(r"[\[{]\r?\n")  # a saved stream that has been through a formatter
_EVENT_MARK = re.compile(r'"(?:type|jsonrpc)"')
# The two pipes are read separately, so a program's last error can overtake the output that came before it.
_STEPS_OVERTAKEN = 3


class Turn(Record):
    """Feed it blocks of whole lines. Each call gives the transcript's new entries."""

    def __init__(self, agent_id: str = "", meter: Meter | None = None) -> None:
        super().__init__(meter)
        self.agent_id = agent_id
        self.is_structured = False
        self._stdout = Tail()
        self._stderr = Tail()

    def stdout(self, text: str) -> list[Entry]:
        if self.is_structured and (events := parse_objects(text)):
            readers = [reader for event in events if (reader := _reader_of(event))]
            if len(readers) == len(events):  # This is nearly every block of a stream.
                for reader, event in zip(readers, events, strict=True):
                    reader(event, self)
                return self.take_entries()
        if not self.is_structured and _INDENTED_JSON.match(text):
            events = _parse(text)
            if any(map(self._is_event, events)):
                self._read_events(events, text)
                return self.take_entries()
        start = 0
        for line in _JSON_LINE.finditer(text) if '"type"' in text or '"jsonrpc"' in text else ():
            events = _parse(line[1])
            if any(map(self._is_event, events)) or (not events and self._is_cut_event(line[1])):
                self._loose_text(text[start : line.start()])
                self._read_events(events, line[1])
                start = line.end() + 1
        self._loose_text(text[start:])
        return self.take_entries()

    def stderr(self, text: str) -> list[Entry]:
        self._program_text(text)
        return self.take_entries()

    def flush(self) -> list[Entry]:
        """The part of a line that was held back for the rest of it."""
        self._release()
        return self.take_entries()

    @property
    def plain_output(self) -> str:
        """The end of a text agent's standard output, where its work and its errors are mixed."""
        return "" if self.is_structured else self._stdout.since(0)

    @property
    def latest_stderr(self) -> str:
        """Standard error that no progress has followed."""
        return self._stderr_since(self._steps)

    @property
    def recent_stderr(self) -> str:
        """Standard error that little progress has followed."""
        return self._stderr_since(self._steps - _STEPS_OVERTAKEN)

    def _stderr_since(self, step: int) -> str:
        """Gemini and Codex log a failed tool's output there, and its lines look like their own errors."""
        echoes = set(printable(self._tool_output).split("\n")) - {""}
        return "\n".join(line for line in self._stderr.since(step).split("\n") if line not in echoes)

    def _is_event(self, event: Event) -> bool:
        # In a stream, an event of a type that we don't know is still no error message.
        unknown = self.is_structured and "type" in event and "error" not in text_at(event, "type")
        return unknown or _reader_of(event) is not None

    def _is_cut_event(self, line: str) -> bool:
        return self.is_structured and _EVENT_MARK.search(line) is not None

    def _read_events(self, events: list[Event], line: str) -> None:
        if not self.is_structured:
            self.is_structured = True
            self._stderr.add(self._stdout.since(0), self._steps)
            self._word_parts = []
        if not events:
            self.notice(line)
        for event in events:
            if reader := _reader_of(event):
                reader(event, self)

    def _loose_text(self, text: str) -> None:
        if self.is_structured:
            # The model's words and its tools' come only in events, so the program itself printed this.
            self._program_text(text if text.strip() else "")
        elif text:
            if shows_life(text):
                self._progress()
            self._extend_words(text if text.endswith("\n") else text + "\n")
            self._keep(text, self._stdout, EntryKind.TEXT)

    def _program_text(self, text: str) -> None:
        if text:
            if shows_life(text):
                self.show_life()
            self._keep(text, self._stderr, EntryKind.STDERR)

    def _keep(self, text: str, tail: Tail, kind: EntryKind) -> None:
        block = text.removesuffix("\n").removesuffix("\r")
        tail.add(block, self._steps)
        self._append(Entry(kind, printable(block)))


def _parse(line: str) -> list[Event]:
    """The objects on a line: one, or an array of them, as `claude --output-format json --verbose` prints."""
    value = parse_json(line)
    return [event for event in (value if isinstance(value, list) else [value]) if isinstance(event, dict)]


def _reader_of(event: Event) -> Reader | None:
    if "jsonrpc" in event:
        return acp.read
    name = event.get("type")
    for key, reader in _READERS.get(name, ()) if isinstance(name, str) else ():
        if key in event:
            return reader
    return None
