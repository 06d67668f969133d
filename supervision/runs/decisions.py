"""Putting a failure to the decision table, and acting on its ruling. The caller holds the run."""

import random
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime, timedelta
from itertools import takewhile

from django.utils import timezone

from supervision.engine.causes import Cause
from supervision.engine.decision import Action, Failure, History, Ruling, Situation, decide
from supervision.engine.errors import Refused
from supervision.engine.profiles import Profiles
from supervision.engine.text import printable
from supervision.models import Attempt, Decision, Event, Run, Stage
from supervision.runs import health, reconfiguration, spending, states
from supervision.runs.audit import SUPERVISOR, record_on_run
from supervision.runs.audit_kinds import AuditKind
from supervision.runs.config import harness_of, settings_of
from supervision.runs.events import add_event


def make_decision(
    run: Run, stage: Stage, failure: Failure, attempt: Attempt, profiles: Profiles, missing: Collection[str]
) -> tuple[Ruling, Decision]:
    """Decides, and records the decision. `attempt` has just failed, or is about to be skipped."""
    now = timezone.now()
    with suppress(Refused):  # The next attempt's admission stops the run, and says what can't be read.
        reconfiguration.take_ceilings(run, reconfiguration.saved_ceilings(run))
    situation = Situation(
        harness=harness_of(run),
        profiles=profiles,
        now=now,
        history=_history(stage, attempt, failure.agent, now),
        down=health.outages(run.project),
        missing=missing,
        wait_for_network=settings_of(run).wait_for_network,
        escalate_after=settings_of(run).escalate_after,
        spent_ceiling=spending.reached_ceiling(run, spending.spend_of(run, stage)),
        jitter=random.random(),
    )
    ruling = decide(failure, situation)
    decision = Decision.objects.create(
        run=run,
        stage=stage,
        attempt=None if failure.skipping else attempt,
        action=ruling.action,
        cause=ruling.cause,
        evidence=attempt.evidence,
        fix=attempt.fix,
        from_agent=ruling.from_agent,
        to_agent=ruling.agent or "",
        reason=printable(ruling.reason),
        explanation=ruling.to_json(),
        due_at=now + timedelta(seconds=ruling.wait_seconds) if ruling.wait_seconds else None,
    )
    _announce(run, decision)
    return ruling, decision


def apply_ruling(run: Run, ruling: Ruling, decision: Decision) -> None:
    """Ends the run or makes it wait. Otherwise its worker goes straight on with the next attempt."""
    if ruling.action is Action.NONE:
        is_quoted = decision.evidence and decision.cause not in (Cause.GATE_FAILED, Cause.STALLED)
        said = f'The evidence: "{decision.evidence}"' if is_quoted else decision.evidence
        reason = " ".join(filter(None, [decision.reason, said, decision.fix]))
        states.fail(run, reason, at_ceiling=ruling.rule == "ceiling")
        return
    run.rescued = True
    if decision.due_at:
        states.wait(run, decision.reason, until=decision.due_at)


def _announce(run: Run, decision: Decision) -> None:
    facts = {"decision": decision.pk, "action": decision.action, "evidence": decision.evidence}
    add_event(run, Event.Kind.PROGRESS, decision.reason, data=facts)
    summary = {
        "action": decision.action,
        "stage": decision.stage.name,
        "from": decision.from_agent,
        **({"to": decision.to_agent} if decision.action == Action.MOVE else {}),
        "because": decision.reason,
    }
    data = {"supervisorDecision": summary, "decision": decision.pk, "cause": decision.cause}
    record_on_run(run, SUPERVISOR, AuditKind.DECISION, decision.reason, stage=decision.stage.name, data=data)


def _history(stage: Stage, current: Attempt, agent: str, now: datetime) -> History:
    started = stage.attempts.exclude(outcome=Attempt.Outcome.PENDING)
    attempts = list(started.only("stage_id", "agent", "cause", "counted", "released", "ended_at"))
    earlier = [attempt for attempt in attempts if attempt.pk != current.pk and attempt.cause]
    offline = list(takewhile(lambda attempt: attempt.cause == Cause.NETWORK, reversed(earlier)))
    # Only crashes count toward the limit on restarts, which is there for a run that kills its worker.
    crashes = sum(attempt.cause == Cause.INTERRUPTED and not attempt.released for attempt in earlier)
    spent = sum(attempt.counted for attempt in attempts)
    # An attempt that has not started needs no new place in the count: it has its own, or is free.
    is_free_and_waiting = current.outcome == Attempt.Outcome.PENDING and not current.counted
    # Decisions are counted, since a failure that verify sends back is no attempt of this stage.
    failed_gates = Decision.objects.filter(stage=stage, from_agent=agent, cause=Cause.GATE_FAILED).count()
    return History(
        failed_gates=failed_gates,
        attempts_spent=spent - is_free_and_waiting,
        tried=tuple(dict.fromkeys(attempt.agent for attempt in attempts)),
        extra_attempts=stage.granted_attempts,
        earlier=tuple((attempt.agent, Cause(attempt.cause)) for attempt in earlier),
        interruptions=0 if current.released else crashes,
        network_failing_seconds=(now - (offline[-1].ended_at or now)).total_seconds() if offline else 0,
    )
