"""The workers, what each holds, and why each run in the queue is still there."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Case, F, When
from django.utils import timezone

from supervision.engine.settings import concurrent_runs
from supervision.engine.text import counted
from supervision.models import Run, Worker
from supervision.runs.capacity import ProjectCapacity
from supervision.runs.leases import ORDER_OF_TURNS
from supervision.runs.presence import is_alive

QUEUE_SHOWN = 20


@dataclass(frozen=True)
class WorkerRow:
    worker: Worker
    is_alive: bool
    runs: list[Run]

    @property
    def state(self) -> str:
        if not self.is_alive:
            return "lost"
        if not self.worker.is_reporting:  # its process is there, but paused or stuck
            return "not reporting"
        return "full" if self.is_full else "working" if self.runs else "idle"

    @property
    def tone(self) -> str:
        return {"lost": "bad", "working": "busy", "idle": "good"}.get(self.state, "warn")

    @property
    def is_full(self) -> bool:
        return len(self.runs) >= self.worker.slots

    def may_take(self, run: Run) -> bool:
        only = self.worker.only_runs
        return self.is_alive and run.host in ("", self.worker.host) and (not only or run.pk in only)


class Fleet:
    def __init__(self) -> None:
        runs = Run.objects.select_related("change", "project").defer("harness")
        self.running = list(runs.filter(state=Run.State.RUNNING).order_by("pk"))
        held = defaultdict(list)
        for run in self.running:
            held[run.worker].append(run)
        workers = Worker.objects.order_by("hostname", "started_at")
        self.members = [WorkerRow(worker, is_alive(worker), held[worker.name]) for worker in workers]
        self.alive = [member for member in self.members if member.is_alive]
        self.reporting = [member for member in self.alive if member.worker.is_reporting]
        self.slots = sum(member.worker.slots for member in self.reporting)
        living = {member.worker.name for member in self.alive}
        self.orphans = [run for run in self.running if run.worker not in living]
        self._now = timezone.now()
        waiting = runs.filter(state__in=[Run.State.QUEUED, Run.State.WAITING])
        self.queue_length = waiting.count()
        self._capacity = ProjectCapacity()
        due_from = Case(When(due_at__lte=self._now, then=self._now), default=F("due_at"))
        in_order = waiting.order_by(due_from.asc(nulls_last=True), *ORDER_OF_TURNS)
        self.queue = [(run, self._why_queued(run)) for run in in_order[:QUEUE_SHOWN]]

    def _why_queued(self, run: Run) -> str:
        if run.due_at is None or run.due_at > self._now:
            return run.reason
        able = [member for member in self.members if member.may_take(run)]
        takers = [member for member in able if member.worker.is_reporting]
        limit = concurrent_runs(run.settings.get("max_concurrent_runs"))
        if able and not takers:
            return (
                "No worker that could take it is reporting. Resume one, or start another with `zqk worker`."
            )
        if not takers:
            where = " on the machine that holds its worktree" if run.host else ""
            return f"No worker{where} can take it. Start one with `zqk worker`."
        if not self._capacity.free_places(run.project_id, limit):
            return f"Its project works on {counted(limit, 'run')} at a time (`max_concurrent_runs`)."
        if all(member.is_full for member in takers):
            return "Every slot is in use."
        return run.reason or "A worker is about to take it."
