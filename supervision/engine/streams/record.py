"""What is known of an attempt so far. Each format's reader says what happened by calling these methods."""

from collections import deque
from dataclasses import dataclass
from typing import Literal

from supervision.engine.streams.meter import Meter
from supervision.engine.text import one_line, printable, shorten
from supervision.engine.transcript import Entry, EntryKind, TokenCount, Usage

MAX_ENTRY_CHARS = 64_000
MAX_REPORT_CHARS = 8_000
MAX_REPORTS = 30
MAX_DENIED = 200
MAX_OPEN_CALLS = 1_000

_TEXT = EntryKind.TEXT  # Looking a member up is slow, and every event needs this one.


@dataclass(frozen=True, slots=True)
class Report:
    """An error event of the agent program."""

    text: str
    resets_at: float | None = None  # seconds since the epoch, where the event has a field for it
    unanswered: bool = False  # the request got no HTTP status


def clip(text: str, limit: int) -> str:
    """Both ends of a long text: its start says what it is, and its end how it turned out."""
    if len(text) <= limit:
        return text
    half = limit // 2
    return f"{text[:half]} … [{len(text) - 2 * half:,} characters left out] … {text[-half:]}"


class Record:
    def __init__(self, meter: Meter | None = None) -> None:
        self.meter = meter or Meter()
        self.is_acp = False
        self.reached_own_budget = False  # The program stopped at the dollar cap that it was given.
        self.context_window: float | None = None
        self.context_share: float | None = None
        self.session_id: str | None = None
        self.denied: list[str] = []
        self.did_work = False  # it called a tool or edited a file
        self.has_thought = False
        self.ended: Literal["success", "error"] | None = None
        self.signs_of_life = 0
        self.reports: deque[Report] = deque(maxlen=MAX_REPORTS)  # those that no progress has followed
        self.prompt_tokens: int | None = None  # the size of the latest request to the model
        self.latest_reply: tuple[str, TokenCount] | None = None  # Its output may be counted later.
        self._resumed: tuple[str, Usage] | None = None
        self._steps = 0  # how often it has got somewhere: spoken, thought or used a tool
        self._word_parts: list[str] = []
        self._tool_output = ""  # the end of the latest tool result
        self._words_are_closed = False
        self._open_calls: dict[str, str] = {}
        self._denied_calls: deque[str] = deque(maxlen=MAX_DENIED)
        self._held = ""
        self._speech: list[str] = []  # Whole lines of one kind gather here, and become one entry.
        self._speech_kind = _TEXT  # This is the kind of what is held, too.
        self._entries: list[Entry] = []

    @property
    def usage(self) -> Usage:
        return self.meter.usage

    @property
    def last_words(self) -> str:
        """The end of the last thing that the agent said."""
        return printable(self._words).strip()

    @property
    def _words(self) -> str:
        return "".join(self._word_parts)[-MAX_REPORT_CHARS:]

    @property
    def is_speaking(self) -> bool:
        """Whether the last thing that it did was to say a part of a message."""
        return bool(self._words) and not self._words_are_closed

    @property
    def open_tool_calls(self) -> int:
        return len(self._open_calls)

    @property
    def is_empty(self) -> bool:
        return not (self.did_work or self._words.strip())

    def expect_session(self, session_id: str, past: Usage) -> None:
        """Say what a session has used already, in case the program resumes it."""
        self._resumed = (session_id, past)

    def name_session(self, session_id: str) -> None:
        name = one_line(session_id)
        if not name or name == self.session_id:
            return
        self.session_id = name
        if self._resumed:
            resumed_id, past = self._resumed
            self.meter.past = past if name == resumed_id else Usage()

    def show_life(self) -> None:
        self.signs_of_life += 1

    def take_entries(self) -> list[Entry]:
        """Returns what the transcript has gained since the last call."""
        self._close_speech()
        self._word_parts = [self._words]
        entries, self._entries = self._entries, []
        return entries

    def say(self, text: str, kind: EntryKind = EntryKind.TEXT) -> None:
        """A whole message or thought."""
        if not (words := text.rstrip()):
            return
        self._progress()
        if self._held or kind is not self._speech_kind:
            self._begin_speech(kind)
        text = text.rstrip("\n")
        self._speech.append(text if len(text) <= MAX_ENTRY_CHARS else clip(text, MAX_ENTRY_CHARS))
        if kind is _TEXT:
            self._word_parts, self._words_are_closed = [words], True
        else:
            self.has_thought = True

    def say_part(self, chunk: str, kind: EntryKind = EntryKind.TEXT) -> None:
        """A piece of a message or thought. What follows its last newline is held for the next piece."""
        if chunk.strip():
            self._progress()
            if kind is not _TEXT:
                self.has_thought = True
        if kind is _TEXT:
            self._extend_words(chunk)
        if kind is not self._speech_kind:
            self._begin_speech(kind)
        lines, newline, self._held = (self._held + chunk).rpartition("\n")
        if newline:
            self._speech.append(clip(lines, MAX_ENTRY_CHARS))
        if len(self._held) > MAX_ENTRY_CHARS:
            self._release()

    def say_parts(self, chunks: list[str], kind: EntryKind = EntryKind.TEXT) -> None:
        """Pieces that follow one another. Unless they are long enough to be clipped, they are said as one."""
        text = "".join(chunks)
        if len(self._held) + len(text) > MAX_ENTRY_CHARS:
            for chunk in chunks:
                self.say_part(chunk, kind)
        else:
            steps = self._steps + sum(1 for chunk in chunks if chunk.strip())
            self.say_part(text, kind)
            self._steps = steps

    def work(self) -> None:
        self._progress()
        self.did_work = self._words_are_closed = True

    def call_tool(self, call_id: str, title: str, text: str = "") -> None:
        self.work()
        if call_id not in self._open_calls:
            self._add(EntryKind.TOOL_CALL, text, title, call_id)
        self._open_calls[call_id] = one_line(title)
        if len(self._open_calls) > MAX_OPEN_CALLS:
            del self._open_calls[next(iter(self._open_calls))]

    def retitle_tool(self, call_id: str, title: str) -> None:
        if title and call_id in self._open_calls:
            self._open_calls[call_id] = one_line(title)

    def finish_tool(self, call_id: str, text: str, *, failed: bool = False) -> None:
        self.work()
        self._tool_output = text[-MAX_REPORT_CHARS:]
        title = self._open_calls.pop(call_id, "")
        self._add(EntryKind.TOOL_RESULT, text, f"Failed: {title}" if failed else title, call_id)

    def deny(self, call_id: str, title: str = "", why: str = "") -> None:
        """A tool call that the agent's permissions refused. Some agents say so twice."""
        if call_id and call_id in self._denied_calls:
            return
        self._denied_calls.append(call_id)
        title = self._open_calls.get(call_id) or one_line(title) or "a tool call"
        if title not in self.denied and len(self.denied) < MAX_DENIED:
            self.denied.append(title)
        self._add(EntryKind.DENIED, why or title, title, call_id)

    def notice(self, text: str) -> None:
        if text:
            self._add(EntryKind.NOTICE, text)

    def report(self, text: str, *, resets_at: float | None = None, unanswered: bool = False) -> None:
        """An error of the program itself, which it may yet recover from. It is no sign of life."""
        if not text.strip():
            return
        report = Report(printable(clip(text, MAX_REPORT_CHARS)).strip(), resets_at, unanswered)
        if not self.reports or self.reports[-1] != report:
            self._add(EntryKind.ERROR, report.text)
        self.reports.append(report)

    def succeed(self) -> None:
        self._end("success")

    def fail(self, text: str) -> None:
        self.report(text)
        self._end("error")

    def measure_context(self, used: float | None, size: float | None) -> None:
        if used is not None and size:
            self.context_share = min(used / size, 1.0)

    def _end(self, outcome: Literal["success", "error"]) -> None:
        self._release()
        self._open_calls.clear()
        self.ended = outcome

    def _progress(self) -> None:
        """The agent got somewhere, so whatever went wrong before is behind it."""
        self.signs_of_life += 1
        self._steps += 1
        self.reports.clear()
        self.ended = None

    def _extend_words(self, text: str) -> None:
        if self._words_are_closed and text.strip():
            self._word_parts, self._words_are_closed = [], False
        self._word_parts.append(text)

    def _add(self, kind: EntryKind, text: str, title: str = "", call_id: str = "") -> None:
        self._release()
        text = printable(clip(text.rstrip("\n"), MAX_ENTRY_CHARS))
        self._append(Entry(kind, text, one_line(title), printable(shorten(call_id, 200))))

    def _append(self, entry: Entry) -> None:
        self._close_speech()
        self._entries.append(entry)

    def _release(self) -> None:
        if self._held:
            self._speech.append(clip(self._held, MAX_ENTRY_CHARS))
            self._held = ""

    def _begin_speech(self, kind: EntryKind) -> None:
        self._release()
        self._close_speech()
        self._speech_kind = kind

    def _close_speech(self) -> None:
        if self._speech:
            self._entries.append(Entry(self._speech_kind, printable("\n".join(self._speech))))
            self._speech = []
