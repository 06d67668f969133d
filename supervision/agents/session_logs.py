"""Following the record that a program keeps of its own session, for the usage that its output leaves out.

Codex and Gemini CLI print their tokens only at the end, and Codex never prints its model. None of
them, nor opencode, prints all that its subagents use. A log that is absent or unreadable adds nothing.
"""

import json
import re
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path

from supervision.engine.streams import Turn, codex, gemini, opencode
from supervision.engine.streams.fields import Event, at, number_at, text_at

_SESSION_ID = re.compile(r"[\w-]{8,200}")  # The id comes from the agent, and goes into a file pattern.
_GEMINI_CONTEXT_WINDOW = 1_048_576


class SessionLog:
    """A log that is read again and again while the agent runs. Only this attempt's replies count."""

    def __init__(self, environment: Mapping[str, str], started_at: datetime) -> None:
        self._environment = environment
        self._started_at = started_at.astimezone(UTC)
        self._read_up_to: dict[Path, int] = {}

    def update(self, turn: Turn) -> None:
        if turn.session_id and _SESSION_ID.fullmatch(turn.session_id):
            with suppress(OSError, sqlite3.Error):
                self._read(turn.session_id, turn)

    def _read(self, session_id: str, turn: Turn) -> None:
        raise NotImplementedError

    def _folder(self, variable: str, under_home: str) -> Path:
        home = self._environment.get("HOME") or Path.home()
        return Path(self._environment.get(variable) or Path(home, under_home))

    def _new_events(self, path: Path) -> Iterator[Event]:
        """Yield the objects on the whole lines that the file has gained."""
        position = self._read_up_to.get(path, 0)
        if not path.is_file() or path.stat().st_size == position:
            return
        with path.open("rb") as file:
            file.seek(position)
            for line in file:
                if not line.endswith(b"\n"):
                    return
                position += len(line)
                self._read_up_to[path] = position
                if event := _parse(line):
                    yield event

    def _is_new(self, event: Event) -> bool:
        try:
            return datetime.fromisoformat(text_at(event, "timestamp")) >= self._started_at
        except (ValueError, TypeError):
            return False


@dataclass
class _CodexThread:
    """The conversation itself, or a subagent's. Each has a file of its own."""

    path: Path
    parent: "_CodexThread | None" = None
    model: str = ""
    totals: set[float] = field(default_factory=set)  # of its tokens, after each reply

    def has_logged(self, total: float) -> bool:
        """Codex logs a reply more than once, and a forked subagent's file repeats its parent's."""
        return total in self.totals or bool(self.parent and self.parent.has_logged(total))


class CodexLog(SessionLog):
    def __init__(self, environment: Mapping[str, str], started_at: datetime) -> None:
        super().__init__(environment, started_at)
        self._threads: dict[str, _CodexThread] = {}  # by id, each after its parent
        self._headers: dict[Path, tuple[str, str]] = {}  # each file's thread, and its parent

    def _read(self, session_id: str, turn: Turn) -> None:
        sessions = self._folder("CODEX_HOME", ".codex") / "sessions"
        if not self._threads:
            path = next(sessions.glob(f"*/*/*/rollout-*-{session_id}.jsonl"), None)
            if path is None:
                return
            self._threads[session_id] = _CodexThread(path)
        self._find_subagents(sessions)
        for thread in self._threads.values():
            for event in self._new_events(thread.path):
                self._read_event(event, thread, turn)

    def _find_subagents(self, sessions: Path) -> None:
        """A file is in the folder of the day on which it began, and its first line names its parent."""
        days = {sessions / f"{each:%Y/%m/%d}" for each in (self._started_at.astimezone(), datetime.now())}
        for day in days | {thread.path.parent for thread in self._threads.values()}:
            for path in day.glob("rollout-*.jsonl"):
                if path not in self._headers and (header := _first_event(path)):
                    spawn = at(header, "payload", "source", "subagent", "thread_spawn")
                    parent_id = text_at(header, "payload", "parent_thread_id") or text_at(
                        spawn, "parent_thread_id"
                    )
                    self._headers[path] = (text_at(header, "payload", "id"), parent_id)
        for path, (own_id, parent_id) in sorted(self._headers.items()):
            if own_id not in self._threads and parent_id in self._threads:
                self._threads[own_id] = _CodexThread(path, self._threads[parent_id])

    def _read_event(self, event: Event, thread: _CodexThread, turn: Turn) -> None:
        payload = event.get("payload")
        if event.get("type") == "turn_context":
            thread.model = text_at(payload, "model") or thread.model
            if thread.parent is None:
                turn.meter.model = thread.model or turn.meter.model
            return
        if event.get("type") == "token_usage_record":
            reply, so_far = at(payload, "usage"), at(payload, "thread_token_usage")
        elif text_at(payload, "type") == "token_count":
            reply, so_far = at(payload, "info", "last_token_usage"), at(payload, "info", "total_token_usage")
            if thread.parent is None:
                turn.context_window = (
                    number_at(payload, "info", "model_context_window") or turn.context_window
                )
        else:
            return
        total = number_at(so_far, "total_tokens")
        if total is None or thread.has_logged(total):
            return
        thread.totals.add(total)
        if self._is_new(event):
            count = replace(codex.token_count(reply), model=thread.model)
            turn.meter.count_logged_reply("", count)
            if thread.parent is None:
                turn.prompt_tokens = count.input


