"""What ZQK itself does before an attempt's agent starts, which may leave the agent nothing to do."""

from dataclasses import dataclass

from supervision.engine.stages import StageName
from supervision.engine.text import printable
from supervision.models import Attempt, Event
from supervision.runs.events import add_event
from supervision.runs.execution import baselines, gates, work
from supervision.runs.execution.job import Job
from supervision.workspace.changes.task_checks import CheckResult, Work, run_checks
from supervision.workspace.files.paths import listed
from supervision.workspace.git.update_from_base import unresolved, update_from_base


@dataclass(frozen=True)
class Groundwork:
    needs_agent: bool
    checks: tuple[CheckResult, ...] = ()

    @property
    def failed_checks(self) -> list[str]:
        return [printable(str(check)) for check in self.checks if not check.passed]


def lay(job: Job, attempt: Attempt) -> Groundwork:
    if attempt.purpose == Attempt.Purpose.UPDATE and not attempt.agent_finished:
        _merge_base(job)
    attempt.conflicts = _conflicts(job) if _has_been_updated(job) else []
    has_work = attempt.purpose != Attempt.Purpose.UPDATE or bool(attempt.conflicts)
    needs_agent = has_work and attempt.purpose != Attempt.Purpose.CHECK and not attempt.agent_finished
    results = _run_checks(job) if attempt.stage.name == StageName.VERIFY else ()
    return Groundwork(needs_agent and all(result.passed for result in results), results)


def conflicts_left(job: Job, attempt: Attempt) -> list[str]:
    return _conflicts(job) if attempt.conflicts else []


def _merge_base(job: Job) -> None:
    with job.tending() as worktree:
        update = update_from_base(worktree, job.run.base_branch)
    outcome = f"It conflicts in {listed(update.conflicts)}." if update.conflicts else "Nothing conflicts."
    merged = f"Merged {job.run.base_branch} ({update.base[:10]}) into the worktree. {outcome}"
    base = job.run.base_commit if update.up_to_date else update.base
    with work.moving_to(job, update.tree, base) as run:
        add_event(run, Event.Kind.PROGRESS, "The run is up to date." if update.up_to_date else merged)


def _has_been_updated(job: Job) -> bool:
    return job.run.attempts.filter(purpose=Attempt.Purpose.UPDATE).exists()


def _conflicts(job: Job) -> list[str]:
    with job.tending() as worktree:
        return [printable(path) for path in unresolved(worktree)]


def _run_checks(job: Job) -> tuple[CheckResult, ...]:
    if not any(task.check for task in job.change_files().tasks):
        return ()
    changes = job.worktree.changed_files(job.run.base_commit, job.run.tree)
    passed = {name: result.passed for name, result in gates.latest_results(job).items()}
    if not passed:  # the run began at verify, so its tree is the base's
        passed = {name: baseline.passed for name, baseline in baselines.of_gates(job).items()}
    with job.tending() as worktree:
        judged = Work(job.shell(), job.run.change.name, [change.path for change in changes], passed)
        results = run_checks(judged)
        tree = worktree.snapshot()
    job.stop_if_interrupted()
    with work.moving_to(job, tree) as run:
        for result in results:
            add_event(run, Event.Kind.PROGRESS, str(result))
    return tuple(results)
