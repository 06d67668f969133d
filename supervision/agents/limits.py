"""The ceilings that cut an attempt short."""

from dataclasses import dataclass

from supervision.agents.contract import AgentRequest, Ending
from supervision.agents.metering import Metering
from supervision.engine.diagnosis import Diagnosis
from supervision.engine.durations import format_duration


@dataclass(frozen=True)
class Cut:
    """Why ZQK ended a running agent."""

    ending: Ending
    detail: str
    diagnosis: Diagnosis | None = None


def passed_limit(request: AgentRequest, metering: Metering, active_seconds: float) -> Cut | None:
    usage = metering.usage
    if request.timeout_seconds is not None and active_seconds >= request.timeout_seconds:
        limit = format_duration(request.timeout_seconds)
        return Cut(Ending.TIMED_OUT, f"It was still running at its time limit of {limit}.")
    if _is_over(usage.cost_usd, request.max_cost_usd):
        return _over_budget(request, metering)
    if _is_over(usage.tokens, request.max_tokens):
        used = f"It had used {usage.tokens:,} tokens, and {request.max_tokens:,} were left of the budget."
        return Cut(Ending.OVER_BUDGET, used)
    if request.overdraft and (overdraft := request.overdraft()):
        return Cut(Ending.OVER_BUDGET, overdraft)
    share = metering.context_share if request.max_context_share else None
    if _is_over(share, request.max_context_share):
        full = f"Its context window was {share:.0%} full; the limit is {request.max_context_share:.0%}."
        return Cut(Ending.CONTEXT_SHARE, full)
    return None


def stopped_itself(request: AgentRequest, metering: Metering) -> Cut | None:
    """A program that stops at the cap that ZQK gave it has reached the budget, and has not failed."""
    if metering.turn.reached_own_budget and request.capped_entry != request.entry:
        return _over_budget(request, metering)
    return None


def _over_budget(request: AgentRequest, metering: Metering) -> Cut:
    usage = metering.usage
    spent = f"{'about ' if usage.is_estimate else ''}${usage.cost_usd or 0:.2f}"
    detail = f"It had spent {spent}, and ${request.max_cost_usd:.2f} was left of the budget."
    return Cut(Ending.OVER_BUDGET, detail)


def _is_over(used: float | None, limit: float | None) -> bool:
    return used is not None and limit is not None and used > limit
