from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from supervision.engine.causes import Cause
from supervision.engine.decision import Failure, History, Outage, Situation, decide, preview_table
from supervision.engine.harness import resolve
from supervision.engine.profiles import BUILT_IN_PROFILES
from supervision.engine.stages import StageName

NOW = datetime(2026, 3, 1, 12, tzinfo=UTC)
OWN, PAID, LOCAL = "gemini-cli", "copilot-cli-acp", "local-llm-acp"


def harness(mode="act", fallback=(PAID, LOCAL), attempts=3, provider=True, cost=False):
    supervisor = {"mode": mode, "allowProviderChange": provider, "allowCostIncrease": cost}
    if fallback:
        supervisor["fallback"] = {"apply": list(fallback)}
    raw = {"autonomyLevel": "autonomous", "maxStageAttempts": attempts, "supervisor": supervisor}
    return resolve({}, raw | {"stepAgents": {"apply": OWN}}, BUILT_IN_PROFILES)


def failed(cause, **details):
    return Failure(StageName.APPLY, OWN, cause, **details)


def under(policy=None, **facts):
    return Situation(policy or harness(), BUILT_IN_PROFILES, NOW, **facts)


def later(**length):
    return NOW + timedelta(**length)


def after(cause, times=1):
    return History(times + 1, earlier=((OWN, cause),) * times)


ALONE = harness(fallback=())
LAST = History(attempts_spent=3)
THRASHING = failed(Cause.GATE_FAILED, thrashing="the same failures three times running")
TABLE = {  # name: (failure, situation, action, agent, wait)
    "a stated wait is kept": (failed(Cause.RATE_LIMITED, retry_after_seconds=20), under(), "repeat", OWN, 20),
    "no stated wait backs off": (failed(Cause.SERVER_ERROR), under(), "repeat", OWN, 2),
    "backoff doubles": (
        failed(Cause.SERVER_ERROR),
        under(history=after(Cause.SERVER_ERROR)),
        "repeat",
        OWN,
        4,
    ),
    "a wait of days moves": (failed(Cause.RATE_LIMITED, retry_after_seconds=3e5), under(), "move", LOCAL, 0),
    "quota moves": (failed(Cause.QUOTA, resets_at=later(hours=1)), under(), "move", LOCAL, 0),
    "quota alone waits": (failed(Cause.QUOTA, resets_at=later(hours=1)), under(ALONE), "repeat", OWN, 3600),
    "a past reset backs off": (
        failed(Cause.QUOTA, resets_at=later(hours=-1)),
        under(ALONE),
        "repeat",
        OWN,
        2,
    ),
    "a far reset stops": (failed(Cause.QUOTA, resets_at=later(days=3)), under(ALONE), "none", None, 0),
    "an unknown reset stops": (failed(Cause.QUOTA), under(ALONE), "none", None, 0),
    "overflow repeats once": (failed(Cause.CONTEXT_OVERFLOW), under(), "repeat", OWN, 0),
    "a second stall moves": (failed(Cause.STALLED), under(history=after(Cause.STALLED)), "move", LOCAL, 0),
    "failed work goes back": (failed(Cause.GATE_FAILED), under(harness("off")), "repeat", OWN, 0),
    "thrashing moves": (THRASHING, under(), "move", LOCAL, 0),
    "only act moves thrashing": (THRASHING, under(harness("advise")), "none", None, 0),
    "unknown is left alone": (failed(Cause.UNKNOWN), under(), "none", None, 0),
    "the last attempt stops": (failed(Cause.RATE_LIMITED), under(history=LAST), "none", None, 0),
    "a granted attempt goes on": (
        failed(Cause.BLOCKED),
        under(history=replace(LAST, extra_attempts=1)),
        "move",
        LOCAL,
        0,
    ),
    "a ceiling stops": (failed(Cause.GATE_FAILED), under(spent_ceiling="$5 is spent"), "none", None, 0),
    "an interruption is free": (
        failed(Cause.INTERRUPTED),
        under(harness("off"), history=LAST),
        "repeat",
        OWN,
        0,
    ),
    "a fourth one stops": (
        failed(Cause.INTERRUPTED),
        under(history=History(interruptions=3)),
        "none",
        None,
        0,
    ),
    "the network is awaited": (failed(Cause.NETWORK), under(ALONE, wait_for_network=60), "repeat", OWN, 2),
    "a move beats that wait": (failed(Cause.NETWORK), under(wait_for_network=60), "move", LOCAL, 0),
    "that wait runs out": (
        failed(Cause.NETWORK),
        under(ALONE, wait_for_network=60, history=History(network_failing_seconds=60)),
        "none",
        None,
        0,
    ),
    "a down fallback is skipped": (
        failed(Cause.BLOCKED),
        under(harness(cost=True), down={PAID: Outage(Cause.QUOTA)}),
        "move",
        LOCAL,
        0,
    ),
    "whoever is back first is awaited": (
        failed(Cause.QUOTA, resets_at=later(hours=2)),
        under(down={LOCAL: Outage(Cause.QUOTA, later(minutes=1))}),
        "move",
        LOCAL,
        60,
    ),
}


