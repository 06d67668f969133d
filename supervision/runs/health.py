"""Agents' health, which all runs share."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from supervision.agents.registry import load_registry
from supervision.engine.causes import Cause
from supervision.engine.decision import Outage
from supervision.engine.diagnosis import Diagnosis
from supervision.engine.records import to_plain
from supervision.models import AgentHealth, Attempt, Project
from supervision.runs.audit import lock_audit_head, record
from supervision.runs.audit_kinds import AuditKind
from supervision.runs.config import withhold_forge_tokens

# Only a provider's own word on when it will serve again is worth keeping other runs away for.
_STATES_ITS_RETURN = (Cause.QUOTA, Cause.RATE_LIMITED)


def outages(project: Project) -> dict[str, Outage]:
    """The agents that are known to be down. The demo's stand-ins neither read nor write this."""
    if project.is_demo:
        return {}
    down = AgentHealth.objects.filter(back_at__gt=timezone.now())
    return {health.agent: Outage(Cause(health.cause), health.back_at) for health in down}


def note_failure(project: Project, agent: str, diagnosis: Diagnosis) -> None:
    if project.is_demo:
        return
    now = timezone.now()
    back_at = diagnosis.resets_at
    if back_at is None and diagnosis.retry_after_seconds:
        back_at = now + timedelta(seconds=diagnosis.retry_after_seconds)
    _note(
        agent,
        cause=diagnosis.cause,
        evidence=diagnosis.evidence,
        fix=diagnosis.fix,
        failed_at=now,
        back_at=back_at if diagnosis.cause in _STATES_ITS_RETURN else None,
    )


def note_success(project: Project, attempt: Attempt) -> None:
    """An attempt that began after an outage was noted shows that the agent is back early."""
    if project.is_demo:
        return
    _note(attempt.agent, succeeded_at=timezone.now())
    AgentHealth.objects.filter(agent=attempt.agent, failed_at__lt=attempt.started_at).update(back_at=None)


def clear_outage(agent: str) -> None:
    AgentHealth.objects.filter(agent=agent).update(back_at=None)


def check_agent(agent: str) -> AgentHealth:
    """Looks at its program afresh. It spends nothing, and so can't tell whether a quota is back."""
    withhold_forge_tokens()
    from supervision.agents.probe import probe  # It loads an HTTP client, which a run doesn't need.

    _note(agent, probe=to_plain(probe(load_registry()[agent])), probed_at=timezone.now())
    return AgentHealth.objects.get(agent=agent)


def check_again(*, agent: str, actor: str) -> AgentHealth:
    """A person's "check again": the next run that wants the agent will try it."""
    clear_outage(agent)
    health = check_agent(agent)
    record(actor, AuditKind.AGENT_CHECKED, f"{actor} had {agent} checked again.")
    return health


@transaction.atomic(savepoint=False)
def _note(agent: str, **fields: object) -> None:
    lock_audit_head()  # an audit entry follows, and a person's Retry locks the two in this order
    AgentHealth.objects.bulk_create(
        [AgentHealth(agent=agent, **fields)],
        update_conflicts=True,
        unique_fields=["agent"],
        update_fields=list(fields),
    )
