"""Offering due runs to this worker: those that it can see, and that no limit would send straight back."""

from contextlib import suppress
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.db.models import OuterRef, Subquery
from django.utils import timezone

from supervision.agents.registry import load_registry
from supervision.engine.errors import Refused
from supervision.models import Attempt, Run
from supervision.runs import presence, states
from supervision.runs.capacity import ProjectCapacity
from supervision.runs.leases import due_runs
from supervision.runs.locking import locked
from supervision.runs.reservations import runs_left_waiting
from supervision.runs.wakeups import send_task
from supervision.runs.worker_process import WorkerProcess

_PATIENCE_FOR_ANOTHER_HOST = timedelta(hours=1)

# Each run that waits for another host is told so once, and not on every round.
_noted_unseen: set[tuple[int, int, str]] = set()


def wake_due_runs(worker_process: WorkerProcess) -> None:
    next_agent = Attempt.objects.filter(run=OuterRef("pk"), outcome=Attempt.Outcome.PENDING).values("agent")
    due = due_runs(worker_process.worker.only_runs).annotate(next_agent=Subquery(next_agent))
    free_slots = worker_process.worker.slots - len(worker_process.held)
    if free_slots <= 0:
        return
    fields = ("pk", "host", "state", "token", "next_agent", "project_id", "project__path")
    rows = list(due.values(*fields, "settings__max_concurrent_runs"))
    if not rows:
        return
    capacity = ProjectCapacity()
    places = _free_places() if any(row["next_agent"] for row in rows) else {}
    left_waiting = runs_left_waiting([row["pk"] for row in rows if row["next_agent"]])
    for row in rows:
        if row["pk"] in left_waiting:
            continue
        project_id = row["project_id"]
        agent = row["next_agent"] if row["state"] == Run.State.WAITING else None
        if not row["host"] and not Path(row["project__path"]).is_dir():
            _note_unseen(worker_process, row["pk"], row["token"], project_id, row["project__path"])
            continue
        has_place = capacity.free_places(project_id, row["settings__max_concurrent_runs"]) > 0
        if free_slots > 0 and has_place and places.get(agent, 1) > 0:
            free_slots -= 1
            capacity.take_place(project_id)
            if agent in places:
                places[agent] -= 1
            send_task("drive_run", row["pk"], queue=worker_process.queue)


def _free_places() -> dict[str | None, int]:
    """Counts them for each agent with a limit. Admission enforces it; this spares runs a futile turn."""
    with suppress(Refused):  # each run then says what is wrong with agents.toml
        limited = [agent for agent in load_registry() if agent.max_concurrent]
        return {agent.id: (agent.max_concurrent or 0) - Attempt.count_running(agent.id) for agent in limited}
    return {}


def _note_unseen(worker_process: WorkerProcess, run_id: int, token: int, project_id: int, path: str) -> None:
    """The run waits for another host's worker, unless its repository is more likely to have gone."""
    waiting = f"Waiting for a worker that can see {path}. If it has moved, point the project at it."
    if any(worker.host != settings.ZQK_HOST_ID for worker in presence.live_workers()):
        is_gone = False
    else:
        is_gone = (
            connection.vendor == "sqlite"
            or bool(worker_process.worker.only_runs)
            or Run.objects.filter(project_id=project_id, host=settings.ZQK_HOST_ID).exists()
            or due_runs().filter(pk=run_id, due_at__lt=timezone.now() - _PATIENCE_FOR_ANOTHER_HOST).exists()
        )
    if (run_id, token, path) in _noted_unseen and not is_gone:
        return
    _noted_unseen.add((run_id, token, path))
    with locked(run_id) as run:
        if run.host or not run.due_at or run.project.path != path:
            return
        if is_gone:
            fix = "Put it back, or point the project at its new place, then retry."
            states.fail(run, f"The repository {path} was moved or deleted. {fix}")
        else:
            run.reason = waiting
