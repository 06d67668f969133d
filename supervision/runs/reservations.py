"""What an attempt should reserve, and the line of those that wait for a daily ceiling's sake."""

from collections.abc import Iterable, Mapping
from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from supervision.agents.agent import Agent
from supervision.agents.billing import Billing, billing_of
from supervision.agents.contract import CostReport
from supervision.engine import budgets, reservations
from supervision.engine.errors import Refused
from supervision.engine.profiles import AgentProfile
from supervision.engine.reservations import Hold, Ledger, Reservation
from supervision.engine.stages import Autonomy
from supervision.engine.transcript import Usage
from supervision.models import Attempt, Run
from supervision.models.spending import Metered
from supervision.runs.charges import USAGE_FIELDS
from supervision.runs.config import harness_of, registry_for, settings_of
from supervision.runs.ledgers import ledger_of
from supervision.runs.reconfiguration import daily_budgets
from supervision.runs.spending import allowance

RECALLED_TURNS = 5
_RECALLED_FOR = timedelta(days=30)


def reservation_for(run: Run, attempt: Attempt, profile: AgentProfile, spend: budgets.Spend) -> Reservation:
    whole = allowance(run, budgets.Spend())
    return reservations.likely_use(profile, _recent_use(run, attempt), whole, allowance(run, spend))


def reported_use(turns: Iterable[Metered]) -> list[Usage]:
    """A turn that was charged `usd_per_attempt` says nothing of the cost once that setting has changed."""
    used = []
    for turn in turns:
        if turn.cost_report == CostReport.UNREPORTED:
            used.append(Usage(turn.input_tokens, turn.output_tokens))
        else:
            used.append(turn.usage)
    return used


def unmetered_agent(run: Run, attempt: Attempt, profile: AgentProfile) -> str:
    """Says why a dollar ceiling could not hold this attempt's agent. It is empty where it could."""
    settings = budgets.dollar_ceilings(harness_of(run), settings_of(run).budget.daily_usd)
    if not settings or profile.is_free or profile.usd_per_attempt is not None:
        return ""
    turns = _by_same_model(run, attempt).filter(Q(agent_finished=True) | Q(cost_report=CostReport.UNREPORTED))
    if turns.values_list("cost_report", flat=True).first() != CostReport.UNREPORTED:
        return ""
    return budgets.unmetered_reason(profile.id, settings)


def is_on_subscription(agent: Agent, environment: Mapping[str, str], autonomy: Autonomy) -> bool:
    billing, _ = billing_of(agent.program.billing, agent.environment(environment, autonomy))
    return billing is Billing.SUBSCRIPTION


def why_wait(run: Run, attempt: Attempt, ledger: Ledger, wanted: Reservation) -> str:
    """An attempt also stands back for an earlier run's that must go alone, which could otherwise starve."""
    daily = settings_of(run).budget
    if reason := reservations.why_wait(ledger, daily, attempt.agent, wanted):
        return reason
    if not ledger.holds or not reservations.competes(daily, wanted):
        return ""
    is_ahead = Q(run__priority__gt=run.priority) | Q(run__priority=run.priority, run_id__lt=run.pk)
    for other, its_wish in _line(waiting_attempts().filter(is_ahead, run__project=run.project)):
        if reservations.must_go_alone(daily, its_wish):
            return f"Waiting behind run {other.run_id}, which must run alone under the daily ceiling."
    return ""


def waiting_attempts() -> QuerySet[Attempt]:
    waiting = Attempt.objects.filter(
        outcome=Attempt.Outcome.PENDING, waits_for_budget=True, run__state=Run.State.WAITING
    )
    return waiting.order_by("-run__priority", "run_id")


def runs_left_waiting(run_ids: Iterable[int]) -> set[int]:
    """Returns those of the runs that admission would only send back to wait for the daily ceiling.

    The earliest run goes first, so that what is left finishes some runs instead of beginning them all.
    """
    waiting = waiting_attempts().filter(run_id__in=run_ids)
    left_waiting: set[int] = set()
    for project_id in set(waiting.values_list("run__project_id", flat=True)):
        left_waiting |= _left_waiting_in(list(_line(waiting.filter(run__project_id=project_id))))
    return left_waiting


def _left_waiting_in(line: list[tuple[Attempt, Reservation]]) -> set[int]:
    if not line:
        return set()
    project = line[0][0].run.project
    daily = daily_budgets([project])[project.pk]
    ledger = ledger_of(project.pk)
    if reservations.is_used_up(ledger, daily):
        return set()  # Each of them now stops, and says why.
    for place, (attempt, wanted) in enumerate(line):
        if reservations.why_wait(ledger, daily, attempt.agent, wanted):
            return {each.run_id for each, _ in line[place:]}
        ledger = ledger.with_hold(Hold(attempt.holder, wanted))
    return set()


def _line(waiting: QuerySet[Attempt]) -> Iterable[tuple[Attempt, Reservation]]:
    """Yields one project's waiting attempts, each with what it would reserve now."""
    wishes: dict[tuple[str, str, str | None], Reservation] = {}
    for attempt in waiting.select_related("run__project", "stage").defer("prompt", "diff"):
        kind = (attempt.agent, attempt.stage.name, attempt.entry.model)
        if kind not in wishes:
            try:
                profile = registry_for(attempt.run.project)[attempt.agent].profile
            except Refused:
                continue  # Its own turn will say what is wrong with agents.toml.
            wishes[kind] = reservation_for(attempt.run, attempt, profile, budgets.Spend())
        yield attempt, wishes[kind]


def _recent_use(run: Run, attempt: Attempt) -> list[Usage]:
    """Stages differ too much in cost for one to say anything of another."""
    finished = _by_same_model(run, attempt).filter(
        agent_finished=True, stage__name=attempt.stage.name, started_at__gte=timezone.now() - _RECALLED_FOR
    )
    return reported_use(finished.only(*USAGE_FIELDS)[:RECALLED_TURNS])


def _by_same_model(run: Run, attempt: Attempt) -> QuerySet[Attempt]:
    """Returns the project's attempts by this one's agent and model, the latest first."""
    model = attempt.entry.model
    same_model = Q(options__model=model) if model else ~Q(options__has_key="model")
    attempts = Attempt.objects.filter(same_model, agent=attempt.agent, run__project=run.project_id)
    return attempts.filter(uses_agent=True, started_at__isnull=False).order_by("-started_at")
