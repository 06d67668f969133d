"""What becomes of a run's branch: it is queued to merge, or discarded."""

from dataclasses import dataclass

from django.conf import settings

from supervision.engine.commit_message import MAX_TITLE_CHARACTERS
from supervision.engine.errors import Refused
from supervision.engine.text import one_line
from supervision.models import MergeEntry, MergeQueue, Run
from supervision.runs import states
from supervision.runs.actions.availability import Act, locked_for_action, require
from supervision.runs.branch import sync_with_branch
from supervision.runs.config import target_of
from supervision.runs.locking import locked
from supervision.runs.merge_queue import entries
from supervision.runs.merge_queue.lease import claim
from supervision.runs.merge_queue.order import unlanded_before
from supervision.runs.merge_queue.turns import take_turns
from supervision.runs.wakeups import host_queue, send_task
from supervision.workspace.config.project_settings import load_settings
from supervision.workspace.files.paths import listed
from supervision.workspace.git.plans import code_id_of
from supervision.workspace.git.repository import Repository, open_project


@dataclass(frozen=True)
class MergePlan:
    """A request to merge that has been checked, and is not queued yet."""

    run: Run
    earlier: list[Run]  # These are the runs that it was started after, which must land first.
    queue: MergeQueue
    title: str
    anyway: bool


def merge_run(
    *, run_id: int, actor: str, anyway: bool = False, title: str = "", into: str | None = None
) -> Run:
    """Queues the run to land on its target, which it does at once if that very code has passed the gates."""
    plan = plan_merge(run_id, anyway=anyway, title=title, into=into)
    # The claim comes first, or a worker could take the entry and leave this request without its answer.
    with claim(plan.queue.pk) as lease:
        entry = queue_merge(plan, actor)
        if lease:
            take_turns(lease, entries.open_entries().filter(pk=entry.pk).exists)
    entry.refresh_from_db()
    if entry.state == MergeEntry.State.TAKEN_OUT and not entry.sent_back:
        raise Refused(f"{entry.reason}\n{entry.output}".strip())
    if entry.is_open:
        wake_queue(plan.queue)
    return Run.objects.select_related("project", "change").get(pk=run_id)


def plan_merge(run_id: int, *, anyway: bool = False, title: str = "", into: str | None = None) -> MergePlan:
    """Refuses what can't be queued. Commits that a person has put on the branches are adopted first."""
    if len(title) > MAX_TITLE_CHARACTERS:
        raise Refused(f"The title is over {MAX_TITLE_CHARACTERS} characters, the limit. Shorten it.")
    run = _ready_to_merge(run_id)
    repository = open_project(run.project.root)
    load_settings(repository.root)  # A fault in zqk.toml is refused now, not found by the queue.
    target = _existing_target(run, repository, into)
    earlier = []
    for each in unlanded_before(run):
        if each.state != Run.State.COMPLETED:
            raise _earlier_run_not_ready(run, each)
        earlier.append(_ready_to_merge(each.pk))
    queue, _ = MergeQueue.objects.get_or_create(project=run.project, target=target)
    return MergePlan(run, earlier, queue, one_line(title, MAX_TITLE_CHARACTERS), anyway)


def queue_merge(plan: MergePlan, actor: str) -> MergeEntry:
    """Queues the run behind the earlier ones that it needs. `anyway` and the title are for it alone."""
    entries.wake_waiting_entries(plan.queue)
    for each in plan.earlier:
        with locked(each.pk) as run:
            if not run.disposition:
                why = f", because run {plan.run.pk} was started after it"
                _add(run, plan.queue, actor, title="", anyway=False, why=why)
    with locked(plan.run.pk) as run:
        if run.disposition == Run.Disposition.MERGED and (landed := entries.latest_entry(run)):
            return landed  # It was in the queue already, and has landed since it was checked.
        return _add(run, plan.queue, actor, title=plan.title, anyway=plan.anyway)


def wake_queue(queue: MergeQueue) -> None:
    send_task("work_merge_queue", queue.pk, queue=host_queue(settings.ZQK_HOST_ID))


def leave_queue(*, run_id: int, actor: str) -> Run:
    """Takes the run out of the merge queue. It stays completed, and can be queued again."""
    with locked(run_id) as run:
        require(run, Act.LEAVE_QUEUE)
        entries.withdraw(run, f"{actor} took it out.", actor)
    return run


def discard(*, run_id: int, actor: str) -> Run:
    """Discards the run's work. Its worktree and its branch are removed, and its record stays."""
    with locked_for_action(run_id, Act.DISCARD) as run:
        if run.is_live:
            states.cancel(run, actor)
        was_at = f" Its last commit was {run.tip}." if run.tip else ""
        states.dispose(run, Run.Disposition.DISCARDED, f"{actor} discarded {run.branch}.{was_at}", actor)
    return run


def _ready_to_merge(run_id: int) -> Run:
    with locked(run_id) as run:
        require(run, Act.MERGE)
    if run.merge_state == MergeEntry.State.LANDING:
        return run
    run = sync_with_branch(run_id)
    git = open_project(run.project.root).git
    if run.tree and run.tip and code_id_of(git, run.tree).code != code_id_of(git, run.tip).code:
        # Release 0.1.0 could complete a run so, after a take-over.
        raise Refused(
            f"Run {run.pk} shows edits that {run.branch} lacks, and they would not land. "
            f"Commit them with `zqk run-gates {run.pk} --follow`, then merge."
        )
    return run


def _add(run: Run, queue: MergeQueue, actor: str, *, title: str, anyway: bool, why: str = "") -> MergeEntry:
    require(run, Act.MERGE)
    entry = entries.add(run, queue, actor, title=title, anyway=anyway, why=why)
    run.base_branch = entry.queue.target  # An update must now come from there.
    return entry


def _existing_target(run: Run, repository: Repository, into: str | None) -> str:
    target = into or target_of(run, repository)
    if target == run.branch:
        raise Refused(f"{target} is the run's own branch. Name the branch that it should land on.")
    branches = repository.branches()
    if target in branches:
        return target
    others = listed(branch for branch in branches if not branch.startswith(("zqk/", "zqk-")))
    raise Refused(
        f'Run {run.pk} can\'t land on "{one_line(target)}": {repository.root} has no such branch now. '
        f"Name another with `zqk merge {run.pk} --into BRANCH`, or `into` in the API. It has: {others}."
    )


def _earlier_run_not_ready(run: Run, earlier: Run) -> Refused:
    fix = "Let that run complete" if earlier.is_live else f"Finish that run with `zqk retry {earlier.pk}`"
    return Refused(
        f"Run {run.pk} was started after run {earlier.pk} of {earlier.change.name} ({earlier.status}), "
        f"whose work must land first. {fix}, or drop its work with `zqk discard {earlier.pk}`."
    )
