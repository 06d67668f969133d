"""Says what a night's runs may spend in all. A night passes midnight, so it gets two days' allowances."""

from collections.abc import Callable, Sequence

from supervision.engine.budgets import format_dollars
from supervision.engine.harness import Harness
from supervision.engine.settings import Budget
from supervision.engine.text import counted
from supervision.engine.transcript import Usage

NO_CEILING = "There is no ceiling on what these runs may spend. Set daily_usd under [budget] in zqk.toml."


def night_ceilings(harnesses: Sequence[Harness], daily: Budget, spent_today: Usage) -> list[str]:
    """Returns sentences on the ceilings of one run for each harness."""
    budgets = [harness.budget for harness in harnesses]
    dollars = _in_one_unit(
        daily.daily_usd,
        spent_today.cost_usd or 0,
        [each.max_cost_usd for each in budgets],
        [each.max_stage_cost_usd for each in budgets],
        format_dollars,
    )
    tokens = _in_one_unit(
        daily.daily_tokens,
        spent_today.tokens or 0,
        [each.max_tokens for each in budgets],
        [each.max_stage_tokens for each in budgets],
        lambda amount: counted(int(amount), "token"),
    )
    others = dict.fromkeys(f"{limit:g} {unit}" for each in budgets for unit, limit in each.max_cost.items())
    in_other_units = [f"A change's budget.maxCost limits it to {', '.join(others)}."] if others else []
    return [*dollars, *tokens, *in_other_units] or [NO_CEILING]


def _in_one_unit(
    daily: float | None,
    spent: float,
    of_changes: Sequence[float | None],
    of_stages: Sequence[float | None],
    show: Callable[[float], str],
) -> list[str]:
    sentences = []
    totals = []
    if daily is not None:
        left = max(daily - spent, 0)
        totals.append(left + daily)
        sentences.append(
            f"The daily ceiling is {show(daily)}: {show(left)} is left today, and it renews at midnight."
        )
    if limits := [limit for limit in of_changes if limit is not None]:
        sentences.append(
            f"Changes with a ceiling of their own: {len(limits)} of {len(of_changes)}, "
            f"{show(sum(limits))} together."
        )
        if len(limits) == len(of_changes):
            totals.append(sum(limits))
    if limits := [limit for limit in of_stages if limit is not None]:
        sentences.append(
            f"Changes with a ceiling on each stage: {len(limits)} of {len(of_stages)}, "
            f"of {show(max(limits))} at most."
        )
    if totals:
        sentences.append(f"The night may spend {show(min(totals))} in all.")
    elif sentences:
        sentences.append(
            "There is no such ceiling on the night as a whole. Set one under [budget] in zqk.toml."
        )
    return sentences
