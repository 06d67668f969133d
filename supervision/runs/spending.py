"""What a run has used, and the ceilings on it."""

from dataclasses import replace

from django.db.models import QuerySet

from supervision.agents.contract import CostReport
from supervision.engine import budgets
from supervision.engine.reservations import Ledger, has_ceiling
from supervision.engine.transcript import Usage
from supervision.models import Attempt, GateResult, Run, Stage
from supervision.runs.charges import USAGE_FIELDS, total
from supervision.runs.config import harness_of, settings_of
from supervision.runs.ledgers import ledger_of


def daily_ledger(run: Run) -> Ledger:
    """With no daily ceiling it is empty, so that a hand-over doesn't wait for the sums."""
    return ledger_of(run.project_id) if has_ceiling(settings_of(run).budget) else Ledger()


def spend_of(run: Run, stage: Stage, ledger: Ledger | None = None) -> budgets.Spend:
    """Returns what has been used, as far as a ceiling needs it."""
    today = (ledger or daily_ledger(run)).spent
    if not (run.harness.get("budget") or run.harness.get("timeout")):
        return budgets.Spend(today=today)
    of_change = Attempt.objects.filter(run__change_id=run.change_id)
    attempts = list(of_change.only("run_id", "stage_id", "active_seconds", *USAGE_FIELDS))
    agents_seconds = sum(attempt.active_seconds for attempt in attempts if attempt.run_id == run.pk)
    return budgets.Spend(
        stage=total(attempt for attempt in attempts if attempt.stage_id == stage.pk),
        change=total(attempts),
        today=today,
        run_seconds=agents_seconds + _seconds_at_gates(run),
    )


def of_session(attempt: Attempt) -> Usage:
    """Returns what the conversation that it resumes has reported, since some agents give a running total."""
    if not attempt.resume_session:
        return Usage()
    earlier: QuerySet[Attempt] = attempt.stage.attempts.filter(session_id=attempt.resume_session)
    return sum(map(_as_reported, earlier.only("stage_id", *USAGE_FIELDS)), Usage())


def reached_ceiling(run: Run, spend: budgets.Spend) -> str:
    daily = settings_of(run).budget
    return budgets.reached_ceiling(harness_of(run), spend, daily.daily_usd, daily.daily_tokens)


def allowance(run: Run, spend: budgets.Spend) -> budgets.Allowance:
    daily = settings_of(run).budget
    return budgets.allowance(harness_of(run), spend, daily.daily_usd, daily.daily_tokens)


def _as_reported(attempt: Attempt) -> Usage:
    usage = attempt.usage
    if attempt.cost_report in (CostReport.CUT_OFF, CostReport.UNREPORTED):
        usage = replace(usage, cost_usd=None)
    if attempt.tokens_are_estimate:
        usage = replace(usage, input_tokens=None)
    return usage


def _seconds_at_gates(run: Run) -> float:
    return sum(GateResult.objects.filter(attempt__run=run).values_list("seconds", flat=True))
