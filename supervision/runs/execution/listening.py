"""Running an attempt's agent, and answering it as it goes."""

import time

from supervision.agents.contract import AgentRequest, AgentResult, PermissionRequest
from supervision.agents.run import run_agent
from supervision.engine.budgets import Allowance
from supervision.engine.durations import format_duration
from supervision.engine.stages import Autonomy
from supervision.engine.transcript import Entry, Usage
from supervision.models import Attempt, Event, Run
from supervision.runs import spending, states
from supervision.runs.audit import SUPERVISOR, record_on_run
from supervision.runs.audit_kinds import AuditKind
from supervision.runs.connections import OUTAGES, note_outage, retry_on_db_outage
from supervision.runs.execution.job import Job
from supervision.runs.execution.transcripts import Transcript

_ANSWER_POLL_SECONDS = 0.25
_USAGE_EVERY_SECONDS = 1.0


def let_agent_work(job: Job, attempt: Attempt, prompt: str, allowance: Allowance) -> AgentResult:
    request = AgentRequest(
        agent=job.registry[attempt.agent],
        entry=attempt.entry,
        prompt=prompt,
        worktree=job.folder,
        lock_path=job.lock,
        environment=job.environment(),
        autonomy=job.harness.autonomy,
        resume_session=attempt.resume_session or None,
        timeout_seconds=allowance.seconds,
        idle_seconds=job.settings.watchdog.idle,
        silent_warning_seconds=job.harness.policy.silent_after_seconds,
        max_context_share=job.harness.budget.max_context_share,
        max_cost_usd=allowance.cost_usd,
        max_tokens=allowance.tokens,
        session_usage=spending.of_session(attempt),
        masker=job.masker,
    )
    with Transcript(job.lease, attempt) as transcript:
        return run_agent(request, _Listener(job, attempt, transcript))


class _Listener:
    def __init__(self, job: Job, attempt: Attempt, transcript: Transcript) -> None:
        self._job = job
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
        self._job.say(text, self._attempt, Event.Kind.WARNING)

    def permission(self, request: PermissionRequest) -> bool:
        self._transcript.flush()
        is_autonomous = self._job.harness.autonomy is Autonomy.AUTONOMOUS
        asks = f"{self._attempt.agent} asks: {request.title}"
        with self._job.fenced() as run:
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
            retry_on_db_outage(lambda: asked.refresh_from_db(fields=["granted"]), self._job.should_stop)
        return bool(asked.granted)

    def should_stop(self) -> bool:
        try:
            self._save_usage()
        except OUTAGES as error:  # no reason to end the agent: the next save has the total
            note_outage(error)
        return self._job.should_stop()

    def _save_usage(self) -> None:
        """As it goes, so that a crash doesn't hide what was spent and other runs' ceilings count it."""
        if self._unsaved_usage and time.monotonic() - self._usage_saved_at >= _USAGE_EVERY_SECONDS:
            with self._job.fenced() as run:
                spending.record_usage(run, self._attempt, self._unsaved_usage)
            self._unsaved_usage, self._usage_saved_at = None, time.monotonic()
