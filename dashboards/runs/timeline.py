"""A run's stages and attempts in order, with each decision where it was made."""

from dataclasses import dataclass

from django.db.models import OuterRef, Subquery
from django.utils import timezone

from supervision.models import Attempt, Decision, Event, Run, Stage

_ICONS = {
    "passed": "check",
    "completed": "check",
    "failed": "cross",
    "skipped": "minus",
    "cancelled": "minus",
}


@dataclass(frozen=True)
class TimelineItem:
    """An attempt, or a decision."""

    attempt: Attempt | None = None
    decision: Decision | None = None

    @property
    def icon(self) -> str:
        if self.decision:
            return {"move": "arrow", "repeat": "repeat"}.get(self.decision.action, "alert")
        return _ICONS.get(self.attempt.outcome if self.attempt else "", "circle")


@dataclass(frozen=True)
class RailStage:
    stage: Stage
    state: str
    steps: list[TimelineItem]

    @property
    def icon(self) -> str:
        return _ICONS.get(self.state, "circle")

    @property
    def seconds(self) -> float | None:
        began, ended = self.stage.started_at, self.stage.ended_at
        return round((ended - began).total_seconds()) if began and ended else None


def attempts_of(run: Run) -> list[Attempt]:
    first_event = Event.objects.filter(attempt=OuterRef("pk")).order_by("seq").values("seq")[:1]
    attempts = run.attempts.select_related("stage").defer("prompt", "diff")
    return list(attempts.annotate(first_seq=Subquery(first_event)))


def rail_of(run: Run, attempts: list[Attempt]) -> list[RailStage]:
    now = timezone.now()
    moments = [(each.started_at or now, each.stage_id, TimelineItem(attempt=each)) for each in attempts]
    moments += [(each.created_at, each.stage_id, TimelineItem(decision=each)) for each in run.decisions.all()]
    moments.sort(key=lambda moment: moment[0])
    return [
        RailStage(stage, _state(run, stage), [step for _, stage_id, step in moments if stage_id == stage.pk])
        for stage in run.stages.all()
    ]


def _state(run: Run, stage: Stage) -> str:
    """A stage stays `running` while its run waits or is stopped, so that it can go on from there."""
    return run.state if stage.state == Stage.State.RUNNING else stage.state
