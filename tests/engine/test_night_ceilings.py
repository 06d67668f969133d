import pytest

from supervision.engine.harness import resolve
from supervision.engine.night_ceilings import NO_CEILING, night_ceilings
from supervision.engine.profiles import BUILT_IN_PROFILES
from supervision.engine.settings import Budget
from supervision.engine.transcript import Usage


@pytest.mark.parametrize(
    ("daily", "of_changes", "last"),
    [
        (Budget(), [None], NO_CEILING),
        (Budget(daily_usd=10), [None, 1], "The night may spend $17.00 in all."),
        (Budget(daily_usd=2), [None], "The night may spend $2.00 in all."),
        (Budget(daily_usd=10), [4, 1], "The night may spend $5.00 in all."),
        (Budget(daily_tokens=1000), [None], "The night may spend 1,900 tokens in all."),
        (Budget(), [None, 1], "There is no such ceiling on the night as a whole."),
    ],
)
def test_a_night_gets_the_rest_of_today_and_all_of_tomorrow(daily, of_changes, last):
    raws = [{"budget": {"maxCostUsd": limit}} if limit else {} for limit in of_changes]
    harnesses = [resolve({}, raw, BUILT_IN_PROFILES) for raw in raws]
    assert night_ceilings(harnesses, daily, Usage(60, 40, 3.0))[-1].startswith(last)
