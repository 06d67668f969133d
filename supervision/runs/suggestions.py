"""What the supervisor has to point out about a run."""

from django.utils import timezone

from supervision.engine.causes import Cause
from supervision.engine.suggestions import FailedRun, LiveRun, Suggestion, suggest
from supervision.models import Decision, Run
from supervision.runs.config import harness_of


def suggestion_for(run: Run, last_decision: Decision | None) -> Suggestion | None:
    """Makes no query, given a run with its change. Pass the decision only for a change's latest run."""
    facts = _live(run) if run.is_live else _failed(run, last_decision)
    return suggest(facts, harness_of(run).policy) if facts else None


def _live(run: Run) -> LiveRun:
    now = timezone.now()
    is_working = run.state == Run.State.RUNNING and not run.need and not run.waits_for_gates
    return LiveRun(
        change=run.change.name,
        waiting_seconds=(now - run.state_since).total_seconds() if run.need else None,
        waiting_for=run.reason,
        quiet_seconds=(now - run.last_event_at).total_seconds() if is_working else None,
        last_words=run.last_line,
    )


def _failed(run: Run, decision: Decision | None) -> FailedRun | None:
    if run.state != Run.State.FAILED or run.disposition or not decision or decision.to_agent:
        return None
    return FailedRun(
        change=run.change.name,
        agent=decision.from_agent,
        cause=Cause(decision.cause),
        evidence=decision.evidence,
        remedy=decision.fix,
        fallback=decision.explanation.get("offer"),
    )
