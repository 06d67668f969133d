"""What an agent and a person have said to each other during a run. It is never cut to fit."""

from collections.abc import Iterator

from supervision.engine.prompts.brief import RetryNotes
from supervision.engine.prompts.quoting import fenced
from supervision.engine.text import printable

_QUESTIONS = "## Questions asked in this run\n\nAn answer is part of the task, and outranks the plan."
_NO_ANSWER = "It got no answer. Unless a person's words below settle it, choose the most reasonable reading."
_MESSAGES = (
    "## What the person in charge said during this run\n\nThe work must follow this. It outranks the plan, "
    "and a later message outranks an earlier one."
)


def conversation_parts(notes: RetryNotes) -> Iterator[str]:
    if notes.questions:
        yield _QUESTIONS
    for question in notes.questions:
        yield f"The question:\n{fenced(printable(question.text))}"
        yield f"The person's answer:\n{printable(question.answer)}" if question.answer else _NO_ANSWER
    if notes.messages or notes.new_messages:
        yield _MESSAGES
    yield from map(printable, notes.messages)
    if notes.new_messages:
        yield "This is new, and no attempt has acted on it yet:"
    yield from map(printable, notes.new_messages)
