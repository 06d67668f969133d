"""Whether a waiting attempt may start now: the ceilings, its agent's health, and its agent's limit."""

from datetime import timedelta

from django.utils import timezone

from supervision.engine.budgets import Spend
from supervision.engine.decision import Failure, Outage
from supervision.engine.harness import Mode
from supervision.engine.stages import StageName
from supervision.engine.text import counted
from supervision.models import AgentHealth, Attempt, Event, Run, Stage
from supervision.runs import decisions, health, spending, stages, states
from supervision.runs.events import add_event
from supervision.runs.execution.context import RunContext

_ASK_AGAIN = timedelta(seconds=2)


def admit(context: RunContext, attempt: Attempt, spend: Spend) -> bool:
    """Starts the attempt, or else ends the run, makes it wait, or gives the attempt to another agent."""
    with context.fenced() as run:
        if attempt.uses_agent and _is_held_back(context, run, attempt, spend):
            return False
        _start(run, attempt)
    return True


def _is_held_back(context: RunContext, run: Run, attempt: Attempt, spend: Spend) -> bool:
    limit = context.registry[attempt.agent].max_concurrent
    outage = None
    if context.harness.policy.mode is Mode.ACT:
        outage = health.outages(run.project).get(attempt.agent)
    if ceiling := spending.reached_ceiling(run, spend):
        states.fail(
            run, f"Stopped before {attempt.stage.name}: {ceiling}. Raise it, then retry.", at_ceiling=True
        )
    elif outage:
        _skip_agent(context, run, attempt, outage)
    elif limit and _count_running(attempt.agent) >= limit:
        reason = f"Waiting for {attempt.agent}, which works on {counted(limit, 'run')} at a time."
        states.wait(run, reason, until=timezone.now() + _ASK_AGAIN)
    else:
        return False
    return True


def _skip_agent(context: RunContext, run: Run, attempt: Attempt, outage: Outage) -> None:
    stage = attempt.stage
    failure = Failure(
        StageName(stage.name), attempt.agent, outage.cause, resets_at=outage.back_at, skipping=True
    )
    known = AgentHealth.objects.get(agent=attempt.agent)
    # These two are for the decision, and are not saved.
    attempt.evidence = known.evidence
    attempt.fix = known.fix
    ruling, decision = decisions.make_decision(run, stage, failure, context.registry.profiles, attempt)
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
