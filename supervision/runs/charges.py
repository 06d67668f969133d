"""Charging an attempt or an analysis for what it used, which ends its reservation."""

from collections.abc import Iterable

from django.utils import timezone

from supervision.agents.contract import CostReport
from supervision.engine.reservations import Reservation
from supervision.engine.transcript import Usage
from supervision.models import AnalysisUsage, Attempt, Run
from supervision.models.spending import METERED_FIELDS, RESERVED, Metered

USAGE_FIELDS = (*METERED_FIELDS, "other_costs")


def reserve(row: Metered, reservation: Reservation, *, on_subscription: bool) -> None:
    row.cost_report = RESERVED
    row.reserved_usd = reservation.usd
    row.reserved_tokens = reservation.tokens
    row.reserved_a_guess = reservation.is_guess
    row.on_subscription = on_subscription


def note_usage(row: Metered, usage: Usage) -> None:
    """Sets the row's total so far."""
    row.input_tokens = usage.input_tokens
    row.output_tokens = usage.output_tokens
    row.cost_usd = usage.cost_usd
    row.cost_is_estimate = usage.is_estimate
    if usage.cost_usd:
        row.on_subscription = usage.notional_usd > 0
    if isinstance(row, Attempt):
        row.other_costs = usage.other_costs


def settle(row: Metered, report: CostReport, *, has_finished: bool, usd_per_attempt: float | None) -> None:
    """Ends the reservation. What was reported stands, and an estimate takes the place of what was not."""
    row.cost_report = report
    if report is CostReport.NO_REPLY:
        return
    if report is CostReport.UNREPORTED:
        _estimate_cost(row, usd_per_attempt)
    elif not has_finished:
        if not row.cost_usd and row.reserved_usd:
            _estimate_cost(row, row.reserved_usd)
        if not row.usage.tokens and row.reserved_tokens:
            row.input_tokens = row.reserved_tokens
            row.tokens_are_estimate = True


def settle_lost(row: Metered) -> None:
    """Settles a row whose process was lost, or never heard how its agent ended."""
    report = CostReport.REPORTED if row.cost_usd else CostReport.CUT_OFF
    settle(row, report, has_finished=False, usd_per_attempt=None)


def save_usage(run: Run, attempt: Attempt) -> None:
    """Stores the attempt's figures, and the run's totals with them. The caller holds the run."""
    attempt.save(update_fields=USAGE_FIELDS)
    attempts = list(run.attempts.only("run_id", *USAGE_FIELDS))
    usage = total(attempts)
    run.cost_usd = usage.cost_usd
    run.tokens = usage.tokens
    run.notional_usd = usage.notional_usd
    run.cost_is_estimate = usage.is_estimate
    run.tokens_are_estimate = any(each.tokens_are_estimate for each in attempts)


def charge_lost_attempt(run: Run) -> None:
    """Ends any reservation that a run still has when it loses its worker. The caller holds the run."""
    for attempt in run.attempts.filter(cost_report=RESERVED).only("run_id", *USAGE_FIELDS):
        settle_lost(attempt)
        is_free = attempt.reserved_usd == 0
        if attempt.cost_usd is None and not is_free:
            run.has_unknown_cost = True
        save_usage(run, attempt)


def charge_lost_analyses() -> None:
    """Ends the reservations of those analyses whose process has stopped renewing them."""
    lapsed = AnalysisUsage.objects.filter(cost_report=RESERVED, held_until__lt=timezone.now())
    for row in lapsed:
        settle_lost(row)
        lapsed.filter(pk=row.pk).update(**{name: getattr(row, name) for name in METERED_FIELDS})


def _estimate_cost(row: Metered, dollars: float | None) -> None:
    if dollars is not None:
        row.cost_usd = dollars
        row.cost_is_estimate = True


def total(rows: Iterable[Metered]) -> Usage:
    return sum((row.usage for row in rows), Usage())
