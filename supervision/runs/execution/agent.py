"""Running an attempt's agent, and answering it as it goes."""

import time

from django.utils import timezone

from supervision.agents import run as agent_program
from supervision.agents.contract import AgentRequest, AgentResult, CostReport, PermissionRequest
from supervision.engine import reservations
from supervision.engine.budgets import Allowance
from supervision.engine.durations import format_duration
from supervision.engine.stages import Autonomy
from supervision.engine.text import printable
from supervision.engine.transcript import Entry, Usage
from supervision.models import Attempt, Event, Run
from supervision.processes.locks import LockBusy
from supervision.processes.questions import QUESTIONS_LEFT
from supervision.runs import charges, spending, states
from supervision.runs.audit import SUPERVISOR, record_on_run
from supervision.runs.audit_kinds import AuditKind
from supervision.runs.connections import OUTAGES, note_outage, retry_on_db_outage
from supervision.runs.execution.asking import questions_left
from supervision.runs.execution.context import RunContext
from supervision.runs.execution.steering import Inbox
from supervision.runs.ledgers import ledger_of
from supervision.runs.transcripts import Transcript

_ANSWER_POLL_SECONDS = 0.25
_USAGE_EVERY_SECONDS = 0.25


def run_agent(
    context: RunContext, attempt: Attempt, prompt: str, allowance: Allowance, inbox: Inbox
) -> AgentResult:
    meter = _Meter(context, attempt)
    request = AgentRequest(
        agent=context.registry[attempt.agent],
        entry=attempt.entry,
        prompt=prompt,
        worktree=context.folder,
        lock_path=context.lock,
        environment=context.environment() | {QUESTIONS_LEFT: str(questions_left(context.run))},
        sandbox=context.sandbox(),
        autonomy=context.harness.autonomy,
        resume_session=attempt.resume_session or None,
        timeout_seconds=allowance.seconds,
        idle_seconds=context.settings.watchdog.idle,
        silent_warning_seconds=context.harness.policy.silent_after_seconds,
        max_context_share=context.harness.budget.max_context_share,
        max_cost_usd=allowance.cost_usd,
        max_tokens=allowance.tokens,
        overdraft=meter.overdraft,
        session_usage=spending.of_session(attempt),
        masker=context.masker,
    )
    try:
        with Transcript(context.lease, attempt) as transcript:
            result = agent_program.run_agent(request, _Listener(context, attempt, transcript, meter, inbox))
    except LockBusy:  # The agent never started.
        with context.fenced() as run:
            charges.settle(attempt, CostReport.NO_REPLY, has_finished=False, usd_per_attempt=None)
            charges.save_usage(run, attempt)
        raise
    meter.save()  # Storing the attempt's files takes a while, and can fail.
    return result


def store_result(
    context: RunContext, run: Run, attempt: Attempt, result: AgentResult, *, has_edited: bool
) -> None:
    """Copies what the agent reported onto its attempt. The caller holds the run, and saves the attempt."""
    attempt.exit_code = result.exit_code
    attempt.session_id = printable(result.session_id or "")
    attempt.last_words = printable(result.last_words)
    attempt.denied = list(result.denied)
    attempt.refused_hosts = list(result.refused_hosts)
    attempt.active_seconds = result.active_seconds
    profile = context.registry[attempt.agent].profile
    report = result.cost_report
    if report is CostReport.NO_REPLY and has_edited:
        report = CostReport.CUT_OFF  # It said nothing, but its edits show that the model had answered.
    charges.note_usage(attempt, result.usage)
    charges.settle(
        attempt, report, has_finished=attempt.agent_finished, usd_per_attempt=profile.usd_per_attempt
    )
    charges.save_usage(run, attempt)
    if attempt.cost_usd is None and report is not CostReport.NO_REPLY and not profile.is_free:
        run.has_unknown_cost = True


class _Meter:
    """Saves usage as it comes, so that a crash doesn't hide it and other runs' ceilings count it."""

    def __init__(self, context: RunContext, attempt: Attempt) -> None:
        self._context = context
        self._attempt = attempt
        self._unsaved: Usage | None = None
        self._saved_at = 0.0
        self._overdraft = ""

    def note(self, usage: Usage) -> None:
        self._unsaved = usage

    def overdraft(self) -> str:
        return self._overdraft

    def save_if_due(self) -> None:
        if time.monotonic() - self._saved_at >= _USAGE_EVERY_SECONDS:
            self.save()

    def save(self) -> None:
        if self._unsaved is None:
            return
        attempt = self._attempt
        daily = self._context.settings.budget
        try:
            with self._context.fenced() as run:
                charges.note_usage(attempt, self._unsaved)
                charges.save_usage(run, attempt)
            if reservations.has_ceiling(daily):
                ledger = ledger_of(run.project_id, timezone.localdate(attempt.started_at))
                self._overdraft = reservations.overdraft(ledger, daily, attempt.holder, attempt.usage)
        except OUTAGES as error:  # This is no reason to end the agent: the next save has the total.
            note_outage(error)
            return
        self._unsaved = None
        self._saved_at = time.monotonic()


class _Listener:
    def __init__(
        self, context: RunContext, attempt: Attempt, transcript: Transcript, meter: _Meter, inbox: Inbox
    ) -> None:
        self._context = context
        self._attempt = attempt
        self._transcript = transcript
        self._meter = meter
        self._inbox = inbox

    def entries(self, entries: list[Entry]) -> None:
        self._inbox.note_output(entries)
        for entry in entries:
            data = {"title": entry.title, "call_id": entry.call_id} if entry.title or entry.call_id else None
            self._transcript.add(entry.kind, entry.text, data)

    def usage(self, usage: Usage) -> None:
        self._meter.note(usage)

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
        self._meter.save_if_due()
        self._inbox.deliver_if_at_work()
        return self._context.should_stop() or self._inbox.lacks_urgent_message
