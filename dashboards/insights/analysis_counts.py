"""Goals' analysis adds to the cost. Its rows are few, so they are summed afresh and never tallied."""

from collections.abc import Iterator
from datetime import date, timedelta

from django.db.models.functions import TruncDate

from dashboards.insights.run_counts import MICRODOLLARS
from supervision.models import AnalysisUsage
from supervision.runs.ledgers import midnight_of, sums_by


def count_analyses(
    period: tuple[date, date], project_id: int | None
) -> Iterator[tuple[date, dict[str, int]]]:
    first, last = period
    rows = AnalysisUsage.objects.filter(at__gte=midnight_of(first), at__lt=midnight_of(last + timedelta(1)))
    if project_id:
        rows = rows.filter(project_id=project_id)
    for day, usage in sums_by(rows.annotate(day=TruncDate("at")), "day"):
        microdollars = round((usage.cost_usd or 0) * MICRODOLLARS)
        counts = {
            "priced": int(usage.cost_usd is not None),
            "cost": microdollars,
            "estimates": int(usage.is_estimate),
            "notional": round(usage.notional_usd * MICRODOLLARS),
            "analysis-cost": microdollars,
            "analysis-tokens": usage.tokens or 0,
        }
        yield day, counts
