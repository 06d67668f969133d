"""The ceilings that cut an attempt short."""

from dataclasses import dataclass, replace

from supervision.agents.contract import AgentRequest, Ending
from supervision.engine.diagnosis import Diagnosis
from supervision.engine.durations import format_duration
from supervision.engine.streams import Turn
from supervision.engine.transcript import Usage


@dataclass(frozen=True)
class Cut:
    """Why ZQK ended a running agent."""

    ending: Ending
    detail: str
    diagnosis: Diagnosis | None = None


def own_usage(request: AgentRequest, turn: Turn) -> Usage:
    """What this attempt has used, where the program counts from the start of a resumed session."""
    if not request.resume_session or turn.session_id != request.resume_session:
        return turn.usage
    own = {}
    for name in request.agent.program.running_totals:
        total, past = getattr(turn.usage, name), getattr(request.session_usage, name)
        if total is not None and past is not None and total >= past:  # else its count began again
            own[name] = round(total - past, 9)
    return replace(turn.usage, **own)


def passed_limit(request: AgentRequest, turn: Turn, active_seconds: float) -> Cut | None:
    usage = own_usage(request, turn)
    if request.timeout_seconds is not None and active_seconds >= request.timeout_seconds:
        limit = format_duration(request.timeout_seconds)
        return Cut(Ending.TIMED_OUT, f"It was still running at its time limit of {limit}.")
    if _is_over(usage.cost_usd, request.max_cost_usd):
        spent = f"It had spent ${usage.cost_usd:.2f}, and ${request.max_cost_usd:.2f} was left of the budget."
        return Cut(Ending.OVER_BUDGET, spent)
    if _is_over(usage.tokens, request.max_tokens):
        used = f"It had used {usage.tokens:,} tokens, and {request.max_tokens:,} were left of the budget."
        return Cut(Ending.OVER_BUDGET, used)
    if _is_over(turn.context_share, request.max_context_share):
        full = f"Its context was {turn.context_share:.0%} full; the limit is {request.max_context_share:.0%}."
        return Cut(Ending.CONTEXT_SHARE, full)
    return None


def _is_over(used: float | None, limit: float | None) -> bool:
    return used is not None and limit is not None and used > limit
