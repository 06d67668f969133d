"""A run's result, as `zqk run --json` prints it."""

from typing import Any

from supervision.models import Attempt, Run
from supervision.runs import proofs
from supervision.runs.merge_queue import entries


def report(run: Run) -> dict[str, Any]:
    started = run.attempts.exclude(outcome=Attempt.Outcome.PENDING)
    attempts = started.select_related("stage").defer("prompt", "diff")
    return {
        "outcome": "waiting" if run.is_live else run.state,
        "run": run.pk,
        "change": run.change.name,
        "branch": run.branch,
        "issue": run.issue_url or None,
        "pull_request": run.pull_request or None,
        "reason": run.reason,
        "need": run.need or None,
        "question": run.open_question,
        "assumptions": run.assumptions,
        "verified": run.verified,
        "merge": entries.report(run),
        "proof": proofs.report(run),
        "review": run.current_review,
        "review_findings": run.current_findings,
        "warnings": run.warnings,
        "cost_usd": run.cost_usd,
        "cost_is_estimate": run.cost_is_estimate,
        "notional_usd": run.notional_usd,
        "has_unknown_cost": run.has_unknown_cost,
        "tokens": run.tokens,
        "tokens_are_estimate": run.tokens_are_estimate,
        "decisions": [decision.explanation for decision in run.decisions.all()],
        "attempts": [_attempt(attempt) for attempt in attempts],
    }


def _attempt(attempt: Attempt) -> dict[str, Any]:
    return {
        "stage": attempt.stage.name,
        "number": attempt.number,
        "agent": attempt.agent,
        "outcome": attempt.outcome,
        "cause": attempt.cause or None,
        "evidence": attempt.evidence or None,
        "sandbox": attempt.sandbox,
        "refused_hosts": attempt.refused_hosts,
        "cost_usd": attempt.cost_usd,
        "cost_is_estimate": attempt.cost_is_estimate,
        "notional_usd": attempt.usage.notional_usd,
        "reserved_usd": attempt.held_usd,
        "tokens": attempt.usage.tokens,
        "tokens_are_estimate": attempt.tokens_are_estimate,
    }
