from dataclasses import replace

import pytest

from supervision.engine.budgets import (
    Spend,
    allowance,
    exceeded_stage_ceiling,
    reached_ceiling,
    start_warnings,
)
from supervision.engine.harness import resolve
from supervision.engine.profiles import BUILT_IN_PROFILES
from supervision.engine.transcript import Usage

ACT = {"autonomyLevel": "autonomous", "maxStageAttempts": 2, "supervisor": {"mode": "act"}}


def harness(**raw):
    return resolve({}, ACT | raw, BUILT_IN_PROFILES)


@pytest.mark.parametrize(
    ("limits", "spend", "words"),
    [
        (
            {"budget": {"maxCostUsd": 0.8}},
            Spend(change=Usage(cost_usd=0.7 + 0.1)),
            "budget.maxCostUsd is $0.80, and the change has spent $0.80",
        ),
        (
            {"budget": {"maxStageTokens": 1000}},
            Spend(stage=Usage(900, 200)),
            "budget.maxStageTokens is 1,000 tokens, and the stage has spent 1,100 tokens",
        ),
        (
            {"budget": {"maxCost": {"Credits": 5}}},
            Spend(change=Usage(other_costs={"credits": 6})),
            "budget.maxCost.Credits is 5 Credits, and the change has spent 6 Credits",
        ),
        (
            {"budget": {"maxCost": {"USD": 5}}},
            Spend(change=Usage(cost_usd=3, other_costs={"usd": 3})),
            "budget.maxCost.USD is $5.00, and the change has spent $6.00",
        ),
        (
            {"timeout": {"maxRunSeconds": 60}},
            Spend(run_seconds=61),
            "timeout.maxRunSeconds is 1m, and the run has spent 1m 1s",
        ),
        ({"budget": {"maxCostUsd": 1}}, Spend(change=Usage(other_costs={"credits": 50})), ""),
        ({"budget": {"maxCostUsd": 1, "maxTokens": 1}}, Spend(), ""),
    ],
)
def test_a_reached_ceiling_is_named_with_what_was_spent(limits, spend, words):
    assert reached_ceiling(harness(**limits), spend) == words


def test_the_daily_ceiling_counts_the_whole_project():
    words = reached_ceiling(harness(), Spend(today=Usage(cost_usd=21)), daily_cost_usd=20)
    assert words == "the daily ceiling in zqk.toml is $20.00, and today the project has spent $21.00"


def test_a_finished_stage_fails_only_above_its_ceiling():
    capped = harness(budget={"maxStageCostUsd": 2})
    assert not exceeded_stage_ceiling(capped, Usage(cost_usd=2))
    assert "$2.01" in exceeded_stage_ceiling(capped, Usage(cost_usd=2.01))


def test_an_attempt_gets_the_least_that_any_ceiling_leaves():
    capped = harness(budget={"maxCostUsd": 10}, timeout={"maxRunSeconds": 100, "maxStageSeconds": 60})
    left = allowance(capped, Spend(change=Usage(cost_usd=4), today=Usage(cost_usd=9), run_seconds=70), 12)
    assert (left.cost_usd, left.seconds, left.time_setting) == (3, 30, "timeout.maxRunSeconds")


def test_an_attempt_has_four_hours_unless_the_harness_says_otherwise():
    assert allowance(harness(), Spend()).seconds == 4 * 3600
    assert allowance(harness(budget={"maxCost": {"seconds": 5}}), Spend()).seconds == 4 * 3600
    assert allowance(harness(timeout={"maxStageSeconds": 20_000}), Spend()).seconds == 20_000


@pytest.mark.parametrize("budget", [{"maxCostUsd": 5}, {"maxCost": {"USD": 5}}])
def test_start_warns_where_a_ceiling_covers_an_agent_that_reports_no_cost(budget):
    agents = {"propose": "codex-cli", "apply": "copilot-cli", "verify": "local-llm"}
    [warning] = start_warnings(harness(budget=budget, stepAgents=agents), BUILT_IN_PROFILES)
    assert warning.startswith("copilot-cli reports no cost")
    assert start_warnings(harness(stepAgents=agents), BUILT_IN_PROFILES) == []


def test_start_does_not_warn_of_an_agent_whose_entry_has_a_price():
    priced = {
        **BUILT_IN_PROFILES,
        "copilot-cli": replace(BUILT_IN_PROFILES["copilot-cli"], usd_per_attempt=0),
    }
    assert (
        start_warnings(harness(budget={"maxCostUsd": 5}, stepAgents={"apply": "copilot-cli"}), priced) == []
    )


@pytest.mark.parametrize("attempts", [1, 3])
def test_start_warns_of_a_run_that_cannot_retry_unattended(attempts):
    [warning] = start_warnings(harness(supervisor={}, maxStageAttempts=attempts), BUILT_IN_PROFILES)
    assert "can't retry unattended" in warning
