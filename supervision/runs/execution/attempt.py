"""One attempt: its prompt, its agent, the evaluation of its work, and what follows from that."""

from dataclasses import replace

from django.utils import timezone

from supervision.agents.contract import AgentResult, Ending
from supervision.engine.budgets import Allowance, exceeded_stage_ceiling
from supervision.engine.causes import Cause
from supervision.engine.decision import Ruling
from supervision.engine.profiles import AgentEntry
from supervision.engine.text import printable
from supervision.models import Attempt, Run, Stage
from supervision.processes.sandbox.tiers import choose_tier
from supervision.runs import decisions, health, spending, stages, states
from supervision.runs.execution import admission, asking, evaluation, update, worktree
from supervision.runs.execution.agent import run_agent, store_result
from supervision.runs.execution.context import RunContext
from supervision.runs.execution.outcomes import (
    Asked,
    Continued,
    Failed,
    NeedsPerson,
    Outcome,
    Passed,
    Steered,
    failure_of,
    fell_short,
)
from supervision.runs.execution.prompt import assemble_prompt
from supervision.runs.execution.stages import AGENT_STAGES
from supervision.runs.execution.stages.base import pass_stage
from supervision.runs.execution.steering import Inbox
from supervision.runs.stages import NextAttempt
from supervision.workspace.files.paths import listed


def run_attempt(context: RunContext, stage: Stage) -> None:
    """Runs the stage's pending attempt, or its first. The stage's own rules are in its handler."""
    handler = AGENT_STAGES[stage.name]
    if handler.skip(context, stage):
        return
    attempt = stage.attempts.filter(outcome=Attempt.Outcome.PENDING).first()
    if attempt is None:
        attempt = _queue_first_attempt(context, stage)

    prechecks = handler.run_prechecks(context, attempt)
    if not context.holds_lease:
        return
    attempt.uses_agent = prechecks.needs_agent
    attempt.sandbox = choose_tier(context.settings.sandbox.mode)
    inbox = Inbox(context, attempt)
    prompt = assemble_prompt(context, attempt, handler, prechecks, inbox) if attempt.uses_agent else ""
    prompt = context.masker.mask_known(prompt)
    attempt.prompt = context.masker.mask(prompt)
    allowance = admission.admit(context, attempt)
    if allowance is None:
        return

    result = run_agent(context, attempt, prompt, allowance, inbox) if attempt.uses_agent else None
    attempt.agent_finished = result is None or result.ending is Ending.SUCCEEDED
    has_asked = False
    with worktree.saving_attempt(context, attempt, handler.edit_rules(attempt)) as saving:
        if result:
            store_result(context, saving.run, attempt, result, has_edited=saving.has_edited)
            asking.store_assumptions(saving.run, attempt, result)
            has_asked = asking.store_question(saving.run, attempt, result)
            inbox.settle(saving.run, result, has_edited=saving.has_edited)
    context.stop_if_interrupted()

    outcome: Outcome
    if result and result.ending is Ending.STOPPED and inbox.lacks_urgent_message:
        outcome = Steered()
    elif has_asked:
        outcome = Asked()
    elif result and not attempt.agent_finished:
        outcome = _classify_failure(attempt, result, allowance)
    elif saving.leak:
        outcome = fell_short(attempt, saving.leak)
    elif conflicts := update.unresolved_conflicts(context):
        outcome = fell_short(attempt, f"left conflict markers in {listed(conflicts)}")
    else:
        outcome = evaluation.unfit_to_commit(context, attempt) or handler.evaluate(
            context, attempt, result, prechecks
        )
    finish_attempt(context, attempt, outcome)


