"""Running an attempt's agent, and answering it as it goes."""

import time

from supervision.agents import run as agent_program
from supervision.agents.contract import AgentRequest, AgentResult, PermissionRequest
from supervision.engine.budgets import Allowance
from supervision.engine.durations import format_duration
from supervision.engine.stages import Autonomy
from supervision.engine.text import printable
from supervision.engine.transcript import Entry, Usage
from supervision.models import Attempt, Event, Run
from supervision.runs import spending, states
from supervision.runs.audit import SUPERVISOR, record_on_run
from supervision.runs.audit_kinds import AuditKind
from supervision.runs.connections import OUTAGES, note_outage, retry_on_db_outage
from supervision.runs.execution.context import RunContext
from supervision.runs.transcripts import Transcript

_ANSWER_POLL_SECONDS = 0.25
_USAGE_EVERY_SECONDS = 1.0


def run_agent(context: RunContext, attempt: Attempt, prompt: str, allowance: Allowance) -> AgentResult:
    request = AgentRequest(
        agent=context.registry[attempt.agent],
        entry=attempt.entry,
        prompt=prompt,
        worktree=context.folder,
        lock_path=context.lock,
        environment=context.environment(),
        autonomy=context.harness.autonomy,
        resume_session=attempt.resume_session or None,
        timeout_seconds=allowance.seconds,
        idle_seconds=context.settings.watchdog.idle,
        silent_warning_seconds=context.harness.policy.silent_after_seconds,
        max_context_share=context.harness.budget.max_context_share,
        max_cost_usd=allowance.cost_usd,
        max_tokens=allowance.tokens,
        session_usage=spending.of_session(attempt),
        masker=context.masker,
    )
    with Transcript(context.lease, attempt) as transcript:
        return agent_program.run_agent(request, _Listener(context, attempt, transcript))


def store_result(context: RunContext, run: Run, attempt: Attempt, result: AgentResult) -> None:
    """Copies what the agent reported onto its attempt. The caller holds the run, and saves the attempt."""
    attempt.exit_code = result.exit_code
    attempt.session_id = printable(result.session_id or "")
    attempt.last_words = printable(result.last_words)
    attempt.denied = list(result.denied)
    attempt.active_seconds = result.active_seconds
    if result.usage != attempt.usage:
        spending.record_usage(run, attempt, result.usage)
    did_work = attempt.agent_finished or attempt.diff or result.usage.tokens
    if did_work and result.usage.cost_usd is None and not context.registry[attempt.agent].profile.is_free:
        run.has_unknown_cost = True


class _Listener:
    def __init__(self, context: RunContext, attempt: Attempt, transcript: Transcript) -> None:
        self._context = context
        self._attempt = attempt
        self._transcript = transcript
        self._unsaved_usage: Usage | None = None
        self._usage_saved_at = 0.0

    def entries(self, entries: list[Entry]) -> None:
        for entry in entries:
            data = {"title": entry.title, "call_id": entry.call_id} if entry.title or entry.call_id else None
            self._transcript.add(entry.kind, entry.text, data)

    def usage(self, usage: Usage) -> None:
        self._unsaved_usage = usage

    def silence(self, seconds: float, busy: bool) -> None:
        outlook = ", but shows other signs of life" if busy else ", and shows no other sign of life"
        text = f"{self._attempt.agent} has printed nothing for {format_duration(seconds)}{outlook}."
        self._transcript.flush()
        self._context.log(text, self._attempt, Event.Kind.WARNING)

    def permission(self, request: PermissionRequest) -> bool:
        self._transcript.flush()
        is_autonomous = self._context.harness.autonomy is Autonomy.AUTONOMOUS
        asks = f"{self._attempt.agent} asks: {request.title}"
        with self._context.fenced() as run:
            asked = run.permission_requests.create(
                attempt=self._attempt,
                title=request.title,
                detail=request.detail,
                granted=is_autonomous or None,
            )
            if is_autonomous:
                reason = f"{asks}. Granted, once, since the run is autonomous."
                record_on_run(
                    run, SUPERVISOR, AuditKind.PERMISSION_GRANTED, reason, data={"detail": request.detail}
                )
            else:
                states.ask_person(run, Run.Need.PERMISSION, asks)
        while asked.granted is None and not self.should_stop():
            time.sleep(_ANSWER_POLL_SECONDS)
            retry_on_db_outage(lambda: asked.refresh_from_db(fields=["granted"]), self._context.should_stop)
        return bool(asked.granted)

    def should_stop(self) -> bool:
        try:
            self._save_usage()
        except OUTAGES as error:  # This is no reason to end the agent: the next save has the total.
            note_outage(error)
        return self._context.should_stop()

    def _save_usage(self) -> None:
        """Saves usage as it comes, so that a crash doesn't hide it and other runs' ceilings count it."""
        if self._unsaved_usage and time.monotonic() - self._usage_saved_at >= _USAGE_EVERY_SECONDS:
            with self._context.fenced() as run:
                spending.record_usage(run, self._attempt, self._unsaved_usage)
            self._unsaved_usage = None
            self._usage_saved_at = time.monotonic()
