"""Queueing a night's work."""

from collections.abc import Sequence

from supervision.engine.errors import Refused
from supervision.models import Project, Run
from supervision.models.runs import LIVE_STATES
from supervision.runs.actions.start import AlreadyLive, plan_run, start_run
from supervision.runs.config import registry_for


def start_several(
    *, project: Project, changes: Sequence[str], in_turn: bool, actor: str, idempotency_key: str
) -> list[Run]:
    """Side by side or, `in_turn`, each from the branch of the one before.

    All are checked first, so that one bad change starts none. The same key again gives the same runs.
    """
    if not changes:
        raise Refused("No change is chosen. Tick the ones to start.")
    registry = registry_for(project)
    names = [plan_run(project.root, change, registry).change.name for change in changes]
    keys = {name: f"{idempotency_key}:{project.pk}:{name}" for name in names}
    live = project.runs.filter(state__in=LIVE_STATES, change__name__in=names)
    if other := live.exclude(idempotency_key__in=keys.values()).first():
        raise AlreadyLive(other)
    runs: list[Run] = []
    for name, key in keys.items():
        after = runs[-1] if in_turn and runs else None
        runs.append(start_run(project=project, change=name, actor=actor, after=after, idempotency_key=key))
    return runs