def finish_attempt(context: RunContext, attempt: Attempt, outcome: Outcome) -> None:
    """Writes the outcome, the decision, its audit entry and the next attempt in one transaction."""
    match outcome:
        case Passed():
            _finish_passed(context, attempt)
        case Failed():
            _finish_failed(context, attempt, outcome)
        case Continued():
            with context.fenced() as run:
                _close(run, attempt, Attempt.Outcome.COMPLETED)
                stages.queue_attempt(run, attempt.stage, outcome.next_attempt)
        case Asked():
            with context.fenced() as run:
                _carry_over(run, attempt, Attempt.Outcome.ASKED, f"{attempt.agent} had asked a question.")
                run.last_question = run.questions.get(attempt=attempt).text
                states.pause(run, Run.Need.QUESTION, f"{attempt.agent} asks: {run.last_question}")
        case Steered():
            with context.fenced() as run:
                _carry_over(run, attempt, Attempt.Outcome.CANCELLED, "A person's message could not wait.")
                if run.need:  # The agent was waiting for a permission.
                    states.clear_need(run)
        case NeedsPerson():
            with context.fenced() as run:
                _close(run, attempt, Attempt.Outcome.COMPLETED)
                accepted = {path: True for path, is_accepted in run.large_files.items() if is_accepted}
                run.large_files = accepted | dict.fromkeys(outcome.large_files, False)
                states.pause(run, outcome.need, outcome.reason)


def _carry_over(run: Run, attempt: Attempt, outcome: str, reason: str) -> None:
    """Closes an attempt that isn't judged. The next gets its conversation and its place in the count."""
    following = replace(
        stages.repeat_of(attempt),
        counted=attempt.counted,
        compact_prompt=attempt.compact_prompt,
        resume_session=attempt.session_id or attempt.resume_session,
        reason=reason,
    )
    attempt.counted = False
    _close(run, attempt, outcome)
    stages.queue_attempt(run, attempt.stage, following)


def _queue_first_attempt(context: RunContext, stage: Stage) -> Attempt:
    """Coming back to verify is free: it is apply's count that bounds the rounds."""
    with context.fenced() as run:
        first = AGENT_STAGES[stage.name].first_attempt(context, run, stage)
        return stages.queue_attempt(run, stage, replace(first, counted=not stages.attempts_spent(stage)))


def _classify_failure(attempt: Attempt, result: AgentResult, allowance: Allowance) -> Failed:
    """Classifies the failure of an agent that crashed or that ZQK stopped."""
    if diagnosis := result.diagnosis:
        failure = failure_of(
            attempt,
            diagnosis.cause,
            resets_at=diagnosis.resets_at,
            retry_after_seconds=diagnosis.retry_after_seconds,
        )
        return Failed(failure, diagnosis.evidence or result.detail, diagnosis, was_refused=result.was_refused)
    limits = {
        Ending.TIMED_OUT: (Cause.STALLED, f"reached {allowance.time_setting}"),
        Ending.CONTEXT_SHARE: (Cause.CONTEXT_OVERFLOW, "reached budget.maxContextShare"),
        Ending.OVER_BUDGET: (Cause.STALLED, "was stopped at a budget's ceiling"),
    }
    if result.ending in limits:
        cause, what_happened = limits[result.ending]
        return Failed(failure_of(attempt, cause, of_work=True, what_happened=what_happened), result.detail)
    cause = Cause.STALLED if result.ending is Ending.STALLED else Cause.UNKNOWN
    return Failed(failure_of(attempt, cause), result.detail)


def _finish_passed(context: RunContext, attempt: Attempt) -> None:
    tip = worktree.commit_stage(context, attempt.stage)
    with context.fenced() as run:
        _close(run, attempt, Attempt.Outcome.COMPLETED)
        run.conflicts = {}
        over_budget = ""
        if attempt.uses_agent:
            over_budget = exceeded_stage_ceiling(context.harness, spending.spend_of(run, attempt.stage).stage)
        pass_stage(context, run, attempt.stage, tip, over_budget=over_budget)


def _finish_failed(context: RunContext, attempt: Attempt, outcome: Failed) -> None:
    attempt.cause = outcome.failure.cause
    attempt.evidence = printable(outcome.evidence)
    attempt.fix = printable(outcome.diagnosis.fix) if outcome.diagnosis else ""
    attempt.counted = attempt.counted and not outcome.was_refused
    attempt.open_tasks = outcome.open_tasks or attempt.open_tasks
    writing = context.fenced()
    if outcome.best:
        with context.locked_worktree() as files:
            files.restore(outcome.best.tree)
        writing = worktree.record_tree(context, outcome.best.tree)
    with writing as run:
        _close(run, attempt, Attempt.Outcome.FAILED)
        _record_findings(run, attempt, outcome)
        _decide_next_step(context, run, attempt, outcome)


