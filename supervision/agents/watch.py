"""Following a running agent, whatever its protocol: what the listener hears, and when to end it."""

import time
from dataclasses import replace

from supervision.agents.contract import AgentRequest, AgentResult, Ending, Listener, PermissionRequest
from supervision.agents.limits import Cut, passed_limit, stopped_itself
from supervision.agents.live_diagnosis import LiveDiagnosis, local_now
from supervision.agents.metering import Metering
from supervision.engine.causes import Cause
from supervision.engine.diagnosis import Diagnosis, diagnose, failed
from supervision.engine.transcript import Entry, EntryKind, Usage
from supervision.processes.masking import Masker
from supervision.processes.output import Stream
from supervision.processes.questions import read_question
from supervision.processes.spawn import ChildProcess
from supervision.processes.watchdog import WARN_AFTER_SECONDS, Watchdog

EXIT_GRACE_SECONDS = 3.0  # after its last word, for it to save its session and exit
LAST_WORDS_CHARS = 1_000


class Watch:
    def __init__(
        self,
        request: AgentRequest,
        listener: Listener,
        child: ChildProcess,
        masker: Masker,
        metering: Metering,
    ) -> None:
        self._metering = metering
        self.turn = self._metering.turn
        self._request = request
        self._listener = listener
        self._masker = masker
        self._streams = {"stdout": masker.stream(), "stderr": masker.stream()}
        self._speech = masker.stream()
        self._diagnosis = LiveDiagnosis(self.turn, request.agent.signals)
        warn_after = request.silent_warning_seconds or WARN_AFTER_SECONDS
        self._watchdog = Watchdog(child, idle=request.idle_seconds, warn_after=warn_after)
        self._began = self._alive_at = time.monotonic()
        self._ended_at: float | None = None
        self._signs_of_life = 0
        self._is_retrying = False
        self._usage = Usage()
        self._cut: Cut | None = None
        self._heartbeat_file = child.heartbeat_file
        self._questions: list[str] = []

    def read(self, stream: Stream, block: str) -> None:
        self._read_masked(stream, self.mask(stream, block))

    def mask(self, stream: Stream, block: str) -> str:
        return self._streams[stream].feed(block)

    def tell(self, entries: list[Entry]) -> None:
        """Call after giving the turn more output, with the entries that it returned."""
        self._note_life(entries)
        self._diagnosis.saw_output()
        if entries:
            self._listener.entries(self._masked_again(entries) if self.turn.is_structured else entries)
        self._tell_usage()

    def is_permitted(self, request: PermissionRequest) -> bool:
        asked_at = time.monotonic()
        with self._watchdog.paused():
            granted = self._listener.permission(request)
        self._began += time.monotonic() - asked_at
        return granted

    def note_question(self, text: str) -> None:
        if text and text not in self._questions:
            self._questions.append(text)

    def collect_question(self) -> None:
        """Call when the turn is over, before the agent's temporary folder is removed."""
        self.note_question(read_question(self._heartbeat_file))

    def should_end(self) -> bool:
        self._metering.read_log()
        self._tell_usage()
        if self._listener.should_stop():
            self._cut = Cut(Ending.STOPPED, "It was stopped.")
        elif self.turn.ended:
            self._ended_at = self._ended_at or time.monotonic()
            return time.monotonic() - self._ended_at >= EXIT_GRACE_SECONDS
        else:
            self._ended_at = None
            self._cut = (
                passed_limit(self._request, self._metering, self._active_seconds())
                or self._hopeless()
                or self._only_retrying()
                or self._stalled()
            )
        return self._cut is not None

    def result(self, exit_code: int | None) -> AgentResult:
        """Call once, when the agent is gone."""
        self._read_masked("stdout", self._streams["stdout"].finish())
        self._read_masked("stderr", self._streams["stderr"].finish())
        self._metering.read_log(is_last_time=True)
        self.tell(self.turn.flush())
        if exit_code is not None and exit_code < 0:
            exit_code = 128 - exit_code  # as a shell gives a signal
        turn, mask = self.turn, self._masker.mask
        outcome = self._cut or stopped_itself(self._request, self._metering) or self._own_ending(exit_code)
        diagnosis = outcome.diagnosis
        said = mask(turn.last_words)
        return AgentResult(
            ending=outcome.ending,
            detail=mask(outcome.detail),
            diagnosis=diagnosis and replace(diagnosis, evidence=mask(diagnosis.evidence)),
            exit_code=exit_code,
            usage=self._usage,
            cost_report=self._metering.cost_report(outcome.ending, diagnosis),
            session_id=turn.session_id,
            last_words=said[-LAST_WORDS_CHARS:],
            said=said,
            question=mask("\n\n".join(self._questions)),
            denied=tuple(turn.denied),
            was_empty=turn.is_empty,
            active_seconds=self._active_seconds(),
        )

    def _tell_usage(self) -> None:
        usage = self._metering.usage
        if usage != self._usage:
            self._usage = usage
            self._listener.usage(usage)

    def _read_masked(self, stream: Stream, text: str) -> None:
        if text:
            self.tell(self.turn.stdout(text) if stream == "stdout" else self.turn.stderr(text))

    def _masked_again(self, entries: list[Entry]) -> list[Entry]:
        """A message comes in pieces, so a key in it shows only once they are joined."""
        return [
            replace(entry, text=self._speech.feed(entry.text + "\n").removesuffix("\n"))
            if entry.kind in (EntryKind.TEXT, EntryKind.THOUGHT)
            else entry
            for entry in entries
        ]

    def _note_life(self, entries: list[Entry]) -> None:
        if self.turn.signs_of_life == self._signs_of_life:
            self._is_retrying = self._is_retrying or bool(entries or self.turn.reports)
            return
        self._signs_of_life, self._alive_at = self.turn.signs_of_life, time.monotonic()
        self._is_retrying = bool(self.turn.reports)
        self._watchdog.saw_output(has_open_tool_call=bool(self.turn.open_tool_calls))

    def _active_seconds(self) -> float:
        return time.monotonic() - self._began

    def _hopeless(self) -> Cut | None:
        diagnosis = self._diagnosis.certain()
        return Cut(Ending.FAILED, diagnosis.evidence, diagnosis) if diagnosis else None

    def _only_retrying(self) -> Cut | None:
        """Past the idle limit with nothing but retries, their cause says more than "stalled"."""
        idle = self._request.idle_seconds
        if not (idle and self._is_retrying and time.monotonic() - self._alive_at >= idle):
            return None
        self._is_retrying = False  # until it next says so
        diagnosis = self._diagnose(None)
        is_known = diagnosis.cause is not Cause.UNKNOWN and not self.turn.open_tool_calls
        return Cut(Ending.FAILED, diagnosis.evidence, diagnosis) if is_known else None

    def _stalled(self) -> Cut | None:
        alarm = self._watchdog.check()
        if alarm and alarm.stalled:
            return Cut(Ending.STALLED, alarm.message, Diagnosis(Cause.STALLED, alarm.message))
        if alarm:
            self._listener.silence(time.monotonic() - self._alive_at, alarm.busy)
        return None

    def _own_ending(self, exit_code: int | None) -> Cut:
        if self.turn.is_acp and self.turn.ended:
            exit_code = None  # its answer is what counts, not how it takes the end of its input
        if not failed(self.turn, exit_code, self._request.agent.signals):
            return Cut(Ending.SUCCEEDED, "")
        diagnosis = self._diagnose(exit_code)
        evidence = diagnosis.evidence or f"It exited with status {exit_code}, and said nothing."
        return Cut(Ending.FAILED, evidence, replace(diagnosis, evidence=evidence))

    def _diagnose(self, exit_code: int | None) -> Diagnosis:
        signals = self._request.agent.signals
        return diagnose(self.turn, exit_code=exit_code, now=local_now(), extra_signals=signals)
