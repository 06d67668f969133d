"""What was spent since some time, for the report and the board alike."""

from datetime import datetime
from typing import Any

from django.db.models import Count, Q, Sum

from supervision.models import AnalysisUsage, Attempt


def spending_since(since: datetime, project_id: int | None) -> dict[str, Any]:
    # The project stays out of the WHERE clause, or the database would start from all its runs.
    in_project = Q(run__project_id=project_id) if project_id is not None else Q()
    totals = Attempt.objects.filter(started_at__gte=since).aggregate(
        runs=Count("run_id", distinct=True, filter=in_project),
        cost=Sum("cost_usd", filter=in_project),
        estimates=Count("pk", filter=in_project & Q(cost_is_estimate=True)),
        unreported=Count("run_id", distinct=True, filter=in_project & Q(run__has_unknown_cost=True)),
        rescued=Count("run_id", distinct=True, filter=in_project & Q(run__rescued=True)),
    )
    analyses = AnalysisUsage.objects.filter(at__gte=since)
    if project_id is not None:
        analyses = analyses.filter(project_id=project_id)
    analysis = analyses.aggregate(
        cost=Sum("cost_usd"), estimates=Count("pk", filter=Q(cost_is_estimate=True))
    )
    if analysis["cost"] is not None:
        totals["cost"] = (totals["cost"] or 0) + analysis["cost"]
        totals["estimates"] += analysis["estimates"]
    return totals