class GeminiLog(SessionLog):
    def __init__(self, environment: Mapping[str, str], started_at: datetime) -> None:
        super().__init__(environment, started_at)
        self._chats: Path | None = None

    def _read(self, session_id: str, turn: Turn) -> None:
        name = f"session-*-{session_id[:8]}.jsonl"
        if self._chats is None:
            projects = self._folder("GEMINI_CLI_HOME", "") / ".gemini/tmp"
            self._chats = next((path.parent for path in projects.glob(f"*/chats/{name}")), None)
        if self._chats is None:
            return
        turn.context_window = _GEMINI_CONTEXT_WINDOW
        subagents = self._chats.glob(f"{session_id}/*.jsonl")
        for path in (*self._chats.glob(name), *subagents):
            for event in self._new_events(path):
                if event.get("tokens") and self._is_new(event):
                    count = gemini.logged_token_count(event)
                    turn.meter.count_logged_reply(text_at(event, "id"), count)
                    if path.parent == self._chats:
                        turn.prompt_tokens = count.input


class OpencodeLog(SessionLog):
    _MESSAGES = """
        WITH RECURSIVE family(id) AS (
            SELECT :session UNION SELECT session.id FROM session JOIN family ON session.parent_id = family.id
        )
        SELECT id, session_id, time_updated, data FROM message
        WHERE session_id IN family AND time_created >= :started AND time_updated >= :seen
        ORDER BY time_created
    """

    def __init__(self, environment: Mapping[str, str], started_at: datetime) -> None:
        super().__init__(environment, started_at)
        self._seen_up_to = 0

    def _read(self, session_id: str, turn: Turn) -> None:
        folder = self._folder("XDG_DATA_HOME", ".local/share") / "opencode"
        path = folder / (self._environment.get("OPENCODE_DB") or "opencode.db")
        if not path.is_file():
            return
        values = {
            "session": session_id,
            "started": int(self._started_at.timestamp() * 1000),
            "seen": self._seen_up_to,
        }
        with closing(
            sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True, timeout=0.2)
        ) as database:
            rows = database.execute(self._MESSAGES, values).fetchall()
        for message_id, owner, updated_at, data in rows:
            self._seen_up_to = max(self._seen_up_to, updated_at)
            message = _parse(data)
            count = opencode.token_count(message)
            if count.input:
                turn.meter.count_logged_reply(message_id, count)
                if owner == session_id:
                    turn.meter.model = text_at(message, "modelID")
                    turn.prompt_tokens = count.input


def _first_event(path: Path) -> Event:
    """It is empty while the line is still being written, and for a file that has gone."""
    with suppress(OSError), path.open("rb") as file:
        return _parse(file.readline())
    return {}


def _parse(text: str | bytes) -> Event:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
