"""Getting a claimed run's worktree ready for its first step."""

from supervision.engine.errors import Refused
from supervision.processes.guard import evict
from supervision.runs.config import SETUP_SECONDS
from supervision.runs.execution import baselines, work
from supervision.runs.execution.commands import describe_ending, run_logged
from supervision.runs.execution.job import Job
from supervision.workspace.changes.read import change_path, set_tasks


def open_worktree(job: Job) -> None:
    """Makes it, or finds it as the last worker or a person left it."""
    run = job.run
    if run.worktree:
        job.lease.confirm()
        evict(job.lock)  # the agent of a worker that was paused or cut off past its lease
    with job.tending() as worktree:
        tree = worktree.create(
            run.base_commit,
            change_folder=change_path(run.change.name),
            copy=job.settings.copy,
            tree=run.tree or None,
        )
    with work.moving_to(job, run.restore_to or tree) as run:
        run.worktree, run.start_tree = str(job.folder), run.start_tree or tree
    work.put_back(job)


def make_ready(job: Job) -> None:
    if job.settings.setup and job.worktree.needs_setup():
        _set_up(job, job.settings.setup)
    if job.run.ticked_tasks:
        _write_ticks(job)
    baselines.of_gates(job)


def _set_up(job: Job, command: str) -> None:
    job.say(f"Setting the worktree up: {command}")
    with work.undoing_afterwards(job):
        ran = run_logged(job, command, timeout=SETUP_SECONDS)
        if not ran.result.passed:
            raise Refused(
                f"setup failed, so no attempt was spent: `{command}` {describe_ending(ran)} "
                "Mend it, or `setup` in zqk.toml, then retry."
            )
        with job.tending() as worktree:
            worktree.finish_setup(job.run.tree)


def _write_ticks(job: Job) -> None:
    with job.tending() as worktree:
        ticked = [task for task in job.change_files().tasks if work.name_of(task) in job.run.ticked_tasks]
        set_tasks(job.folder, job.run.change.name, {task.line: True for task in ticked})
        tree = worktree.snapshot()
    with work.moving_to(job, tree) as run:
        run.ticked_tasks = []
