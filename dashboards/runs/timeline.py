"""The timeline lists a run's stages and attempts in order, with each decision where it was made."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import OuterRef, Subquery, Sum
from django.utils import timezone

from supervision.models import Attempt, Decision, Event, GateResult, Run, Stage

_ICONS = {
    "passed": "check",
    "completed": "check",
    "failed": "cross",
    "skipped": "minus",
    "cancelled": "minus",
    "asked": "comment",
}


@dataclass(frozen=True)
class TimelineItem:
    """An item holds either an attempt or a decision."""

    attempt: Attempt | None = None
    decision: Decision | None = None

    @property
    def icon(self) -> str:
        if self.decision:
            return {"move": "arrow", "repeat": "repeat"}.get(self.decision.action, "alert")
        return _ICONS.get(self.attempt.outcome if self.attempt else "", "circle")


@dataclass(frozen=True)
class TimelineStage:
    stage: Stage
    state: str
    items: list[TimelineItem]

    @property
    def icon(self) -> str:
        return _ICONS.get(self.state, "circle")

    @property
    def seconds(self) -> int:
        """This is the time that its agents and gates worked, and so holds no wait."""
        if attempts := [item.attempt for item in self.items if item.attempt]:
            return round(sum(each.active_seconds + (vars(each)["gate_seconds"] or 0) for each in attempts))
        began = self.stage.started_at
        ended = self.stage.ended_at
        return round((ended - began).total_seconds()) if began and ended else 0


def attempts_of(run: Run) -> list[Attempt]:
    first_event = Event.objects.filter(attempt=OuterRef("pk")).order_by("seq").values("seq")[:1]
    results = GateResult.objects.filter(attempt=OuterRef("pk")).order_by().values("attempt")
    gate_seconds = results.annotate(total=Sum("seconds")).values("total")
    attempts = run.attempts.select_related("stage").defer("prompt", "diff")
    return list(attempts.annotate(first_seq=Subquery(first_event), gate_seconds=Subquery(gate_seconds)))


def build_timeline(run: Run, attempts: list[Attempt]) -> list[TimelineStage]:
    now = timezone.now()
    dated = [(each.started_at or now, each.stage_id, TimelineItem(attempt=each)) for each in attempts]
    dated += [(each.created_at, each.stage_id, TimelineItem(decision=each)) for each in run.decisions.all()]
    items_by_stage = defaultdict(list)
    for _, stage_id, item in sorted(dated, key=lambda entry: entry[0]):
        items_by_stage[stage_id].append(item)
    return [
        TimelineStage(stage, _shown_state(run, stage), items_by_stage[stage.pk]) for stage in run.stages.all()
    ]


def _shown_state(run: Run, stage: Stage) -> str:
    """A stage stays `running` while its run waits or is stopped, so that it can go on from there."""
    if stage.state != Stage.State.RUNNING:
        return stage.state
    return Run.State.WAITING if run.waits_for_gates else run.state
