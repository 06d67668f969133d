"""Whether an attempt's work is good. An agent's own "done" is not proof."""

from collections.abc import Sequence
from dataclasses import replace

from supervision.agents.contract import AgentResult, Ending
from supervision.engine import prompts
from supervision.engine.budgets import Allowance
from supervision.engine.causes import Cause
from supervision.engine.decision import Failure
from supervision.engine.hypotheses import form_hypothesis
from supervision.engine.stages import StageName
from supervision.engine.tasklist import open_tasks
from supervision.engine.text import counted, one_line, printable
from supervision.models import Attempt, GateResult
from supervision.runs.execution import delegation, flags, gates, groundwork, work
from supervision.runs.execution.groundwork import Groundwork
from supervision.runs.execution.job import Job
from supervision.runs.execution.thrashing import with_thrashing
from supervision.runs.execution.verdicts import ChangedNothing, Failed, HandedOn, Passed, Verdict
from supervision.workspace.files.paths import listed

Purpose = Attempt.Purpose


def judge_failure(attempt: Attempt, result: AgentResult, allowance: Allowance) -> Verdict:
    """Of an agent that failed, or that ZQK cut short."""
    failure = _failure(attempt, Cause.STALLED)
    if diagnosis := result.diagnosis:
        failure = replace(failure, cause=diagnosis.cause, resets_at=diagnosis.resets_at)
        failure = replace(failure, retry_after_seconds=diagnosis.retry_after_seconds)
        return Failed(failure, diagnosis.evidence or result.detail, diagnosis)
    cuts = {
        Ending.TIMED_OUT: (Cause.STALLED, f"reached {allowance.time_setting}"),
        Ending.CONTEXT_SHARE: (Cause.CONTEXT_OVERFLOW, "reached budget.maxContextShare"),
        Ending.OVER_BUDGET: (Cause.STALLED, "was stopped at a budget's ceiling"),
    }
    if result.ending in cuts:
        cause, what = cuts[result.ending]
        failure = replace(failure, cause=cause, of_work=True, what_happened=what)
    elif result.ending is not Ending.STALLED:
        failure = replace(failure, cause=Cause.UNKNOWN)
    return Failed(failure, result.detail)


def judge_work(job: Job, attempt: Attempt, result: AgentResult | None, ground: Groundwork) -> Verdict:
    """Of an agent that says it is done, or of a tree that no agent had to touch."""
    if attempt.stage.name == StageName.APPLY:
        return _judge_apply(job, attempt)
    if attempt.stage.name == StageName.VERIFY:
        return _judge_verify(job, attempt, ground)
    if result and attempt.stage.name == StageName.REVIEW and attempt.purpose == Purpose.WORK:
        return _judge_review(attempt, result)
    return _judge_plan(job, attempt)


def _judge_plan(job: Job, attempt: Attempt) -> Verdict:
    files = job.change_files()
    if not files.proposal.strip() or not files.tasks:
        lack = "no task in tasks.md" if files.proposal.strip() else "no proposal.md"
        return _fell_short(attempt, f"left the plan with {lack}")
    return Passed()


def _judge_review(attempt: Attempt, result: AgentResult) -> Verdict:
    if result.was_empty:
        return Failed(
            _failure(attempt, Cause.UNKNOWN), "It ended without a word, so the plan was not reviewed."
        )
    if prompts.read_verdict(result.said) is not prompts.Verdict.CHANGES_NEEDED:
        return Passed()
    reason = "The review asked for changes, so the plan is revised once."
    return HandedOn(
        attempt.entry, {"purpose": Purpose.REVISE, "note": printable(result.said), "reason": reason}
    )


def _judge_apply(job: Job, attempt: Attempt) -> Verdict:
    if conflicts := groundwork.conflicts_left(job, attempt):
        return _fell_short(attempt, f"left conflict markers in {listed(conflicts)}")
    if attempt.purpose == Purpose.WORK and not attempt.restored_files:
        if entry := delegation.next_part(job, attempt):
            return HandedOn(
                entry, {"delegate": entry.agent, "reason": f"Tasks are delegated to {entry.agent}."}
            )
        if not work.changed_code(job, job.run.base_commit, attempt.tree):
            return ChangedNothing()
    return _judge_by_gates(job, attempt)


def _judge_verify(job: Job, attempt: Attempt, ground: Groundwork) -> Verdict:
    still_open = [task for task in open_tasks(job.change_files().tasks) if not task.human_only]
    if not still_open:
        return _judge_by_gates(job, attempt)
    named = ground.failed_checks + [work.name_of(task) for task in still_open if not task.check]
    what = f"has {counted(len(still_open), 'task')} still open at verify"
    failure = replace(_failure(attempt, Cause.GATE_FAILED), stage=StageName.APPLY, what_happened=what)
    named = named or [work.name_of(task) for task in still_open]
    return Failed(failure, f"Not done: {one_line('; '.join(named), 500).rstrip('.')}.", open_tasks=named)


def _judge_by_gates(job: Job, attempt: Attempt) -> Verdict:
    attempt.code_id = work.code_id(job, attempt.tree)
    results = gates.run_gates(job, attempt)
    failed = [result for result in results if not result.passed]
    if not failed and not attempt.restored_files:
        flags.raise_flags(job, attempt)
        return Passed(verified=bool(results))
    what, evidence = _shortfall(attempt, failed)
    deltas = {result.name: result.changes for result in failed}
    hypothesis = form_hypothesis(attempt.diff, attempt.last_words, deltas, restored=attempt.restored_files)
    verdict = Failed(
        replace(_failure(attempt, Cause.GATE_FAILED), what_happened=what),
        evidence,
        hypothesis=hypothesis if attempt.prompt else None,
    )
    return verdict if attempt.purpose != Purpose.WORK else with_thrashing(job, attempt, verdict)


def _shortfall(attempt: Attempt, failed: Sequence[GateResult]) -> tuple[str, str]:
    if attempt.restored_files:
        return "edited protected files", f"These were put back: {listed(attempt.restored_files)}."
    return f"did not pass the gate {listed(result.name for result in failed)}", gates.summary(failed[0])


def _fell_short(attempt: Attempt, what: str) -> Failed:
    return Failed(replace(_failure(attempt, Cause.GATE_FAILED), what_happened=what), f"It {what}.")


def _failure(attempt: Attempt, cause: Cause) -> Failure:
    return Failure(StageName(attempt.stage.name), attempt.agent, cause)
