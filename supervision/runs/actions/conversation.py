"""Answering an agent's question, and giving a live run a message."""

from django.utils import timezone

from supervision.engine.errors import Refused
from supervision.engine.text import one_line, printable
from supervision.models import Run
from supervision.runs import states
from supervision.runs.actions.availability import Act, locked_for_action
from supervision.runs.actions.text import check_length
from supervision.runs.audit import record_action
from supervision.runs.audit_kinds import AuditKind
from supervision.runs.config import masker_for, settings_of

# Every message stays in every later prompt, so together they are bounded too.
MAX_MESSAGES_CHARACTERS = 40_000


def answer(*, run_id: int, actor: str, text: str, seen: int | None = None) -> Run:
    """Answers the agent's question. The run goes on, with the question and the answer in its prompts."""
    with locked_for_action(run_id, Act.ANSWER, seen) as run:
        record_answer(run, actor, text)
        states.queue(run)
    return run


def record_answer(run: Run, actor: str, text: str) -> None:
    """Takes a run that the caller holds, and that is paused for a question."""
    question = run.questions.latest("pk")
    question.answer = _storable(run, text, "answer")
    question.answered_by = actor
    question.answered_at = timezone.now()
    question.save()
    reason = f"{actor} answered: {one_line(question.answer, 600)}"
    data = {"question": question.text, "answer": question.answer}
    record_action(run, actor, AuditKind.QUESTION_ANSWERED, reason, data)


def say(*, run_id: int, actor: str, text: str, now: bool = False) -> Run:
    """Gives the run's next attempt a message. With `now`, a working agent is stopped and started with it."""
    with locked_for_action(run_id, Act.SAY) as run:
        text = _storable(run, text, "message")
        length = len(text) + sum(map(len, run.messages.values_list("text", flat=True)))
        if length > MAX_MESSAGES_CHARACTERS:
            raise Refused(
                f"The run's messages would have {length:,} characters, and the most is "
                f"{MAX_MESSAGES_CHARACTERS:,}. Shorten this one, or take the run over and put it in the plan."
            )
        message = run.messages.create(author=actor, text=text)
        if now:
            run.urgent_message = message.pk
        reason = f"{actor} said, {'at once' if now else 'for the next attempt'}: {one_line(text, 600)}"
        record_action(run, actor, AuditKind.MESSAGE_SENT, reason, {"text": text, "now": now})
    return run


def _storable(run: Run, text: str, what: str) -> str:
    text = printable(check_length(text)).strip()
    if not text:
        raise Refused(f"The {what} is empty. Write one, and send it again.")
    return masker_for(run.project, settings_of(run)).mask(text)
