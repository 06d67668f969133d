"""Ending an attempt. Its outcome, the decision, the audit entry and the next attempt are one transaction."""

from dataclasses import replace
from typing import Any

from django.utils import timezone

from supervision.engine.budgets import exceeded_stage_ceiling
from supervision.engine.causes import Cause
from supervision.engine.decision import Ruling
from supervision.engine.profiles import AgentEntry
from supervision.engine.stages import StageName
from supervision.engine.text import one_line, printable
from supervision.models import Attempt, Run
from supervision.runs import decisions, health, spending, stages, states
from supervision.runs.execution import closing, delegation, work
from supervision.runs.execution.job import Job
from supervision.runs.execution.verdicts import Failed, HandedOn, Passed, Verdict


def settle(job: Job, attempt: Attempt, verdict: Verdict) -> None:
    if isinstance(verdict, Failed):
        return _settle_failure(job, attempt, verdict)
    tip = closing.commit(job, attempt.stage) if isinstance(verdict, Passed) else ""
    with job.fenced() as run:
        _close(run, attempt, Attempt.Outcome.COMPLETED)
        if isinstance(verdict, Passed):
            run.verified = run.verified if verdict.verified is None else verdict.verified
            over = exceeded_stage_ceiling(job.harness, spending.spend_of(run, attempt.stage).stage)
            closing.pass_stage(job, run, attempt.stage, tip, over_budget=over if attempt.prompt else "")
        elif isinstance(verdict, HandedOn):
            stages.queue_attempt(run, attempt.stage, verdict.entry, counted=False, **verdict.fields)
        else:
            words = (
                f'Its last words: "{one_line(attempt.last_words, 600)}"'
                if attempt.last_words
                else "It said nothing."
            )
            states.pause(
                run, Run.Need.NO_CHANGE, f"{attempt.agent} changed nothing outside openspec/. {words}"
            )
    return None


def _settle_failure(job: Job, attempt: Attempt, verdict: Failed) -> None:
    if verdict.best:
        with job.tending() as worktree:
            worktree.restore(verdict.best.tree)
    attempt.cause, attempt.evidence = verdict.failure.cause, printable(verdict.evidence)
    attempt.fix = printable(verdict.diagnosis.fix) if verdict.diagnosis else ""
    attempt.open_tasks = verdict.open_tasks or attempt.open_tasks
    with work.moving_to(job, verdict.best.tree) if verdict.best else job.fenced() as run:
        _close(run, attempt, Attempt.Outcome.FAILED)
        _learn(run, attempt, verdict)
        _decide(job, run, attempt, verdict)


def _close(run: Run, attempt: Attempt, outcome: str) -> None:
    attempt.outcome, attempt.ended_at = outcome, timezone.now()
    attempt.save(update_fields=["outcome", "ended_at", "cause", "evidence", "fix", "open_tasks", "code_id"])
    if attempt.prompt and attempt.agent_finished and not run.project.is_demo:
        health.note_success(attempt)


def _learn(run: Run, attempt: Attempt, verdict: Failed) -> None:
    if verdict.diagnosis and not run.project.is_demo:
        health.note_failure(attempt.agent, replace(verdict.diagnosis, evidence=attempt.evidence))
    if hypothesis := verdict.hypothesis:
        run.change.hypotheses.get_or_create(
            fingerprint=hypothesis.fingerprint,
            defaults={
                "invalidated_approach": printable(hypothesis.invalidated_approach),
                "failure_reason": printable(hypothesis.failure_reason),
                "author": attempt.agent,
                "attempt": attempt,
            },
        )


def _decide(job: Job, run: Run, attempt: Attempt, verdict: Failed) -> None:
    failure = verdict.failure
    stage = run.stages.filter(name=failure.stage).first()
    if attempt.purpose == Attempt.Purpose.CHECK and failure.cause is not Cause.INTERRUPTED:
        return states.fail(run, f"The work did not pass. {attempt.evidence} Mend it, or retry with an agent.")
    if stage is None:
        return states.fail(
            run, f"The change {failure.what_happened}. {attempt.evidence} Retry sends it to apply."
        )
    is_sent_back = stage != attempt.stage
    entry, delegate = (
        delegation.opener(job, run, stage) if is_sent_back else (attempt.entry, attempt.delegate)
    )
    failure = replace(failure, agent=entry.agent)
    answer, decision = decisions.make_decision(run, stage, failure, job.registry.profiles, attempt)
    if answer.agent:
        if is_sent_back:
            stages.reopen(run, stage)
        if answer.agent != entry.agent:
            stages.note_move(stage, attempt, answer.agent)
            entry = AgentEntry(answer.agent)
        fields = _next_fields(attempt, verdict, answer) | {"delegate": delegate}
        stages.queue_attempt(run, stage, entry, reason=decision.reason, **fields)
    return decisions.carry_out(run, answer, decision)


def _next_fields(attempt: Attempt, verdict: Failed, answer: Ruling) -> dict[str, Any]:
    if verdict.open_tasks:
        return {"open_tasks": verdict.open_tasks}
    fields = stages.same_job_as(attempt) | {
        "counted": answer.spends_attempt,
        "compact_prompt": answer.fresh_conversation or answer.cause is Cause.CONTEXT_OVERFLOW,
        "resume_session": attempt.session_id if answer.resume else "",
    }
    if answer.cause is Cause.INTERRUPTED:
        # Work that was done and paid for is only judged again. A review's verdict was not kept.
        is_done = attempt.agent_finished and attempt.stage.name != StageName.REVIEW
        fields |= {
            "purpose": attempt.purpose,
            "agent_finished": is_done,
            "restored_files": attempt.restored_files,
            "compact_prompt": attempt.compact_prompt,
        }
    return fields
