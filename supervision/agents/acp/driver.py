"""Driving an agent that speaks the Agent Client Protocol."""

import time

from supervision.agents.acp import elicitations, permissions
from supervision.agents.acp.client import AUTH_REQUIRED, ELICITATION, PERMISSION, RESUMING, Client
from supervision.agents.contract import AgentRequest
from supervision.agents.local.peer import TOKENS_METHOD
from supervision.agents.watch import Watch
from supervision.engine.streams import acp, acp_chunks
from supervision.engine.streams.fields import Event, at, number_at, parse_json, text_at, total
from supervision.engine.transcript import TokenCount
from supervision.processes.output import Stream, pump
from supervision.processes.spawn import ChildProcess

# A closed output usually means that the agent is exiting, and its exit code says more.
EXIT_AFTER_CLOSING_SECONDS = 1.0


def drive(request: AgentRequest, child: ChildProcess, watch: Watch) -> int | None:
    """The exit code, or None where ZQK ended the agent."""
    stdin, child.process.stdin = child.process.stdin, None  # the client's from here on
    assert stdin
    client = Client(request, stdin)
    reader = _Reader(request, child, client, watch)
    try:
        exit_code = pump(child, on_output=reader.read, should_stop=reader.should_end, whole_stdout_lines=True)
    finally:
        child.end()
        client.finish()
    reader.close(exit_code)
    return exit_code


class _Reader:
    def __init__(self, request: AgentRequest, child: ChildProcess, client: Client, watch: Watch) -> None:
        self._process = child.process
        self._open_at = time.monotonic()
        self._client = client
        self._watch = watch
        self._turn = watch.turn
        self._turn.is_structured = self._turn.is_acp = True
        self._resume_session = request.resume_session or ""
        self._is_answered = False

    def read(self, stream: Stream, block: str) -> None:
        if stream == "stderr":
            self._watch.read(stream, block)
            return
        masked = self._watch.mask(stream, block)
        if not (self._is_in_turn() and acp_chunks.read_block(masked, self._turn)):
            for line in filter(str.strip, masked.split("\n")):
                self._read_line(line)
        self._watch.tell(self._turn.take_entries())

    def should_end(self) -> bool:
        if self._process.stdout and not self._process.stdout.closed:
            self._open_at = time.monotonic()
        elif not self._turn.ended and time.monotonic() - self._open_at > EXIT_AFTER_CLOSING_SECONDS:
            self._turn.fail("It closed its output before it had finished its turn.")
        gave_up = self._turn.ended == "error" or bool(self._client.problem)
        return gave_up or self._watch.should_end()

    def close(self, exit_code: int | None) -> None:
        turn = self._turn
        turn.name_session(self._client.session_id)
        if self._client.problem:
            turn.fail(self._client.problem)
        elif not turn.ended and exit_code is not None:
            turn.ended = "error"
            if not (turn.reports or turn.recent_stderr.strip()):
                turn.report(f"It exited with status {exit_code} before it had finished its turn.")

    def _is_in_turn(self) -> bool:
        """An agent that resumes a session first replays the old conversation."""
        return not self._is_answered and (self._client.session_id != "" or not self._resume_session)

    def _read_line(self, line: str) -> None:
        message = parse_json(line)
        if isinstance(message, dict) and ("method" in message or "id" in message):
            self._read_message(message)
        else:
            self._watch.tell(self._turn.stderr(line))

    def _read_message(self, message: Event) -> None:
        if self._is_answered:
            return
        method = message.get("method")
        if method is None:
            request_id = message.get("id")
            self._read_response(
                message, self._client.asked.get(request_id) if type(request_id) is int else None
            )
        elif method == PERMISSION and "id" in message:
            self._client.hand_over(message, self._decide(message.get("params")))
        elif method == ELICITATION and "id" in message:
            self._watch.note_question(elicitations.describe(message.get("params")))
            self._client.hand_over(message, elicitations.CANCELLED)
        elif "id" in message:
            self._client.hand_over(message)
        elif method == TOKENS_METHOD:
            read, written = (total(number_at(message, "params", key)) for key in ("input", "output"))
            self._turn.meter.count_reply("", TokenCount(read, written))
            self._turn.prompt_tokens = read
        elif self._is_in_turn():
            acp.read(message, self._turn)

    def _read_response(self, message: Event, asked: str | None) -> None:
        is_opening = asked in ("session/new", *RESUMING)
        if is_opening and at(message, "error", "code") == AUTH_REQUIRED and self._client.sign_in_method:
            self._client.hand_over(message)  # The client signs in, and asks again.
            return
        if asked not in RESUMING:
            acp.read(message, self._turn)
        elif "error" in message:
            self._turn.notice("Its earlier conversation could not be resumed, so it starts a new one.")
        else:
            self._turn.name_session(self._resume_session)
            acp.note_model(message.get("result"), self._turn)
        self._is_answered = asked == "session/prompt" or (
            "error" in message and asked not in (None, *RESUMING)
        )
        if self._is_answered and not self._turn.ended:
            self._turn.fail(f"Its answer to {asked} was not one that ACP allows.")
        error_is_malformed = not isinstance(message.get("error", {}), dict)
        self._client.hand_over({**message, "error": {}} if error_is_malformed else message)

    def _decide(self, params: object) -> Event:
        request = permissions.describe(params)
        self._watch.tell(self._turn.flush())  # A person should see what led up to the question.
        is_waiting = self._process.returncode is None  # else this is the last of its output
        can_be_granted = is_waiting and permissions.option_of(params, "allow_once") is not None
        granted = can_be_granted and self._watch.is_permitted(request)
        if granted:
            self._turn.work()
        else:
            self._turn.deny(text_at(params, "toolCall", "toolCallId"), request.title)
        return permissions.answer(params, granted)
