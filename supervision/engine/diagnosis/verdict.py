"""Whether an attempt failed, and why."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from supervision.engine.causes import Cause
from supervision.engine.diagnosis.fixes import usual_fix
from supervision.engine.diagnosis.matching import Finding, find, find_hint, find_topic, find_users, match
from supervision.engine.diagnosis.messages import Message
from supervision.engine.diagnosis.reading import read_messages
from supervision.engine.diagnosis.signal import Signal
from supervision.engine.diagnosis.waits import from_epoch, stated_reset, stated_wait
from supervision.engine.streams import Turn
from supervision.engine.text import one_line

MAX_EVIDENCE_CHARS = 400
_SHELL_EXITS = {127: Cause.NOT_INSTALLED, 9009: Cause.NOT_INSTALLED, 126: Cause.BLOCKED}
_CAN_WAIT = (Cause.RATE_LIMITED, Cause.SERVER_ERROR, Cause.QUOTA)
# How many reports in a row make a cause certain while the agent still runs.
_CERTAIN_AFTER = {Cause.NOT_SIGNED_IN: 1, Cause.QUOTA: 1, Cause.NETWORK: 3}
_LONGEST_LONE_ERROR = 6_000  # characters; an agent that has said more is at work
_UNANSWERED_REQUESTS = 5
_LONGEST_THROTTLE_SECONDS = 3_600  # a limit that lasts longer is a spent allowance, whatever it is called
_SHORTEST_RESET_SECONDS = 60  # Google suggests a retry within the minute even when the day's quota is spent


@dataclass(frozen=True)
class Diagnosis:
    cause: Cause
    evidence: str = ""
    fix: str = ""
    retry_after_seconds: float | None = None
    resets_at: datetime | None = None


def failed(turn: Turn, exit_code: int | None, extra_signals: Sequence[Signal] = ()) -> bool:
    """`exit_code` is None for an agent that was stopped, or is still running."""
    if turn.ended == "error":
        return True
    if turn.is_acp and turn.ended:
        return turn.is_empty or _only_announced_an_error(turn, extra_signals)
    if turn.ended:
        # From 128 on, it was stopped after its success.
        return 0 < (exit_code or 0) < 128 or _only_announced_an_error(turn, extra_signals)
    return exit_code != 0 or bool(turn.reports) or _only_announced_an_error(turn, extra_signals)


def diagnose(
    turn: Turn, *, exit_code: int | None, now: datetime, extra_signals: Sequence[Signal] = ()
) -> Diagnosis:
    """The cause is unknown where none shows, a success included. `now` is in the agent's time zone."""
    gave_up_over_acp = turn.is_acp and bool(exit_code) and not turn.did_work
    if not (gave_up_over_acp or failed(turn, exit_code, extra_signals)):
        return Diagnosis(Cause.UNKNOWN)
    sources = _sources(turn)
    said = [message for source in reversed(sources) for message in source]
    finding = (
        find_users(said, extra_signals)
        or next(filter(None, map(find, sources)), None)
        or find_hint(said)
        or find_topic(said)
    )
    if finding:
        return _explain(finding, said, turn, now)
    evidence = _most_telling(said, turn)
    has_run = turn.is_structured or read_messages(turn.plain_output).has_work
    cause = Cause.UNKNOWN if has_run else _SHELL_EXITS.get(exit_code or 0, Cause.UNKNOWN)
    if cause is not Cause.UNKNOWN:
        evidence = evidence or f"The shell's exit status was {exit_code}."
    return Diagnosis(cause, evidence, usual_fix(cause, turn.agent_id))


def diagnose_running(turn: Turn, *, now: datetime, extra_signals: Sequence[Signal] = ()) -> Diagnosis | None:
    """A cause that the agent's own retries can't cure, if its latest reports show one and no work follows."""
    if turn.ended == "success" or turn.open_tool_calls:
        return None
    speech = _lone_speech(turn) if len(_spoken_text(turn)) < _LONGEST_LONE_ERROR else ()
    said = _own_events(turn) or [*speech, *read_messages(turn.latest_stderr).messages]
    users = find_users(said, extra_signals)
    finding = users or find(said)
    if finding is None:
        return _never_answered(turn)
    if finding.cause not in _CERTAIN_AFTER:
        return None
    alike = sum(found.cause is finding.cause for found in filter(None, map(match, said)))
    # An agent that retries a 401 may be renewing its token.
    needed = max(_CERTAIN_AFTER[finding.cause], 2 if finding.message.is_retry else 1)
    return _explain(finding, said, turn, now) if users or alike >= needed else None


def has_replied(turn: Turn, diagnosis: Diagnosis | None) -> bool:
    """Return whether the model of a failed attempt had answered. Some programs print errors as its words."""
    if turn.usage.tokens or turn.did_work or turn.has_thought:
        return True
    if turn.is_empty:
        return False
    is_explained = diagnosis is not None and diagnosis.cause is not Cause.UNKNOWN
    spoken = _spoken_text(turn)
    said_only_errors = bool(spoken) and not read_messages(spoken).has_work
    return not (is_explained and said_only_errors)


