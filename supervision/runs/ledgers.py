"""What each project has spent and reserved in a day. An attempt belongs to the day on which it began."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from typing import Any

from django.db.models import Count, F, Q, QuerySet, Sum
from django.utils import timezone

from supervision.engine.reservations import Hold, Ledger
from supervision.engine.transcript import Usage
from supervision.models import AnalysisUsage, Attempt
from supervision.models.spending import METERED_FIELDS, RESERVED
from supervision.runs.charges import USAGE_FIELDS, settle_lost

_SUMS = {
    "inputs": Sum("input_tokens"),
    "outputs": Sum("output_tokens"),
    "dollars": Sum("cost_usd"),
    "notional": Sum("cost_usd", filter=Q(on_subscription=True)),
    "estimates": Count("pk", filter=Q(cost_is_estimate=True)),
}


def ledger_of(project_id: int, day: date | None = None) -> Ledger:
    return read_ledgers(day)[project_id]


def read_ledgers(day: date | None = None) -> defaultdict[int, Ledger]:
    """Returns every project's ledger, in four queries.

    No project is in a WHERE clause, or the database would start from all the runs that it ever had.
    """
    day = day or timezone.localdate()
    start = midnight_of(day)
    end = midnight_of(day + timedelta(days=1))
    attempts = Attempt.objects.filter(started_at__gte=start, started_at__lt=end).annotate(
        project_id=F("run__project_id")
    )
    analyses = AnalysisUsage.objects.filter(at__gte=start, at__lt=end)
    ledgers: defaultdict[int, Ledger] = defaultdict(Ledger)
    with_leases = attempts.annotate(held_until=F("run__lease_until")).only("run_id", *USAGE_FIELDS)
    for project_id, usage, hold in _entries(attempts, with_leases):
        ledgers[project_id] = _add(ledgers[project_id], usage, hold)
    for project_id, usage, hold in _entries(
        analyses, analyses.only("project_id", "held_until", *METERED_FIELDS)
    ):
        ledger = _add(ledgers[project_id], usage, hold)
        ledgers[project_id] = replace(ledger, analysis=ledger.analysis + usage)
    return ledgers


def sums_by(rows: QuerySet[Any], key: str) -> Iterator[tuple[Any, Usage]]:
    """Sums the usage of attempts or analyses for each value of a field."""
    for sums in rows.values(key).annotate(**_SUMS).order_by():
        usage = Usage(
            sums["inputs"],
            sums["outputs"],
            sums["dollars"],
            is_estimate=sums["estimates"] > 0,
            notional_usd=sums["notional"] or 0.0,
        )
        yield sums[key], usage


def midnight_of(day: date) -> datetime:
    return timezone.make_aware(datetime.combine(day, time.min))


def _entries(rows: QuerySet[Any], with_leases: QuerySet[Any]) -> Iterator[tuple[int, Usage, Hold | None]]:
    """The reserved rows are read first and left out of the sums, so one that ends meanwhile counts once."""
    reserved = list(with_leases.filter(cost_report=RESERVED))
    for row in reserved:
        if row.held_until and row.held_until >= timezone.now():
            yield row.project_id, row.usage, Hold(row.holder, row.reservation, row.usage)
        else:
            # No worker may ever come for it, so it counts as it will be charged and keeps no one waiting.
            settle_lost(row)
            yield row.project_id, row.usage, None
    for project_id, usage in sums_by(rows.exclude(pk__in=[row.pk for row in reserved]), "project_id"):
        yield project_id, usage, None


def _add(ledger: Ledger, usage: Usage, hold: Hold | None) -> Ledger:
    ledger = replace(ledger, spent=ledger.spent + usage)
    return ledger.with_hold(hold) if hold else ledger
