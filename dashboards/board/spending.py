"""The board shows what each project has spent today, has reserved, and has left of its daily ceilings."""

from collections.abc import Sequence
from dataclasses import dataclass

from supervision.engine.reservations import Ledger, has_ceiling
from supervision.engine.settings import Budget
from supervision.models import Project
from supervision.runs.ledgers import read_ledgers
from supervision.runs.reconfiguration import daily_budgets


@dataclass(frozen=True)
class Gauge:
    """One of a project's daily ceilings, or its dollars where it has none."""

    is_dollars: bool
    spent: float
    reserved: float
    left: float | None
    limit: float | None

    @property
    def is_used_up(self) -> bool:
        return self.limit is not None and round(self.spent, 9) >= self.limit

    @property
    def spent_percent(self) -> str:
        return self._percent(self.spent)

    @property
    def committed_percent(self) -> str:
        return self._percent(self.spent + self.reserved)

    def _percent(self, amount: float) -> str:
        return f"{min(amount / (self.limit or 1), 1):.1%}"


@dataclass(frozen=True)
class ProjectDay:
    project: Project
    ledger: Ledger
    daily: Budget

    @property
    def gauges(self) -> list[Gauge]:
        ledger = self.ledger
        daily = self.daily
        gauges = []
        if daily.daily_usd or not daily.daily_tokens:
            spent = ledger.spent.cost_usd or 0
            reserved = ledger.reserved.cost_usd or 0
            gauges.append(Gauge(True, spent, reserved, ledger.left_usd(daily), daily.daily_usd))
        if daily.daily_tokens:
            used = ledger.spent.tokens or 0
            held = ledger.reserved.tokens or 0
            gauges.append(Gauge(False, used, held, ledger.left_tokens(daily), daily.daily_tokens))
        return gauges


def todays_spending(projects: Sequence[Project], project_id: int | None) -> list[ProjectDay]:
    """Lists the projects that have a daily ceiling, or that have spent or reserved dollars today."""
    shown = [project for project in projects if project_id in (None, project.pk)]
    ledgers = read_ledgers()
    budgets = daily_budgets(shown)
    days = [ProjectDay(project, ledgers[project.pk], budgets[project.pk]) for project in shown]
    return [day for day in days if has_ceiling(day.daily) or day.ledger.committed.cost_usd]
