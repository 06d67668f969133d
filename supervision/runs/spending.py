"""What runs have used, and the ceilings on it."""

from collections.abc import Iterable

from django.db.models import Sum
from django.utils import timezone

from supervision.engine import budgets
from supervision.engine.transcript import Usage
from supervision.models import Attempt, GateResult, Project, Run, Stage
from supervision.runs.config import harness_of, settings_of

_USAGE_FIELDS = ("input_tokens", "output_tokens", "cost_usd", "other_costs")


def usage_fields(usage: Usage) -> dict[str, object]:
    return {name: getattr(usage, name) for name in _USAGE_FIELDS}


def spent_today(project: Project) -> Usage:
    midnight = timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)
    attempts = Attempt.objects.filter(run__project=project, started_at__gte=midnight)
    analyses = project.analysis_usage.filter(at__gte=midnight)
    sums = {name: Sum(name) for name in _USAGE_FIELDS[:3]}
    return Usage(**attempts.aggregate(**sums)) + Usage(**analyses.aggregate(**sums))


def spend_of(run: Run, stage: Stage) -> budgets.Spend:
    """As far as a ceiling needs it. With none set, a hand-over doesn't wait for the sums."""
    daily = settings_of(run).budget
    has_daily = daily.daily_usd or daily.daily_tokens
    if not (has_daily or run.harness.get("budget") or run.harness.get("timeout")):
        return budgets.Spend()
    of_change = Attempt.objects.filter(run__change_id=run.change_id)
    attempts = list(of_change.only("run_id", "stage_id", "active_seconds", *_USAGE_FIELDS))
    agents_seconds = sum(attempt.active_seconds for attempt in attempts if attempt.run_id == run.pk)
    return budgets.Spend(
        stage=_total(attempt for attempt in attempts if attempt.stage_id == stage.pk),
        change=_total(attempts),
        today=spent_today(run.project) if has_daily else Usage(),
        run_seconds=agents_seconds + _seconds_at_gates(run),
    )


def of_session(attempt: Attempt) -> Usage:
    """What the conversation that it resumes has used already: some agents report a running total."""
    if not attempt.resume_session:
        return Usage()
    earlier = attempt.stage.attempts.filter(session_id=attempt.resume_session)
    return _total(earlier.only("stage_id", *_USAGE_FIELDS))


def reached_ceiling(run: Run, spend: budgets.Spend) -> str:
    daily = settings_of(run).budget
    return budgets.reached_ceiling(harness_of(run), spend, daily.daily_usd, daily.daily_tokens)


def allowance(run: Run, spend: budgets.Spend) -> budgets.Allowance:
    daily = settings_of(run).budget
    return budgets.allowance(harness_of(run), spend, daily.daily_usd, daily.daily_tokens)


def record_usage(run: Run, attempt: Attempt, usage: Usage) -> None:
    """Sets the attempt's total so far, and the run's with it. The caller holds the run."""
    fields = usage_fields(usage)
    vars(attempt).update(fields)
    Attempt.objects.filter(pk=attempt.pk).update(**fields)
    total = _total(run.attempts.only("run_id", *_USAGE_FIELDS))
    run.cost_usd, run.tokens = total.cost_usd, total.tokens


def _seconds_at_gates(run: Run) -> float:
    return sum(GateResult.objects.filter(attempt__run=run).values_list("seconds", flat=True))


def _total(attempts: Iterable[Attempt]) -> Usage:
    return sum((attempt.usage for attempt in attempts), Usage())
