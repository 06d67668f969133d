"""Whether a waiting attempt may start now: the ceilings, and its agent's health and limit."""

from dataclasses import replace
from datetime import timedelta

from django.utils import timezone

from supervision.engine.budgets import Allowance, Spend
from supervision.engine.decision import Failure, Outage
from supervision.engine.harness import Mode
from supervision.engine.reservations import Ledger, Reservation, has_ceiling
from supervision.engine.stages import StageName
from supervision.engine.text import counted
from supervision.models import AgentHealth, Attempt, Event, Run, Stage
from supervision.runs import (
    charges,
    decisions,
    health,
    reconfiguration,
    reservations,
    spending,
    stages,
    states,
)
from supervision.runs.audit import lock_audit_head
from supervision.runs.events import add_event
from supervision.runs.execution.context import RunContext

_ASK_AGAIN = timedelta(seconds=2)
_ASK_AGAIN_FOR_BUDGET = timedelta(seconds=0.5)  # Dispatch offers the run again only once its turn has come.


def take_saved_configuration(context: RunContext) -> None:
    """A run that has not begun takes the gates, agents and ceilings that the checkout has now."""
    if context.run.order or reconfiguration.has_begun(context.run):
        return
    saved = reconfiguration.saved_configuration(context.run)
    if reconfiguration.differs(context.run, saved):
        with context.fenced() as run:
            reconfiguration.take_configuration(run, saved)
        context.harness, context.settings = saved


def admit(context: RunContext, attempt: Attempt) -> Allowance | None:
    """Starts the attempt, and returns what it may use.

    None means that it has ended the run, made it wait, or given the attempt to another agent.
    """
    if not attempt.uses_agent:
        with context.fenced() as run:
            _start(run, attempt)
        return spending.allowance(run, Spend())

    context.harness, context.settings = reconfiguration.saved_ceilings(context.run)
    agent = context.registry[attempt.agent]
    on_subscription = reservations.is_on_subscription(agent, context.environment(), context.harness.autonomy)
    with context.fenced() as run:
        reconfiguration.take_ceilings(run, (context.harness, context.settings))
        if has_ceiling(context.settings.budget):
            lock_audit_head()  # Workers reserve in turn.
        ledger = spending.daily_ledger(run)
        spend = spending.spend_of(run, attempt.stage, ledger)
        wanted = reservations.reservation_for(run, attempt, agent.profile, spend)
        if _is_held_back(context, run, attempt, spend) or _waits_for_budget(run, attempt, ledger, wanted):
            return None
        charges.reserve(attempt, wanted, on_subscription=on_subscription)
        _start(run, attempt)
    # Its share is what is left, less what other attempts have reserved.
    return spending.allowance(run, replace(spend, today=ledger.committed))


def _is_held_back(context: RunContext, run: Run, attempt: Attempt, spend: Spend) -> bool:
    agent = context.registry[attempt.agent]
    limit = agent.max_concurrent
    outage = None
    if context.harness.policy.mode is Mode.ACT:
        outage = health.outages(run.project).get(attempt.agent)
    stopped = f"Stopped before {attempt.stage.name}"
    if ceiling := spending.reached_ceiling(run, spend):
        states.fail(run, f"{stopped}: {ceiling}. Raise it, then retry.", at_ceiling=True)
    elif outage:
        _skip_agent(context, run, attempt, outage)
    elif unmetered := reservations.unmetered_agent(run, attempt, agent.profile):
        states.fail(run, f"{stopped}: {unmetered}, then retry.", at_ceiling=True)
    elif limit and _count_running(attempt.agent) >= limit:
        reason = f"Waiting for {attempt.agent}, which works on {counted(limit, 'run')} at a time."
        states.wait(run, reason, until=timezone.now() + _ASK_AGAIN)
    else:
        return False
    return True


def _waits_for_budget(run: Run, attempt: Attempt, ledger: Ledger, wanted: Reservation) -> bool:
    reason = reservations.why_wait(run, attempt, ledger, wanted)
    attempt.waits_for_budget = bool(reason)
    if reason:
        attempt.save(update_fields=["waits_for_budget"])
        states.wait(run, reason, until=timezone.now() + _ASK_AGAIN_FOR_BUDGET)
    return attempt.waits_for_budget


def _skip_agent(context: RunContext, run: Run, attempt: Attempt, outage: Outage) -> None:
    stage = attempt.stage
    failure = Failure(
        StageName(stage.name), attempt.agent, outage.cause, resets_at=outage.back_at, skipping=True
    )
    known = AgentHealth.objects.get(agent=attempt.agent)
    # These two are for the decision, and are not saved.
    attempt.evidence = known.evidence
    attempt.fix = known.fix
    ruling, decision = decisions.make_decision(
        run, stage, failure, attempt, context.registry.profiles, context.missing_agents()
    )
    waiting = Attempt.objects.filter(pk=attempt.pk)
    if ruling.agent:
        waiting.update(reason=decision.reason)
    if ruling.agent not in (None, attempt.agent):
        waiting.update(agent=ruling.agent, options={}, resume_session="")
        stages.note_move(stage, attempt, decision.to_agent)
    decisions.apply_ruling(run, ruling, decision)


def _count_running(agent: str) -> int:
    AgentHealth.objects.select_for_update().get_or_create(agent=agent)  # Workers count in turn.
    return Attempt.count_running(agent)


def _start(run: Run, attempt: Attempt) -> None:
    stage = attempt.stage
    now = timezone.now()
    attempt.outcome = Attempt.Outcome.RUNNING
    attempt.started_at = now
    attempt.tree_before = run.tree
    attempt.save()
    Stage.objects.filter(pk=stage.pk).update(state=Stage.State.RUNNING, started_at=stage.started_at or now)
    run.stage = stage.name
    run.agent = attempt.agent
    run.attempt_number = attempt.number
    data: dict[str, object] = {"stage": stage.name, "agentId": attempt.agent}
    if attempt.number > 1:
        data |= {"attempt": attempt.number, "previousAttemptReason": attempt.reason}
    who = f"on {attempt.agent}" if attempt.uses_agent else "with no agent"
    add_event(
        run,
        Event.Kind.STAGE_STARTED,
        f"{stage.name}: attempt {attempt.number} {who}.",
        attempt=attempt,
        data=data,
    )
