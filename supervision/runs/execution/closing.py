"""Passing a stage, the two stages that have no agent, and the end of a run."""

from datetime import timedelta

from django.utils import timezone

from supervision.engine.stages import StageName
from supervision.engine.tasklist import Task, describe_open, open_tasks
from supervision.engine.text import counted
from supervision.models import Attempt, Event, Run, Stage
from supervision.runs import stages, states
from supervision.runs.audit import SUPERVISOR, record_action, record_on_run
from supervision.runs.audit_kinds import AuditKind
from supervision.runs.events import add_event
from supervision.runs.execution import work
from supervision.runs.execution.job import Job
from supervision.workspace.changes.archive import archive_change
from supervision.workspace.git import pull_requests

_ASK_THE_HOST_EVERY = timedelta(seconds=30)
_PATIENCE_FOR_CHECKS = {"no-checks": timedelta(minutes=5), "checks-pending": timedelta(hours=6)}


def commit(job: Job, stage: Stage) -> str:
    """Commits the run's tree, and returns the branch's tip."""
    change = job.run.change
    message = (
        f"{change.title or change.name}: {stage.name}\n\nThe {stage.name} stage of the change {change.name}."
    )
    with job.tending() as worktree:
        return worktree.commit(job.run.tree, message) or worktree.settle_branch()


def pass_stage(job: Job, run: Run, stage: Stage, tip: str, *, over_budget: str = "") -> None:
    Stage.objects.filter(pk=stage.pk).update(state=Stage.State.PASSED, ended_at=timezone.now())
    run.tip = tip
    text = f"{stage.name} completed."
    add_event(run, Event.Kind.STAGE_COMPLETED, text, data={"stage": stage.name})
    record_on_run(run, SUPERVISOR, AuditKind.STAGE_COMPLETED, text, stage=stage.name, data={"commit": tip})
    following = stages.current_stage(run)
    if over_budget:
        reason = f"{stage.name} passed, but went over its budget: {over_budget}. Retry goes on from here."
        states.fail(run, reason, at_ceiling=True)
    elif following and job.harness.checkpoints and stage.name != StageName.GIT:
        run.stage = following.name
        states.pause(run, Run.Need.CHECKPOINT, f"{stage.name} has passed. Approve to start {following.name}.")


def leave_apply_to_a_person(job: Job, stage: Stage) -> bool:
    """Whether the run begins with only human-only tasks open. No agent is paid to find nothing to do."""
    if stage.started_at or job.run.attempts.exists() or not (tasks := _left_to_a_person(job)):
        return False
    with job.fenced() as run:
        Stage.objects.filter(pk=stage.pk).update(state=Stage.State.SKIPPED)
        _ask_for(run, stage, tasks)
    return True


def archive(job: Job, stage: Stage) -> None:
    if _has_unchecked_code(job):
        return _check_first(job)
    if tasks := _left_to_a_person(job):
        with job.fenced() as run:
            return _ask_for(run, stage, tasks)
    _enter(job, stage)
    with job.tending() as worktree:
        archived = archive_change(job.shell(), job.run.change.name, timezone.localdate())
        tree = worktree.snapshot()
    with work.moving_to(job, tree) as run:
        add_event(run, Event.Kind.PROGRESS, archived.message)
    tip = commit(job, stage)
    with job.fenced() as run:
        return pass_stage(job, run, stage, tip)


def publish(job: Job, stage: Stage) -> None:
    _enter(job, stage)
    run, change = job.run, job.run.change
    published = pull_requests.publish(
        job.worktree.repository,
        run.branch,
        run.base_branch or None,
        job.harness.allowlist,
        title=change.title or change.name,
        body=job.change_files().proposal,
    )
    waited = timezone.now() - (stage.started_at or timezone.now())
    with job.fenced() as run:
        is_news = published.url != run.pull_request
        run.pull_request = published.url or ""
        may_wait = waited < _PATIENCE_FOR_CHECKS.get(published.state, timedelta())
        if is_news or not may_wait:
            record_action(run, SUPERVISOR, AuditKind.RUN_PUBLISHED, published.summary, {"url": published.url})
        if may_wait:
            states.wait(run, published.summary, until=timezone.now() + _ASK_THE_HOST_EVERY)
        elif published.state in ("checks-failed", "checks-pending"):
            states.fail(run, published.summary)
        else:
            pass_stage(job, run, stage, run.tip)


def complete(job: Job) -> None:
    with job.fenced() as run:
        attempts = counted(run.attempts.exclude(prompt="").count(), "attempt")
        how = "Completed" if run.verified else "Completed, unverified: no gate checked it. It is"
        states.complete(run, f"{how} on the branch {run.branch}, after {attempts}.")


def _left_to_a_person(job: Job) -> list[Task]:
    tasks = open_tasks(job.change_files().tasks)
    return tasks if all(task.human_only for task in tasks) else []


def _ask_for(run: Run, stage: Stage, tasks: list[Task]) -> None:
    run.stage, run.human_tasks = stage.name, [work.name_of(task) for task in tasks]
    states.pause(run, Run.Need.HUMAN_TASKS, f"Only a person can finish it: {describe_open(tasks)}.")


def _enter(job: Job, stage: Stage) -> None:
    if stage.state == Stage.State.RUNNING:
        return
    with job.fenced() as run:
        stage.state, stage.started_at, run.stage = Stage.State.RUNNING, timezone.now(), stage.name
        stage.save(update_fields=["state", "started_at"])
        add_event(run, Event.Kind.STAGE_STARTED, f"{stage.name}: started.", data={"stage": stage.name})


def _has_unchecked_code(job: Job) -> bool:
    return bool(work.changed_code(job, job.run.tip, job.run.tree))


def _check_first(job: Job) -> None:
    """Someone edited the worktree while the run was paused, and no commit goes by without the gates."""
    with job.fenced() as run:
        stage = stages.stage_of(run, StageName.VERIFY)
        stages.reopen(run, stage)
        reason = "The code has changed since the gates last ran."
        entry = stages.own_entry(run, stage)
        stages.queue_attempt(run, stage, entry, purpose=Attempt.Purpose.CHECK, counted=False, reason=reason)