def _close(run: Run, attempt: Attempt, outcome: str) -> None:
    attempt.outcome = outcome
    attempt.ended_at = timezone.now()
    of_gates = attempt.gate_results.values_list("refused_hosts", flat=True)
    attempt.refused_hosts = sorted({*attempt.refused_hosts}.union(*of_gates))
    attempt.save(
        update_fields=[
            "outcome",
            "ended_at",
            "cause",
            "evidence",
            "fix",
            "open_tasks",
            "left_out",
            "code_id",
            "proof",
            "counted",
            "refused_hosts",
        ]
    )
    if attempt.uses_agent and attempt.agent_finished:
        health.note_success(run.project, attempt)


def _record_findings(run: Run, attempt: Attempt, outcome: Failed) -> None:
    """Stores what the failure shows about the agent's health, and about the approach that it took."""
    if outcome.diagnosis:
        health.note_failure(run.project, attempt.agent, replace(outcome.diagnosis, evidence=attempt.evidence))
    if hypothesis := outcome.hypothesis:
        run.change.hypotheses.get_or_create(
            fingerprint=hypothesis.fingerprint,
            defaults={
                "invalidated_approach": printable(hypothesis.invalidated_approach),
                "failure_reason": printable(hypothesis.failure_reason),
                "author": attempt.agent,
                "attempt": attempt,
            },
        )


def _decide_next_step(context: RunContext, run: Run, attempt: Attempt, outcome: Failed) -> None:
    """Asks the decision table whether to repeat, move to a fallback or stop, and acts on the answer."""
    failure = outcome.failure
    is_gates_only = attempt.purpose == Attempt.Purpose.CHECK and failure.cause is not Cause.INTERRUPTED
    if outcome.pause and (outcome.pauses_at_once or is_gates_only):
        states.pause(run, outcome.pause.need, outcome.pause.reason)
        return
    if is_gates_only:
        states.fail(run, f"The work did not pass. {attempt.evidence} Fix it, or retry with an agent.")
        return
    stage = run.stages.filter(name=failure.stage).first()
    if stage is None:
        states.fail(run, f"The change {failure.what_happened}. {attempt.evidence} Retry sends it to apply.")
        return

    is_sent_back = stage != attempt.stage
    if is_sent_back:
        following = AGENT_STAGES[stage.name].first_attempt(context, run, stage)
        following = replace(following, open_tasks=outcome.open_tasks)
    else:
        following = stages.repeat_of(attempt)
    failure = replace(failure, agent=following.entry.agent)
    ruling, decision = decisions.make_decision(
        run, stage, failure, attempt, context.registry.profiles, context.missing_agents()
    )
    if ruling.agent:
        if is_sent_back:
            stages.reopen(run, stage)
        else:
            following = _as_ruled(following, attempt, ruling)
        if ruling.agent != following.entry.agent:
            stages.note_move(stage, attempt, ruling.agent)
            following = replace(following, entry=AgentEntry(ruling.agent))
        stages.queue_attempt(run, stage, replace(following, reason=decision.reason))
    elif outcome.pause and ruling.rule != "ceiling":
        states.pause(run, outcome.pause.need, outcome.pause.reason)
        return
    decisions.apply_ruling(run, ruling, decision)


def _as_ruled(following: NextAttempt, failed: Attempt, ruling: Ruling) -> NextAttempt:
    following = replace(
        following,
        counted=ruling.spends_attempt,
        compact_prompt=ruling.fresh_conversation or ruling.cause is Cause.CONTEXT_OVERFLOW,
        resume_session=failed.session_id if ruling.resume else "",
    )
    if ruling.cause is not Cause.INTERRUPTED:
        return following
    # Work that was done and paid for is only evaluated again.
    return replace(
        following,
        purpose=failed.purpose,
        agent_finished=failed.agent_finished and not AGENT_STAGES[failed.stage.name].reads_the_reply,
        restored_files=failed.restored_files,
        compact_prompt=failed.compact_prompt,
    )
