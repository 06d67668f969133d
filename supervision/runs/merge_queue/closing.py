"""Settling runs whose work has landed, by the queue or by a person's own git."""

from collections import defaultdict
from contextlib import suppress
from functools import cache

from django.utils import timezone

from supervision.engine.errors import Refused
from supervision.models import Change, Event, MergeEntry, Project, Run
from supervision.runs.audit import SUPERVISOR
from supervision.runs.branch import sync_with_branch
from supervision.runs.config import settings_of
from supervision.runs.events import add_event, add_warning
from supervision.runs.locking import locked
from supervision.runs.merge_queue import entries
from supervision.runs.merge_queue.order import unlanded_before
from supervision.workspace.changes.close import (
    LandedPlan,
    close_change,
    fingerprint_at_start,
    plan_fingerprint,
)
from supervision.workspace.changes.read import ChangeFiles, change_path
from supervision.workspace.git.landed import TargetHistory
from supervision.workspace.git.repository import Repository, open_project


def close_in_checkout(run: Run, repository: Repository, target: str) -> None:
    """Call this before the run is marked as merged, so that a crash between the two repeats it."""
    plan = LandedPlan(run.change.name, target, run.start_tree, run.tree)
    Change.objects.filter(pk=run.change_id).update(landed_plan=fingerprint_at_start(repository.git, plan))
    try:
        note = close_change(repository, plan, timezone.localdate())
    except (Refused, OSError) as error:
        with locked(run.pk) as held:
            add_warning(held, f"Could not move {change_path(plan.name)} into the archive: {error}")
        return
    if note:
        with locked(run.pk) as held:
            add_event(held, Event.Kind.PROGRESS, note)


def refuse_if_landed(project: Project, files: ChangeFiles) -> None:
    """Refuses the very plan that has landed. Its folder may be back, or belong to another branch."""
    landing = project.runs.filter(change__name=files.name, merge_state=MergeEntry.State.LANDING).first()
    if landing:
        raise Refused(
            f"{files.name} is landing now, as run {landing.pk}. `zqk merge {landing.pk}` finishes that."
        )
    landed = project.runs.filter(
        change__name=files.name,
        change__landed_plan=plan_fingerprint(files),
        disposition=Run.Disposition.MERGED,
    ).last()
    if landed:
        raise Refused(
            f"{files.name} has landed already, as run {landed.pk}. To do more, write another change "
            "with `zqk new`, or edit this one's proposal or tasks."
        )


def notice_merges(project: Project) -> list[Run]:
    """Settles the completed runs whose work was merged outside ZQK, by a squash too, and returns them."""
    unmerged = project.runs.filter(state=Run.State.COMPLETED, disposition="", issue=None).exclude(tip="")
    # The queue settles its own landings. The newest go first, as each may bring earlier runs with it.
    runs = list(unmerged.exclude(merge_state=MergeEntry.State.LANDING).order_by("-pk"))
    if not runs:
        return []
    repository = open_project(project.root)
    runs = [
        run if repository.tip(run.branch) in (run.tip, None) else sync_with_branch(run.pk) for run in runs
    ]
    merged = []
    for target, bound_there in _by_target(runs, repository).items():
        chains = [[*(each for each in unlanded_before(run) if each.tip), run] for run in bound_there]
        tips = {each.tip for chain in chains for each in chain}
        history = TargetHistory(repository, repository.resolve(f"refs/heads/{target}"), tips)
        for chain in chains:
            merged += [each for each in _merged_of(chain, history) if _settle(each, repository, target)]
    return merged


def _by_target(runs: list[Run], repository: Repository) -> dict[str, list[Run]]:
    """A base branch is often deleted once it was merged, and the run's work may have gone along."""
    main_branch = cache(repository.main_branch)
    by_target = defaultdict(list)
    for run in runs:
        if run.base_branch and repository.tip(run.base_branch):
            by_target[run.base_branch].append(run)
        else:
            with suppress(Refused):
                by_target[main_branch(settings_of(run).main_branch)].append(run)
    return by_target


def _merged_of(chain: list[Run], history: TargetHistory) -> list[Run]:
    """Returns the chain's last run if the target has its work, after the earlier ones that came with it.

    Those can't be found on their own where the last run changed their lines again before a squash.
    """
    tip = chain[-1].tip
    chain = [run for run in chain if history.is_ancestor(run.tip, tip)]
    for first, run in enumerate(chain):
        if history.has_work(tip, base=run.base_commit):
            return chain[first:]
    return []


def _settle(seen: Run, repository: Repository, target: str) -> bool:
    if not _is_unsettled(Run.objects.get(pk=seen.pk), seen.tip):
        return False
    close_in_checkout(seen, repository, target)
    with locked(seen.pk) as run:
        if not _is_unsettled(run, seen.tip):
            return False
        reason = f"{run.branch} was merged into {target}."
        entries.mark_merged(run, reason, SUPERVISOR, commit=_queues_commit(run, repository, target))
    return True


def _queues_commit(run: Run, repository: Repository, target: str) -> str:
    """A paused holder of the queue may wake and finish its landing, after it has lost its lease."""
    entry = entries.open_entry(run)
    commit = repository.find(entry.commit) if entry else None
    return commit if commit and repository.is_ancestor(commit, f"refs/heads/{target}") else ""


def _is_unsettled(run: Run, tip: str) -> bool:
    is_as_seen = (run.state, run.disposition, run.tip) == (Run.State.COMPLETED, "", tip)
    return is_as_seen and run.merge_state != MergeEntry.State.LANDING
