"""Gathering what an attempt's prompt is made of."""

from supervision.engine import prompts
from supervision.engine.causes import Cause
from supervision.engine.exemplars import Exemplar
from supervision.engine.hypotheses import Hypothesis
from supervision.engine.stages import StageName
from supervision.models import Attempt, RunDiff
from supervision.runs.execution import delegation, gates, work
from supervision.runs.execution.groundwork import Groundwork
from supervision.runs.execution.job import Job
from supervision.workspace.changes.read import ChangeFiles
from supervision.workspace.code.exemplars import exemplar_for

_MOST_HYPOTHESES = 20
_BUILDING = (StageName.APPLY, StageName.VERIFY)


def write_prompt(job: Job, attempt: Attempt, ground: Groundwork) -> str:
    files = job.change_files()
    build = prompts.resume_prompt if attempt.resume_session else prompts.build_prompt
    return build(_brief(job, attempt, files, ground), _notes(job, attempt, files))


def _brief(job: Job, attempt: Attempt, files: ChangeFiles, ground: Groundwork) -> prompts.StageBrief:
    stage = StageName(attempt.stage.name)
    own, others = delegation.share_of(job, files.tasks, attempt.delegate)
    is_verify = stage is StageName.VERIFY
    gate_lines = map(gates.summary, gates.latest_results(job).values()) if is_verify else ()
    leave = [task for task in others if stage is StageName.APPLY or (is_verify and task.human_only)]
    return prompts.StageBrief(
        stage=stage,
        change=files.name,
        folder=job.path_of(files.folder),
        proposal=files.proposal,
        design=files.design,
        tasks=files.tasks_text,
        gate_commands=[gate.command for gate in job.settings.gates],
        protected=job.settings.protected,
        only_tasks=[task.text for task in own] if attempt.delegate else (),
        leave_tasks=[task.text for task in leave],
        check_results=[*map(str, ground.checks), *gate_lines],
        applied_diff=RunDiff.objects.get(run=job.run).patch if is_verify else "",
        review_remarks=attempt.note if attempt.purpose == Attempt.Purpose.REVISE else "",
        compact=attempt.compact_prompt,
    )


def _notes(job: Job, attempt: Attempt, files: ChangeFiles) -> prompts.RetryNotes:
    earlier = attempt.stage.attempts.exclude(pk=attempt.pk).defer("prompt", "diff")
    last = earlier.last()
    is_building = attempt.stage.name in _BUILDING
    failed_gates = _failed_gates(job, attempt) if is_building and last and job.settings.gates else []
    return prompts.RetryNotes(
        last=_last_attempt(attempt, last) if last and attempt.reason else None,
        failed_gates=failed_gates,
        open_tasks=attempt.open_tasks,
        restored_files=last.restored_files if last else (),
        conflicts=attempt.conflicts,
        hypotheses=_hypotheses(job) if attempt.stage.name == StageName.APPLY or failed_gates else (),
        exemplar=_exemplar(job, files, failed_gates) if _gets_an_exemplar(attempt) else None,
        comments=_comments(job, attempt) if job.run.comments.exists() else (),
        note="" if attempt.purpose == Attempt.Purpose.REVISE else attempt.note,
    )


def _last_attempt(attempt: Attempt, last: Attempt) -> prompts.LastAttempt:
    return prompts.LastAttempt(
        number=last.number,
        agent=last.agent,
        cause=Cause(last.cause) if last.cause else None,
        detail=last.evidence if last.cause == Cause.STALLED or not last.code_id else "",
        rolled_back_to=attempt.rolled_back_to,
    )


def _failed_gates(job: Job, attempt: Attempt) -> list[prompts.FailedGate]:
    return [
        prompts.FailedGate(
            name=result.name,
            delta=result.changes,
            timed_out=result.timed_out,
            log_tail=result.log_tail,
            narrowed_command=result.narrow,
        )
        for result in gates.results_before(job, attempt).values()
        if not result.passed
    ]


def _hypotheses(job: Job) -> list[Hypothesis]:
    newest = job.run.change.hypotheses.filter(struck=False).order_by("-pk")[:_MOST_HYPOTHESES]
    return [Hypothesis(row.invalidated_approach, row.failure_reason, row.fingerprint) for row in newest][::-1]


def _gets_an_exemplar(attempt: Attempt) -> bool:
    return attempt.stage.name == StageName.APPLY and not (attempt.compact_prompt or attempt.conflicts)


def _exemplar(job: Job, files: ChangeFiles, failed_gates: list[prompts.FailedGate]) -> Exemplar | None:
    """Ranking reads the repository, so a hand-over reuses the last answer."""
    deltas = [gate.delta for gate in failed_gates]
    failing = tuple(
        anchor.file for delta in deltas for anchor in delta.new + delta.still_failing if anchor.file
    )
    if failing not in job.exemplars:
        job.exemplars[failing] = exemplar_for(
            job.folder,
            f"{files.proposal}\n{files.tasks_text}",
            failing,
            job.settings.exemplars,
            changed_files=work.changed_code(job, job.run.base_commit, job.run.tree),
        )
    return job.exemplars[failing]


def _comments(job: Job, attempt: Attempt) -> list[prompts.LineComment]:
    """They stay in the prompt until an attempt that had them has passed."""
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
        for row in job.run.comments.filter(sent_with__stage=attempt.stage, sent_with__gt=since)
    ]
