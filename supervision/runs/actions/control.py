"""Answering, stopping and taking over a run."""

from supervision.engine.errors import Refused
from supervision.engine.stages import StageName
from supervision.engine.text import one_line
from supervision.models import Run, Worker
from supervision.runs import presence, stages, states
from supervision.runs.actions.availability import Act, locked_for_action
from supervision.runs.actions.retry import reload_settings
from supervision.runs.audit import record_action
from supervision.runs.audit_kinds import AuditKind
from supervision.runs.dependencies import queue_in_turn
from supervision.workspace.files.paths import listed


def cancel(*, run_id: int, actor: str) -> Run:
    """Stops the run and keeps its work. A running one ends a moment later, once its agent has stopped."""
    with locked_for_action(run_id, Act.CANCEL) as run:
        if _has_live_worker(run):
            run.order = Run.Order.CANCEL
            run.ordered_by = actor
        else:
            states.cancel(run, actor)
    return run


def take_over(*, run_id: int, actor: str) -> Run:
    """Has the run's worker stop the agent, make sure that the worktree is there, and pause the run."""
    with locked_for_action(run_id, Act.TAKE_OVER) as run:
        run.order = Run.Order.TAKE_OVER
        run.ordered_by = actor
        record_action(run, actor, AuditKind.RUN_TAKEN_OVER, f"{actor} is taking the run over.")
        if run.state != Run.State.RUNNING:
            states.queue(run)
    return run


def approve(*, run_id: int, actor: str, seen: int | None = None) -> Run:
    """Lets a paused run go on, whatever it was paused for."""
    with locked_for_action(run_id, Act.APPROVE, seen) as run:
        what = f"the {run.stage} stage"
        if run.need == Run.Need.HUMAN_TASKS:
            run.ticked_tasks += run.human_tasks
            run.human_tasks = []
            what = "the human-only tasks as done"
        elif run.need == Run.Need.HELD:
            what = f"starting without the work of run {run.after_id}"
            run.after = run.after.after if run.after else None  # The runs before that one still count.
        elif run.need == Run.Need.NO_CHANGE:
            what = "going on with no change to the code"
            stages.queue_gates_only(run, stages.stage_of(run, StageName.APPLY), f"{actor} approved {what}.")
        elif run.need == Run.Need.LARGE_FILES:
            what = f"committing {listed(run.large_files)}"
            run.large_files = dict.fromkeys(run.large_files, True)
            _judge_again(run, f"{actor} approved {what}.")
        elif run.need == Run.Need.SUSPECT:
            what = "work that passes the gates, but not with the original tests"
            # The key ties this to the code that was shown, so a later commit is not accepted with it.
            reasons = (run.proof or {}).get("reasons", [])
            run.proof_acceptance = {"by": actor, "key": run.proof_key, "reasons": reasons}
            _judge_again(run, f"{actor} approved {what}.")
        elif run.need == Run.Need.RED_BASE:
            what = "going on in spite of the failures from before this run"
            run.waived.append(run.need)
            _judge_again(run, f"{actor} approved {what}.")
        elif run.need == Run.Need.CI_FILES:
            what = f"pushing the changes to {listed(run.held_ci_files)}"
            run.accepted_ci_files |= run.held_ci_files
        elif run.need == Run.Need.SET_UP:
            what = "going on although the tests can't run on a clean checkout"
            run.waived.append(run.need)
            reload_settings(run)  # The person may have added the line that was asked for.
        record_action(run, actor, AuditKind.RUN_APPROVED, f"{actor} approved {what}.")
        queue_in_turn(run)
    return run


def reject(*, run_id: int, actor: str, note: str = "") -> Run:
    """Cancels a run at its checkpoint. The note says why."""
    with locked_for_action(run_id, Act.REJECT) as run:
        why = f": {one_line(note, 1000)}" if note.strip() else "."
        states.cancel(run, actor, f"Rejected by {actor} before {run.stage}{why}")
    return run


def answer_permission(*, run_id: int, actor: str, granted: bool, request_id: int | None = None) -> Run:
    """Grants or denies the agent's request. With `request_id`, a late answer can't reach a newer one."""
    with locked_for_action(run_id, Act.ANSWER_PERMISSION) as run:
        request = run.permission_requests.latest("pk")
        if request_id not in (None, request.pk):
            raise Refused("The agent has made a newer request since that one. Read it, then answer.")
        request.granted = granted
        request.save(update_fields=["granted"])
        states.clear_need(run)
        verb = "granted" if granted else "denied"
        reason = f"{actor} {verb} {run.agent}'s request: {request.title}"
        kind = AuditKind.PERMISSION_GRANTED if granted else AuditKind.PERMISSION_DENIED
        record_action(run, actor, kind, reason, {"detail": request.detail})
    return run


def tick_task(*, run_id: int, actor: str, task: str) -> Run:
    """Ticks one of the run's human-only tasks. The run goes on once none is left."""
    with locked_for_action(run_id, Act.TICK_TASK) as run:
        if task not in run.human_tasks:
            raise Refused(f'"{one_line(task)}" is not an open human-only task of this run.')
        run.human_tasks.remove(task)
        run.ticked_tasks.append(task)
        record_action(run, actor, AuditKind.TASK_TICKED, f"{actor} ticked: {one_line(task)}")
        if not run.human_tasks:
            states.queue(run)
    return run


def _judge_again(run: Run, reason: str) -> None:
    stages.queue_gates_only(run, stages.stage_of(run, StageName(run.stage)), reason)


def _has_live_worker(run: Run) -> bool:
    worker = Worker.objects.filter(name=run.worker).first()
    return run.state == Run.State.RUNNING and worker is not None and presence.is_alive(worker)
