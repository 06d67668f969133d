"""The life of a run. All of its state is in the database, so any step may be its worker's last."""

import logging

from supervision.engine.budgets import CANNOT_RETRY
from supervision.engine.stages import StageName
from supervision.engine.text import counted, one_line
from supervision.models import Run, Stage
from supervision.processes.locks import LockBusy
from supervision.processes.sandbox.tiers import choose_tier
from supervision.processes.stopping import Stopped
from supervision.runs import config, proofs, states
from supervision.runs.actions.merge import wake_queue
from supervision.runs.agent_work import work_of
from supervision.runs.branch import diff_to_land
from supervision.runs.connections import OUTAGES, note_outage
from supervision.runs.errors import describe_error
from supervision.runs.execution import (
    admission,
    issue_branch,
    proof,
    pull_request,
    recovery,
    set_up,
    steering,
    worktree,
)
from supervision.runs.execution.attempt import run_attempt
from supervision.runs.execution.await_steps import wait_for_other_changes
from supervision.runs.execution.cleanup import clean_up_run
from supervision.runs.execution.context import RunContext
from supervision.runs.execution.stages import AGENT_STAGES, OTHER_STAGES
from supervision.runs.leases import Lease, LeaseLost
from supervision.runs.log_context import logging_for
from supervision.runs.merge_queue.auto import queue_if_proven
from supervision.runs.merge_queue.entries import ask_for_review
from supervision.runs.stages import current_stage, queue_gates_only, stage_of
from supervision.runs.worker_process import WorkerProcess
from supervision.workspace.git.run_branch import BranchInUse

_FILES_IN_USE = "Waiting for its worktree, which a teardown or a paused worker is still using."

logger = logging.getLogger(__name__)


def drive(run_id: int, worker_process: WorkerProcess) -> None:
    """Works on the run until it ends, waits or needs a person. Does nothing if it can't be claimed."""
    with logging_for(run_id):
        try:
            with worker_process.claim(run_id) as lease:
                if lease is None:
                    return
                logger.info("Taken up by worker %s", worker_process.worker.name)
                _work_and_record_errors(lease)
            clean_up_run(run_id)
        except LeaseLost:
            logger.info("The run is no longer this worker's")


def _work(context: RunContext) -> None:
    # 1. Make the worktree, or find it as the last worker or a person left it.
    if context.run.order == Run.Order.CANCEL and not context.run.worktree:
        raise Stopped
    admission.take_saved_configuration(context)
    choose_tier(context.settings.sandbox.mode)  # With no sandbox to be had, the run fails here, with the fix.
    issue_branch.fetch_target(context)
    worktree.open_worktree(context)
    recovery.recover_lost_attempt(context)
    if not context.holds_lease:
        return
    issue_branch.adopt_pushed_commits(context)

    # 2. Do `copy` and `setup`, and learn how the gates fare before the change.
    worktree.prepare(context)
    set_up.measure_base(context)

    # 3. Take steps. One that ends the run, pauses it or makes it wait gives up the lease.
    while context.holds_lease:
        context.stop_if_interrupted()
        stage = current_stage(context.run)
        if steering.send_back_for_messages(context, stage):
            continue
        if wait_for_other_changes(context, stage):
            return
        if stage and stage.name in AGENT_STAGES:
            run_attempt(context, stage)
        elif _check_and_commit(context):
            if stage and stage.name == StageName.GIT and context.run.issue_id:
                with context.fenced() as run:  # [forge] governs its pull request, whatever its harness says.
                    run.stages.filter(pk=stage.pk).update(state=Stage.State.SKIPPED)
            elif stage:
                OTHER_STAGES[stage.name](context, stage)
            elif not context.run.issue_id or pull_request.publish(context):
                _complete(context)
        if context.holds_lease:
            worktree.follow_branch(context)


def _check_and_commit(context: RunContext) -> bool:
    """Says whether the branch holds the run's files, and those have passed the gates and are proved.

    A person may have edited or committed since verify, so nothing is archived, pushed or completed otherwise.
    """
    if not proof.stands(context):
        with context.fenced() as run:
            verify = stage_of(run, StageName.VERIFY)
            queue_gates_only(run, verify, "Running the gates and proof on a clean checkout of this code.")
        return False
    tip = worktree.commit(context, "latest work")
    if tip != context.run.tip:
        with context.fenced() as run:
            run.tip = tip
    return context.branch.repository.tip(context.run.branch) == tip


def _complete(context: RunContext) -> None:
    landing = diff_to_land(context.run, context.branch.repository, context.run.base_commit, context.run.tree)
    merges_by_itself = config.todays_settings(context.run).merge.auto == "proven"
    with context.fenced() as run:
        if steering.has_undelivered(run):  # It has only just come, and the next step takes it.
            return
        landing.save()
        spent = work_of(run).attempts_spent
        attempts = f", after {counted(spent, 'attempt')}" if spent else ""
        opening = "Completed"
        if not context.settings.gates:
            opening = "Completed, unverified: no gate checked it. It is"
        elif Run.Need.RED_BASE in run.waived and run.passed_tree != run.tree:
            opening = "Completed, unverified: the gates still have failures of the base. It is"
        run.warnings = [warning for warning in run.warnings if not warning.startswith(CANNOT_RETRY)]
        states.complete(run, f"{opening} on the branch {run.branch}{attempts}. {proofs.summary(run)}")
        if merges_by_itself and (queue := queue_if_proven(run)):
            wake_queue(queue)
        ask_for_review(run)


def _work_and_record_errors(lease: Lease) -> None:
    """Whatever goes wrong, the run is left in a state that says why."""
    try:
        context = RunContext(lease)
        try:
            _work(context)
        except Stopped:
            recovery.release_run(context)
    except LeaseLost:
        raise
    except BranchInUse as refusal:
        recovery.defer_run(lease, f"Waiting to commit. {refusal}", seconds=10)
    except issue_branch.FORGE_OUTAGES as outage:
        issue_branch.wait_for_forge(lease, outage)
    except LockBusy:
        recovery.defer_run(lease, _FILES_IN_USE)
    except OUTAGES as error:
        note_outage(error)
        recovery.defer_run(lease, f"The database failed in the middle of a step: {one_line(str(error))}.")
    except Exception as error:
        with lease.fenced() as run:
            states.fail(run, describe_error(error, then="retry"))
