"""The files of a run: keeping what an attempt did, and undoing what its commands leave behind."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager

from supervision.agents.contract import AgentResult
from supervision.engine.tasklist import Task
from supervision.engine.text import printable
from supervision.models import Attempt, Run, RunDiff
from supervision.runs import spending
from supervision.runs.events import add_warning
from supervision.runs.execution.guarding import without_forbidden_edits
from supervision.runs.execution.job import Job
from supervision.workspace.files.paths import is_under
from supervision.workspace.git.diffs import diff

_PLANS = "openspec"


def keep(job: Job, attempt: Attempt, result: AgentResult | None = None, *, finished: bool = False) -> None:
    """Stores the attempt's tree and diff, and what its agent reported."""
    with job.tending() as worktree:
        attempt.tree, warnings = without_forbidden_edits(job, attempt, worktree)
        if attempt.tree != attempt.tree_before:
            worktree.keep(attempt.tree, f"{attempt.stage.name}-{attempt.number}")
            attempt.diff = _patch(job, attempt.tree_before, attempt.tree)
    attempt.agent_finished = finished
    with moving_to(job, attempt.tree) as run:
        if result:
            _take_report(job, run, attempt, result)
        for warning in warnings:
            add_warning(run, warning)
        attempt.save()


@contextmanager
def moving_to(job: Job, tree: str, base: str = "") -> Iterator[Run]:
    """A fenced write that also records `tree`, with its diff from the base, as the run's work so far."""
    base = base or job.run.base_commit
    is_stored = RunDiff.objects.filter(run=job.run, tree=tree, base=base).exists()
    patch = None if is_stored else _patch(job, base, tree)
    with job.fenced() as run:
        run.base_commit, run.tree = base, tree
        if patch is not None:
            RunDiff(run=run, base=base, tree=tree, patch=patch).save()
        yield run


@contextmanager
def undoing_afterwards(job: Job) -> Iterator[None]:
    """What a command leaves behind is not the run's work. Noted first, so that a crash is undone too."""
    with job.fenced() as run:
        run.restore_to = run.tree
    yield
    put_back(job)


def put_back(job: Job) -> None:
    """Carries out a restore that the run has noted."""
    tree = job.run.restore_to
    if not tree:
        return
    with job.tending() as worktree:
        worktree.restore(tree)
    with moving_to(job, tree) as run:
        run.restore_to = ""


def changed_code(job: Job, before: str, after: str) -> list[str]:
    changes = [] if before == after else job.worktree.changed_files(before, after)
    return [change.path for change in changes if not is_under(change.path, [_PLANS])]


def code_id(job: Job, tree: str) -> str:
    entries = job.worktree.repository.git.names("ls-tree", "-z", tree)
    code = "\0".join(entry for entry in entries if entry.partition("\t")[2] != _PLANS)
    return hashlib.sha256(code.encode(errors="replace")).hexdigest()


def name_of(task: Task) -> str:
    return printable(task.text)


def _patch(job: Job, before: str, after: str) -> str:
    return job.masker.mask(diff(job.worktree.repository, before, after))


def _take_report(job: Job, run: Run, attempt: Attempt, result: AgentResult) -> None:
    attempt.exit_code = result.exit_code
    attempt.session_id = printable(result.session_id or "")
    attempt.last_words = printable(result.last_words)
    attempt.denied = list(result.denied)
    attempt.active_seconds = result.active_seconds
    if result.usage != attempt.usage:
        spending.record_usage(run, attempt, result.usage)
    did_work = attempt.agent_finished or attempt.diff or result.usage.tokens
    if did_work and result.usage.cost_usd is None and not job.registry[attempt.agent].profile.is_free:
        run.has_unknown_cost = True
