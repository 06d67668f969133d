"""The figures of a period are summed from its days' tallies."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, fields
from datetime import date, timedelta
from functools import cached_property

from django.db.models import Exists, OuterRef, prefetch_related_objects
from django.utils import timezone

from dashboards.insights import charts
from dashboards.insights.analysis_counts import count_analyses
from dashboards.insights.run_counts import (
    CHANGED_NOTHING,
    LIVE,
    MAX_ATTEMPTS_SHOWN,
    MICRODOLLARS,
    Counts,
    by_subject,
)
from dashboards.models import DayTally, RunTally
from supervision.engine.causes import Cause
from supervision.engine.decision import Action
from supervision.engine.text import counted
from supervision.models import Run
from supervision.runs.agent_work import AgentWork, prefetch_work, work_of
from supervision.runs.costs import money

OUTCOMES = (
    (Run.State.COMPLETED, "completed", "good"),
    (Run.State.FAILED, "failed", "bad"),
    (Run.State.CANCELLED, "cancelled", "plain"),
    (LIVE, "not ended", "busy"),
)
_RESCUES_LISTED = 5

_Tallies = list[dict[str, int]]  # one for each project


@dataclass(frozen=True)
class AgentFigures:
    agent: str
    is_free: bool
    attempts: int
    passed: int
    failed: int
    priced: int
    unpriced: int
    cost: int
    tokens: int
    seconds: int
    estimates: int
    with_proof: int
    proven: int
    landed: int

    @property
    def judged(self) -> int:
        return self.passed + self.failed

    @property
    def success(self) -> str:
        return charts.format_share(self.passed, self.judged)

    @property
    def success_length(self) -> str:
        return charts.bar_length(self.passed, self.judged)

    @property
    def proven_share(self) -> str:
        return charts.format_share(self.proven, self.with_proof)

    @property
    def proven_length(self) -> str:
        return charts.bar_length(self.proven, self.with_proof)

    @property
    def dollars(self) -> float | None:
        return self.cost / MICRODOLLARS if self.priced else None

    @property
    def dollars_per_pass(self) -> float | None:
        return self._dollars_for_each(self.passed)

    @property
    def dollars_per_landed(self) -> float | None:
        return self._dollars_for_each(self.landed)

    @property
    def mean_seconds(self) -> float:
        return self.seconds / self.attempts

    def _dollars_for_each(self, count: int) -> float | None:
        """The cost includes the agent's failures, and is unknown where any of its work went unpriced."""
        if self.dollars is None or not count or self.unpriced:
            return None
        return self.dollars / count


