"""Getting a person's messages to an agent that can act on them, and knowing when it has them."""

import time

from django.utils import timezone

from supervision.agents.contract import AgentResult, Ending
from supervision.engine.stages import StageName
from supervision.engine.text import counted
from supervision.engine.transcript import Entry, EntryKind
from supervision.models import Attempt, Event, Run, Stage
from supervision.runs import stages
from supervision.runs.audit import SUPERVISOR, record_on_run
from supervision.runs.audit_kinds import AuditKind
from supervision.runs.events import add_event
from supervision.runs.execution.context import RunContext
from supervision.runs.stages import NextAttempt

# A program that can't reach its model prints too, but it then exits.
_SECONDS_AT_WORK = 2.0
_SIGNS_OF_WORK = (EntryKind.TEXT, EntryKind.THOUGHT, EntryKind.TOOL_CALL)
_UP_TO_APPLY = (StageName.PROPOSE, StageName.REVIEW, StageName.APPLY)


class Inbox:
    """The messages in one attempt's prompt."""

    def __init__(self, context: RunContext, attempt: Attempt) -> None:
        self._context = context
        self._attempt = attempt
        self.messages = list(context.run.messages.all())
        self._new = [each.pk for each in self.messages if attempt.writes and not each.delivered_at]
        self._working_since: float | None = None
        self._is_delivered = False

    @property
    def lacks_urgent_message(self) -> bool:
        """Says whether a message that can't wait has come since the prompt was written."""
        return self._context.lease.urgent_message > max((each.pk for each in self.messages), default=0)

    def note_output(self, entries: list[Entry]) -> None:
        if self._working_since is None and any(entry.kind in _SIGNS_OF_WORK for entry in entries):
            self._working_since = time.monotonic()

    def deliver_if_at_work(self) -> None:
        if self._is_delivered or not self._new or self._working_since is None:
            return
        if time.monotonic() - self._working_since >= _SECONDS_AT_WORK:
            with self._context.fenced() as run:
                self._deliver(run)

    def settle(self, run: Run, result: AgentResult, *, has_edited: bool) -> None:
        """An agent that failed with nothing done may not have read its prompt. The caller holds the run."""
        if not self._new:
            return
        has_replied = result.ending is not Ending.FAILED and not result.was_empty
        has_read = self._attempt.agent_finished or has_edited or has_replied or bool(result.question)
        if has_read and not self._is_delivered:
            self._deliver(run)
        elif self._is_delivered and not has_read:
            run.messages.filter(pk__in=self._new).update(delivered_to=None, delivered_at=None)
            text = f"{self._attempt.agent} failed before it acted, so the next attempt gets your message."
            add_event(run, Event.Kind.PROGRESS, text, attempt=self._attempt)

    def _deliver(self, run: Run) -> None:
        attempt = self._attempt
        run.messages.filter(pk__in=self._new).update(delivered_to=attempt, delivered_at=timezone.now())
        text = f"{attempt.agent} got {counted(len(self._new), 'message')}, in attempt {attempt.number}."
        add_event(run, Event.Kind.PROGRESS, text, attempt=attempt)
        record_on_run(run, SUPERVISOR, AuditKind.MESSAGE_DELIVERED, text, data={"messages": self._new})
        self._is_delivered = True


def has_undelivered(run: Run) -> bool:
    return run.messages.filter(delivered_at=None).exists()


def send_back_for_messages(context: RunContext, stage: Stage | None) -> bool:
    """Past apply no agent can act on a message, so the run goes back there. That spends no attempt."""
    if (stage and stage.name in _UP_TO_APPLY) or not has_undelivered(context.run):
        return False
    with context.fenced() as run:
        apply = stages.stage_of(run, StageName.APPLY)
        stages.reopen(run, apply)
        reason = "A person sent a message that no agent has had yet."
        stages.queue_attempt(
            run, apply, NextAttempt(stages.own_entry(run, apply), counted=False, reason=reason)
        )
    return True