def _never_answered(turn: Turn) -> Diagnosis | None:
    """Claude Code names no error while it retries a dead endpoint, which takes it minutes."""
    latest = list(turn.reports)[-_UNANSWERED_REQUESTS:]
    if sum(report.unanswered for report in latest) < _UNANSWERED_REQUESTS:
        return None
    evidence = f"{_UNANSWERED_REQUESTS} requests in a row got no answer. {latest[-1].text}"
    return Diagnosis(
        Cause.NETWORK, one_line(evidence, MAX_EVIDENCE_CHARS), usual_fix(Cause.NETWORK, turn.agent_id)
    )


def _sources(turn: Turn) -> list[Sequence[Message]]:
    """What the program reported, the most trusted channel first."""
    events = _own_events(turn)
    if turn.ended == "success":
        return [_speech(turn), read_messages(turn.latest_stderr).messages if turn.is_empty else ()]
    stderr = read_messages(turn.latest_stderr).messages
    if not (events or stderr):
        stderr = tuple(
            message for message in read_messages(turn.recent_stderr).messages if not message.is_retry
        )
    # Where errors have a channel of their own, the agent's words count only if they are plainly one too.
    return [events, stderr, _lone_speech(turn) if events or turn.is_acp else _speech(turn)]


def _events(turn: Turn) -> list[Message]:
    return [Message(report.text) for report in turn.reports]


def _own_events(turn: Turn) -> list[Message]:
    return [event for event in _events(turn) if not event.is_aside]


def _spoken_text(turn: Turn) -> str:
    """Where the program's errors may be mixed with the model's words."""
    ended_without_the_model = turn.ended == "success" and not turn.usage.output_tokens
    is_suspect = not turn.did_work and (turn.is_acp or ended_without_the_model)
    is_notice = turn.is_acp and turn.last_words.startswith(("Error: ", "API Error: "))
    return turn.last_words if is_suspect or is_notice else turn.plain_output


def _speech(turn: Turn) -> Sequence[Message]:
    return read_messages(_spoken_text(turn)).messages


def _lone_speech(turn: Turn) -> Sequence[Message]:
    """What the agent said, if it has said nothing but errors."""
    reading = read_messages(_spoken_text(turn))
    return reading.messages if not reading.has_work and all(map(_announces, reading.messages)) else ()


def _only_announced_an_error(turn: Turn, extra_signals: Sequence[Signal]) -> bool:
    """Whether a turn that claims success did nothing but print an error."""
    reading = read_messages(turn.latest_stderr if turn.is_empty else _spoken_text(turn))
    if reading.has_work or not reading.messages:
        return False
    if find_users(reading.messages[-1:], extra_signals):
        return True
    if reading.messages[-1].is_retry:
        return False
    if turn.is_acp and reading.messages[0].is_labelled and _announces(reading.messages[0]):
        return True
    for message in reversed(reading.messages):
        if _announces(message) and (message.is_labelled or not turn.usage.output_tokens):
            return True
        if not (message.is_wrapper or message.is_labelled or message.is_advice):
            break
    return False


def _announces(message: Message) -> bool:
    finding = match(message) or find_hint([message])
    return finding is not None and finding.cause is not Cause.UNKNOWN and finding.is_announced


def _explain(finding: Finding, said: Sequence[Message], turn: Turn, now: datetime) -> Diagnosis:
    cause = finding.cause
    wait, reset = _stated_times(finding, said, turn, now) if cause in _CAN_WAIT else (None, None)
    if wait is None and reset:
        wait = max((reset - now).total_seconds(), 0)
    if cause is Cause.RATE_LIMITED and (wait or 0) > _LONGEST_THROTTLE_SECONDS:
        cause = Cause.QUOTA
    if cause is Cause.QUOTA:
        if wait and wait >= _SHORTEST_RESET_SECONDS:
            reset = reset or (now + timedelta(seconds=wait)).astimezone(UTC)
        wait = None
    fix = finding.signal.fix or usual_fix(cause, turn.agent_id)
    return Diagnosis(cause, one_line(finding.evidence, MAX_EVIDENCE_CHARS), fix, wait, reset)


def _stated_times(
    finding: Finding, said: Sequence[Message], turn: Turn, now: datetime
) -> tuple[float | None, datetime | None]:
    """From an event's own field, else the deciding message, else the latest that agrees with it."""
    for report in reversed(turn.reports):
        if report.resets_at and finding.cause is Cause.QUOTA and (reset := from_epoch(report.resets_at, now)):
            return None, reset
    agreeing = (other for other in reversed(said) if (match(other) or finding).cause is finding.cause)
    for message in (finding.message, *agreeing):
        wait, reset = stated_wait(message.flat), stated_reset(message.flat, now)
        if wait is not None or reset:
            return wait, reset
    return None, None


def _most_telling(said: Sequence[Message], turn: Turn) -> str:
    """For a failure that no signal names: the last message that looks like an error, else the last of all."""
    labelled = [message for message in said if message.is_labelled]
    if turn.reports or labelled or said:
        return one_line((_events(turn) or labelled or said)[-1].flat, MAX_EVIDENCE_CHARS)
    if turn.is_empty and turn.ended == "success":
        return "The turn ended with no text, tool call or edit."
    last_lines = turn.latest_stderr.strip() or turn.last_words
    return one_line(last_lines.rpartition("\n")[2], MAX_EVIDENCE_CHARS)