@pytest.mark.parametrize("name", TABLE)
def test_the_decision_table(name):
    failure, situation, *expected = TABLE[name]
    decision = decide(failure, situation)
    assert [decision.action, decision.agent, decision.wait_seconds] == expected


def test_a_move_tells_the_whole_story():
    decision = decide(failed(Cause.NOT_INSTALLED), under())
    assert decision.reason == (
        "apply: gemini-cli is not installed (agent-not-installed). Skipped the fallback copilot-cli-acp: "
        "it may cost money, and allowCostIncrease is false. Switching to local-llm-acp."
    )
    assert decision.setting == "Set supervisor.allowCostIncrease to true to allow copilot-cli-acp."


REASONS = {
    "apply: gemini-cli did not pass the checks (gate-failed). Stopped: all 3 attempts are used up. "
    "Retry with gemini-cli, or raise maxStageAttempts.": (
        failed(Cause.GATE_FAILED),
        under(harness(attempts=3), history=History(attempts_spent=3)),
    ),
    "apply: gemini-cli is not signed in (not-signed-in). Stopped: apply has no fallback agent. "
    "Fix the cause and retry, or add a fallback.": (failed(Cause.NOT_SIGNED_IN), under(ALONE)),
    "apply: gemini-cli was rate-limited. Retrying with gemini-cli in 30s: "
    "its provider asked for that wait.": (
        failed(Cause.RATE_LIMITED, retry_after_seconds=30),
        under(),
    ),
    'apply: gemini-cli was rate-limited. Stopped for you to decide, since supervisor.mode is "advise" '
    'and not "act". You could retry with gemini-cli in 30s: its provider asked for that wait.': (
        failed(Cause.RATE_LIMITED, retry_after_seconds=30),
        under(harness("advise")),
    ),
    "apply: gemini-cli failed for an unknown reason. Stopped: ZQK does not retry an error that it can't "
    "identify. Read the agent's output, then retry.": (failed(Cause.UNKNOWN), under(harness("advise"))),
}


@pytest.mark.parametrize("reason", REASONS)
def test_a_reason_says_what_happened_and_what_follows(reason):
    assert decide(*REASONS[reason]).reason == reason


@pytest.mark.parametrize("name", [name for name, row in TABLE.items() if row[2] == "none"])
def test_every_stop_says_what_to_do(name):
    _, stopped, rest = decide(*TABLE[name][:2]).reason.partition("Stopped")
    assert stopped
    assert any(words in rest.partition(". ")[2].lower() for words in ("retry", "switch to"))


def test_advice_starts_nothing_and_offers_what_act_would_do_even_with_one_attempt():
    decision = decide(failed(Cause.NOT_SIGNED_IN), under(harness("advise", attempts=1)))
    assert (decision.action, decision.passed_over, decision.offer) == ("none", (), LOCAL)
    assert (decision.would.action, decision.would.agent) == ("move", LOCAL)


def test_a_stop_at_a_ceiling_names_it_and_offers_nothing():
    decision = decide(failed(Cause.NOT_INSTALLED), under(spent_ceiling="budget.maxCostUsd is $5.00"))
    assert "budget.maxCostUsd is $5.00" in decision.reason
    assert decision.offer is None


def test_a_repeat_resumes_the_conversation_only_after_a_wait():
    assert decide(failed(Cause.RATE_LIMITED), under()).resume
    assert decide(failed(Cause.RATE_LIMITED, retry_after_seconds=0), under()).resume
    overflow = decide(failed(Cause.CONTEXT_OVERFLOW), under())
    assert (overflow.resume, overflow.fresh_conversation) == (False, True)


def test_backoff_is_capped():
    situation = under(harness(attempts=5000), history=after(Cause.SERVER_ERROR, 2000), jitter=1)
    assert decide(failed(Cause.SERVER_ERROR), situation).wait_seconds == 300


def test_skipping_a_down_agent_spends_no_attempt():
    decision = decide(failed(Cause.QUOTA, skipping=True), under(history=History(attempts_spent=0)))
    assert (decision.action, decision.spends_attempt) == ("move", False)


def test_the_preview_has_every_cause_for_each_stage_that_runs():
    table = preview_table(
        resolve({"skipStages": ["review"]}, harness().raw, BUILT_IN_PROFILES), BUILT_IN_PROFILES
    )
    assert list(table) == list(Cause)
    assert {stage: each.action for stage, each in table[Cause.BLOCKED].items()} == {
        "propose": "none",
        "apply": "move",
        "verify": "none",
    }


def test_a_missing_fallback_is_passed_over_only_where_provider_and_cost_allow_it():
    ruling = decide(failed(Cause.NOT_SIGNED_IN), under(missing={PAID, LOCAL}))
    assert [(each.agent, each.rule) for each in ruling.passed_over] == [
        (PAID, "cost"),
        (LOCAL, "not-installed"),
    ]
    assert (ruling.action, ruling.offer) == ("none", None)
    assert ruling.setting.endswith(f"to allow {PAID}. It must be installed too.")
