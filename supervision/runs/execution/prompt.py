"""Gathering what an attempt's prompt is made of. The words are in `engine/prompts`."""

from supervision.engine import prompts
from supervision.engine.causes import Cause
from supervision.engine.stages import StageName
from supervision.models import Attempt
from supervision.runs.execution.asking import questions_left
from supervision.runs.execution.context import RunContext
from supervision.runs.execution.stages.base import AgentStage, Prechecks, PromptParts
from supervision.runs.execution.steering import Inbox
from supervision.workspace.changes.openspec_config import read_guidance
from supervision.workspace.changes.read import read_spec_deltas


def assemble_prompt(
    context: RunContext, attempt: Attempt, handler: AgentStage, prechecks: Prechecks, inbox: Inbox
) -> str:
    files = context.change_files()
    is_revision = attempt.purpose == Attempt.Purpose.REVISE
    last = attempt.stage.attempts.exclude(pk=attempt.pk).defer("prompt", "diff").last()
    questions = [prompts.AskedQuestion(each.text, each.answer) for each in context.run.questions.all()]
    brief = prompts.StageBrief(
        stage=StageName(attempt.stage.name),
        change=files.name,
        folder=context.path_of(files.folder),
        proposal=files.proposal,
        design=files.design,
        tasks=files.tasks_text,
        spec_deltas=read_spec_deltas(context.folder, files),
        guidance=read_guidance(context.folder),
        gate_commands=[gate.command for gate in context.settings.gates],
        protected=context.settings.protected,
        review_remarks=attempt.note if is_revision else "",
        compact=attempt.compact_prompt,
        may_ask=questions_left(context.run) > 0,
        assumptions=() if attempt.writes else context.run.assumptions,
    )
    notes = prompts.RetryNotes(
        last=_last_attempt(attempt, last) if last and attempt.reason else None,
        open_tasks=attempt.open_tasks,
        restored_files=last.restored_files if last else (),
        left_out=_left_out(context, attempt),
        conflicts=attempt.conflicts,
        comments=_comments(context, attempt),
        note="" if is_revision else attempt.note,
        questions=questions,
        messages=[each.text for each in inbox.messages if each.delivered_at],
        new_messages=[each.text for each in inbox.messages if not each.delivered_at],
    )
    parts = handler.add_to_prompt(context, attempt, PromptParts(brief, notes, files, prechecks))
    build = prompts.resume_prompt if attempt.resume_session else prompts.build_prompt
    return build(parts.brief, parts.notes)


def _last_attempt(attempt: Attempt, last: Attempt) -> prompts.LastAttempt:
    return prompts.LastAttempt(
        number=last.number,
        agent=last.agent,
        cause=Cause(last.cause) if last.cause else None,
        detail=last.evidence if last.cause == Cause.STALLED or not last.code_id else "",
        rolled_back_to=attempt.rolled_back_to,
    )


def _left_out(context: RunContext, attempt: Attempt) -> list[str]:
    """The attempt that failed on the clean checkout may have been another stage's."""
    if not attempt.reason:
        return []
    return context.run.attempts.exclude(pk=attempt.pk).values_list("left_out", flat=True).last() or []


def _comments(context: RunContext, attempt: Attempt) -> list[prompts.LineComment]:
    """Comments stay in the prompt until an attempt that had them has passed."""
    if not context.run.comments.exists():
        return []
    passed = attempt.stage.attempts.filter(outcome=Attempt.Outcome.COMPLETED)
    since = passed.values_list("pk", flat=True).last() or 0
    return [
        prompts.LineComment(
            file=row.file,
            line=row.line,
            code=row.code,
            remark=row.remark,
            on_removed_line=row.on_removed_line,
        )
        for row in context.run.comments.filter(sent_with__stage=attempt.stage, sent_with__gt=since)
    ]
