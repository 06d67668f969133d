"""A run's cost in words, which the pages and the terminal share."""

from supervision.models import Run

NO_COST = "no cost reported"


def money(dollars: float | None) -> str:
    """An unreported cost is never shown as zero."""
    if dollars is None:
        return "unknown"
    return "<$0.01" if 0 < dollars < 0.005 else f"${dollars:,.2f}"


def cost_in_words(run: Run) -> str:
    if run.cost_usd is None:
        return "cost unknown" if run.has_unknown_cost or run.tokens else NO_COST
    words = money(run.cost_usd)
    if run.has_unknown_cost:
        words = f"at least {words}"
    elif run.cost_is_estimate:
        words = f"about {words}"
    if not run.notional_usd:
        return words
    if run.notional_usd >= run.cost_usd:
        return f"{words} on a subscription"
    return f"{words}, {money(run.notional_usd)} of it on a subscription"
