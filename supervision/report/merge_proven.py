"""Merging all that are proven: the one thing that the report does to runs."""

from collections.abc import Collection
from dataclasses import dataclass, field

from supervision.engine.errors import Refused
from supervision.models import Project
from supervision.report.load import load_proven_runs
from supervision.runs.actions import plan_merge, queue_merge
from supervision.runs.actions.merge import wake_queue
from supervision.runs.branch import sync_project


@dataclass
class Queued:
    runs: list[int] = field(default_factory=list)
    refused: dict[int, str] = field(default_factory=dict)


def merge_proven(*, actor: str, project_id: int | None = None, only: Collection[int] | None = None) -> Queued:
    """Queues the proven runs, oldest first. `only` has those that the person was shown."""
    projects = Project.objects.all() if project_id is None else Project.objects.filter(pk=project_id)
    for project in projects:
        sync_project(project)  # A commit that was put on a branch by hand ends its proof.
    proven = load_proven_runs(project_id)
    result = Queued()
    for pk in sorted(set(only or ()) - {run.pk for run in proven}):
        result.refused[pk] = f"Run {pk} was left out: it is not proven, or no longer awaits review."
    queues = set()
    for run in proven:
        if only is not None and run.pk not in only:
            continue
        try:
            plan = plan_merge(run.pk)
            queue_merge(plan, actor)
        except Refused as refusal:
            result.refused[run.pk] = str(refusal)
        else:
            result.runs.append(run.pk)
            queues.add(plan.queue)
    for queue in queues:
        wake_queue(queue)
    return result
