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
from supervision.runs.execution.job import Job

_ASK_AGAIN = timedelta(seconds=2)


def admit(job: Job, attempt: Attempt, spend: Spend) -> bool:
    """Starts it. Otherwise the run has been ended or put off, or the attempt given to another agent."""
    with job.fenced() as run:
        if attempt.prompt and _is_held_back(job, run, attempt, spend):
            return False
        _begin(run, attempt)
    return True


def _is_held_back(job: Job, run: Run, attempt: Attempt, spend: Spend) -> bool:
    limit = job.registry[attempt.agent].max_concurrent
    outage = health.outages(run.project).get(attempt.agent) if job.harness.policy.mode is Mode.ACT else None
    if ceiling := spending.reached_ceiling(run, spend):
        states.fail(
            run, f"Stopped before {attempt.stage.name}: {ceiling}. Raise it, then retry.", at_ceiling=True
        )
    elif outage:
        _skip(job, run, attempt, outage)
    elif limit and _at_work(attempt.agent) >= limit:
        reason = f"Waiting for {attempt.agent}, which works on {counted(limit, 'run')} at a time."
        states.wait(run, reason, until=timezone.now() + _ASK_AGAIN)
    else:
        return False
    return True


def _skip(job: Job, run: Run, attempt: Attempt, outage: Outage) -> None:
    stage = attempt.stage
    failure = Failure(
        StageName(stage.name), attempt.agent, outage.cause, resets_at=outage.back_at, skipping=True
    )
    known = AgentHealth.objects.get(agent=attempt.agent)
    attempt.evidence, attempt.fix = known.evidence, known.fix  # for the decision; they are not saved
    answer, decision = decisions.make_decision(run, stage, failure, job.registry.profiles, attempt)
    waiting = Attempt.objects.filter(pk=attempt.pk)
    if answer.agent:
        waiting.update(reason=decision.reason)
    if answer.agent not in (None, attempt.agent):
        waiting.update(agent=answer.agent, options={}, resume_session="")
        stages.note_move(stage, attempt, decision.to_agent)
    decisions.carry_out(run, answer, decision)


def _at_work(agent: str) -> int:
    AgentHealth.objects.select_for_update().get_or_create(agent=agent)  # workers count in turn
    return Attempt.at_work(agent)


def _begin(run: Run, attempt: Attempt) -> None:
    stage, now = attempt.stage, timezone.now()
    attempt.outcome, attempt.started_at, attempt.tree_before = Attempt.Outcome.RUNNING, now, run.tree
    attempt.save()
    Stage.objects.filter(pk=stage.pk).update(state=Stage.State.RUNNING, started_at=stage.started_at or now)
    run.stage, run.agent, run.attempt_number = stage.name, attempt.agent, attempt.number
    data: dict[str, object] = {"stage": stage.name, "agentId": attempt.agent}
    if attempt.number > 1:
        data |= {"attempt": attempt.number, "previousAttemptReason": attempt.reason}
    who = f"on {attempt.agent}" if attempt.prompt else "with no agent"
    add_event(
        run,
        Event.Kind.STAGE_STARTED,
        f"{stage.name}: attempt {attempt.number} {who}.",
        attempt=attempt,
        data=data,
    )
