"""Where runs stand: what the board's cards and the run's own page both say."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from django.db.models import Exists, Max, OuterRef, QuerySet

from dashboards.runs.buttons import Button, buttons_for
from supervision.engine.suggestions import Kind, Suggestion
from supervision.models import Decision, PermissionRequest, Run
from supervision.runs.actions import Act
from supervision.runs.suggestions import suggestion_for

SUPERSEDED = Exists(Run.objects.filter(change=OuterRef("change"), pk__gt=OuterRef("pk")))


@dataclass(frozen=True)
class RunStatus:
    run: Run
    decision: Decision | None  # the one that stopped it, or that it waits on
    request: PermissionRequest | None

    @cached_property
    def buttons(self) -> list[Button]:
        return buttons_for(self.run, self.decision, self.request)

    @cached_property
    def suggestion(self) -> Suggestion | None:
        return suggestion_for(self.run, self.decision)

    @property
    def has_gone_quiet(self) -> bool:
        return self.suggestion is not None and self.suggestion.kind is Kind.SAYS_NOTHING_NEW

    @property
    def next_buttons(self) -> list[Button]:
        """The one thing to do next, or the two answers to a request."""
        if self.has_gone_quiet:
            return [button for button in self.buttons if button.act is Act.CANCEL]
        if self.request:
            return [button for button in self.buttons if button.act is Act.ANSWER_PERMISSION]
        return [button for button in self.buttons[:1] if not button.stops]


def statuses_of(runs: Sequence[Run]) -> list[RunStatus]:
    """In two queries, however many runs there are."""
    ids = [run.pk for run in runs]
    decisions = {each.run_id: each for each in _latest(Decision.objects.all(), ids)}
    requests = {each.run_id: each for each in _latest(PermissionRequest.objects.all(), ids)}
    return [
        RunStatus(
            run,
            _in_force(run, decisions.get(run.pk)),
            requests.get(run.pk) if run.need == Run.Need.PERMISSION else None,
        )
        for run in runs
    ]


def _latest(rows: QuerySet, run_ids: list[int]) -> QuerySet:
    newest = rows.filter(run_id__in=run_ids).values("run_id").annotate(newest=Max("pk")).values("newest")
    return rows.filter(pk__in=newest.order_by())


def _in_force(run: Run, decision: Decision | None) -> Decision | None:
    """A run can stop or wait for other reasons, long after its last decision."""
    is_stopped = run.state in (Run.State.FAILED, Run.State.WAITING) and not run.disposition
    return decision if decision and is_stopped and run.reason.startswith(decision.reason) else None
