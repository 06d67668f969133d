"""A run's status is what its card on the board and its own page both say about it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.db.models import Max, OuterRef, QuerySet, Subquery

from dashboards.runs.buttons import Button, buttons_for, needs_sides
from dashboards.runs.merging import MergeStatus, merge_statuses
from supervision.engine.decision import Action
from supervision.engine.suggestions import Kind, Suggestion
from supervision.models import Decision, Event, PermissionRequest, Run
from supervision.runs.actions import Act
from supervision.runs.agent_work import AgentWork, work_of
from supervision.runs.suggestions import suggestion_for


@dataclass(frozen=True)
class RunStatus:
    run: Run
    decision: Decision | None  # the one that stopped it, or that it waits on
    request: PermissionRequest | None
    merge: MergeStatus | None

    @cached_property
    def buttons(self) -> list[Button]:
        return buttons_for(self.run, self.decision, self.request, self.merge)

    @cached_property
    def suggestion(self) -> Suggestion | None:
        return suggestion_for(self.run, self.decision)

    @cached_property
    def work(self) -> AgentWork:
        return work_of(self.run)

    @property
    def other_agents(self) -> list[str]:
        """These worked on the run before the one that has it now."""
        return [agent for agent in self.work.agents if agent != self.run.agent]

    @property
    def is_merging(self) -> bool:
        """Says whether the merge queue has the last word on the run. It hasn't while the run is reworked."""
        return self.merge is not None and self.run.state == Run.State.COMPLETED

    @property
    def has_come_back(self) -> bool:
        return self.merge is not None and self.merge.has_come_back

    @property
    def needs_sides(self) -> bool:
        return needs_sides(self.run, self.merge)

    @property
    def has_gone_quiet(self) -> bool:
        suggestion = self.suggestion if self.run.is_live else None
        return suggestion is not None and suggestion.kind is Kind.SAYS_NOTHING_NEW

    @property
    def next_buttons(self) -> list[Button]:
        """Returns the one thing to do next, or the two answers to a permission request."""
        if self.has_gone_quiet:
            return [button for button in self.buttons if button.act is Act.CANCEL]
        if self.request:
            return [button for button in self.buttons if button.act is Act.ANSWER_PERMISSION]
        if self.run.state == Run.State.COMPLETED:
            return [button for button in self.buttons if button.unblocks_merge]
        if self.run.need in (Run.Need.CONFLICT, Run.Need.QUESTION):
            return []  # Each of these has a form.
        return [button for button in self.buttons[:1] if not button.stops]


def statuses_of(runs: Sequence[Run]) -> list[RunStatus]:
    """Loads the runs' statuses in three queries, however many runs there are."""
    ids = [run.pk for run in runs]
    decisions = {each.run_id: each for each in _latest_decisions(ids)}
    requests = {each.run_id: each for each in _latest_per_run(PermissionRequest.objects.all(), ids)}
    merges = merge_statuses(list(runs))
    statuses = []
    for run in runs:
        decision = decisions.get(run.pk)
        if decision and not _explains_state(decision, run):
            decision = None
        request = requests.get(run.pk) if run.need == Run.Need.PERMISSION else None
        statuses.append(RunStatus(run, decision, request, merges.get(run.pk)))
    return statuses


def _latest_per_run(rows: QuerySet, run_ids: list[int]) -> QuerySet:
    newest = rows.filter(run_id__in=run_ids).values("run_id").annotate(newest=Max("pk")).values("newest")
    return rows.filter(pk__in=newest.order_by())


def _latest_decisions(run_ids: list[int]) -> QuerySet:
    """A decision to stop fails its run once, so a second failure after it has some other cause."""
    failures_since = Event.objects.filter(
        run=OuterRef("run"), is_output=False, kind=Event.Kind.FAILED, at__gte=OuterRef("created_at")
    )
    second_failure = Subquery(failures_since.order_by("seq").values("seq")[1:2])
    return _latest_per_run(Decision.objects.all(), run_ids).annotate(later_failure_seq=second_failure)


def _explains_state(decision: Any, run: Run) -> bool:
    """A run can stop or wait for other reasons, long after its last decision."""
    if run.disposition:
        return False
    if run.state == Run.State.WAITING:
        return decision.due_at is not None and decision.due_at == run.due_at
    if run.state == Run.State.FAILED:
        return decision.action == Action.NONE and decision.later_failure_seq is None
    return False