class Figures:
    def __init__(self, days: int, project_id: int | None, free_agents: Collection[str]) -> None:
        today = timezone.localdate()
        self._project_id = project_id
        self._free_agents = free_agents
        self._days: dict[date, _Tallies] = {today - timedelta(n): [] for n in reversed(range(days))}
        self._period = (min(self._days), today)
        tallies = DayTally.objects.filter(day__range=self._period)
        if project_id:
            tallies = tallies.filter(project_id=project_id)
        sums: defaultdict[str, int] = defaultdict(int)  # several times as fast as Counter.update
        for day, counts in [*tallies.values_list("day", "counts"), *count_analyses(self._period, project_id)]:
            self._days[day].append(counts)
            for key, number in counts.items():
                sums[key] += number
        self._all: Counts = Counter(sums)

    @cached_property
    def runs(self) -> Counts:
        return by_subject(self._all, "runs")

    @property
    def run_count(self) -> int:
        return self.runs.total()

    @property
    def judged(self) -> int:
        return self.runs[Run.State.COMPLETED] + self.runs[Run.State.FAILED]

    @property
    def success(self) -> str:
        return charts.format_share(self.runs[Run.State.COMPLETED], self.judged)

    @property
    def dollars(self) -> float | None:
        return _dollars([self._all])

    @property
    def is_estimate(self) -> bool:
        return self._all["estimates"] > 0

    @property
    def notional_dollars(self) -> float:
        return self._all["notional"] / MICRODOLLARS

    @property
    def billed_dollars(self) -> float:
        return (self._all["cost"] - self._all["notional"]) / MICRODOLLARS

    @property
    def analysis_dollars(self) -> float:
        return self._all["analysis-cost"] / MICRODOLLARS

    @property
    def analysis_tokens(self) -> int:
        return self._all["analysis-tokens"]

    @property
    def is_free(self) -> bool:
        """A paid agent that never replied, as when it was not installed, has cost nothing."""
        paid = [agent for agent in self.agents if not agent.is_free]
        if paid and (self.unpriced_runs or any(agent.priced or agent.unpriced for agent in paid)):
            return False
        return len(paid) < len(self.agents)

    @property
    def unpriced_runs(self) -> int:
        return self._all["unpriced-runs"]

    @property
    def rescued(self) -> int:
        return by_subject(self._all, "rescued").total()

    @cached_property
    def agents(self) -> list[AgentFigures]:
        measures = [field.name for field in fields(AgentFigures)[2:]]
        return [
            AgentFigures(agent, agent in self._free_agents, *(self._all[f"{m}:{agent}"] for m in measures))
            for agent, _ in _largest_first(by_subject(self._all, "attempts"))
        ]

    @property
    def agents_with_cost_lengths(self) -> list[tuple[AgentFigures, str]]:
        most = max((agent.cost for agent in self.agents), default=0)
        return [(agent, charts.bar_length(agent.cost, most)) for agent in self.agents]

    @property
    def causes(self) -> list[charts.Bar]:
        causes = _largest_first(by_subject(self._all, "cause"))
        return charts.bar_chart(
            [
                (cause, n, "warn" if cause in (Cause.GATE_FAILED, CHANGED_NOTHING) else "bad")
                for cause, n in causes
            ]
        )

    @property
    def attempts_until_green(self) -> list[charts.Bar]:
        most = MAX_ATTEMPTS_SHOWN
        labels = {n: f"{n} or more" if n == most else counted(n, "attempt") for n in range(1, most + 1)}
        return charts.bar_chart([(label, self._all[f"green:{n}"], "good") for n, label in labels.items()])

    @property
    def rescues(self) -> list[charts.Bar]:
        return charts.bar_chart(
            [
                ("Completed after a retry", self._all[f"rescued:{Action.REPEAT}"], "good"),
                ("Completed by a fallback", self._all[f"rescued:{Action.MOVE}"], "good"),
                ("Completed with a person's help", self._all["helped"], "warn"),
                ("Failed anyway", self._all["not-rescued"], "bad"),
            ]
        )

    @property
    def latest_rescued(self) -> list[tuple[Run, AgentWork]]:
        tallies = RunTally.objects.filter(rescued=True, day__range=self._period).order_by("-day", "-run_id")
        if self._project_id:
            # Not a join, for which SQLite would read and sort all the project's runs.
            tallies = tallies.filter(Exists(Run.objects.filter(pk=OuterRef("pk"), project=self._project_id)))
        shown = tallies.select_related("run__change").defer("run__harness", "run__settings")
        runs = [tally.run for tally in shown[:_RESCUES_LISTED]]
        prefetch_related_objects(runs, prefetch_work())
        return [(run, work_of(run)) for run in runs]

    @property
    def runs_by_day(self) -> charts.ColumnChart:
        stacks = []
        for day, tallies in self._days.items():
            found = [(_sum(tallies, f"runs:{state}"), word, tone) for state, word, tone in OUTCOMES]
            words = ", ".join(f"{n:,} {word}" for n, word, _ in found if n)
            stacks.append((_label(day), words, [(tone, n) for n, _, tone in found]))
        return charts.column_chart(stacks, lambda runs: f"{runs:,.0f}", min_top=2)

    @property
    def cost_by_day(self) -> charts.ColumnChart:
        stacks = []
        for day, tallies in self._days.items():
            dollars = _dollars(tallies)
            unpriced = _sum(tallies, "unpriced-runs")
            words = [] if dollars is None else [money(dollars)]
            if unpriced:
                words.append(f"unknown in {counted(unpriced, 'run')}")
            parts = [("accent", dollars or 0), ("unreported", None if unpriced else 0)]
            stacks.append((_label(day), ", and ".join(words), parts))
        return charts.column_chart(stacks, lambda dollars: money(dollars).removesuffix(".00"), min_top=0.02)


def _sum(tallies: _Tallies, key: str) -> int:
    return sum(counts.get(key, 0) for counts in tallies)


def _dollars(tallies: _Tallies) -> float | None:
    return _sum(tallies, "cost") / MICRODOLLARS if _sum(tallies, "priced") else None


def _largest_first(counts: Counts) -> list[tuple[str, int]]:
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))


def _label(day: date) -> str:
    return f"{day.day} {day:%b}"
