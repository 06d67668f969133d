"""These rules say which of a stage's fallbacks may take it over."""

from collections.abc import Sequence

from supervision.engine.decision.inputs import Failure, Situation
from supervision.engine.decision.ruling import Candidate, FallbackRule
from supervision.engine.decision.waits import seconds_until
from supervision.engine.durations import format_duration


def evaluate_fallbacks(failure: Failure, situation: Situation) -> tuple[Candidate, ...]:
    listed = situation.harness.policy.fallbacks.get(failure.stage, ())
    return tuple(Candidate(agent, *_rule_against(agent, failure, situation)) for agent in listed)


def _rule_against(agent: str, failure: Failure, situation: Situation) -> tuple[FallbackRule | None, str]:
    policy = situation.harness.policy
    if agent == failure.agent or agent in situation.history.tried:
        return FallbackRule.ALREADY_TRIED, "it was already tried at this stage"
    profile = situation.profiles.get(agent)
    if profile is None:
        return FallbackRule.UNREGISTERED, "it is no longer in agents.toml"
    failed = situation.profiles.get(failure.agent)
    if not policy.allow_provider_change and (failed is None or failed.provider != profile.provider):
        return (
            FallbackRule.PROVIDER,
            f"it uses another provider, {profile.provider}, and allowProviderChange is false",
        )
    if not policy.allow_cost_increase and not profile.is_free:
        return FallbackRule.COST, "it may cost money, and allowCostIncrease is false"
    if agent in situation.missing:
        return FallbackRule.NOT_INSTALLED, "it is not installed, or not set up, on this machine"
    outage = situation.down.get(agent)
    if outage and outage.back_at is None:
        return FallbackRule.DOWN, f"it {outage.cause.phrase}"
    if outage and outage.back_at and (seconds := seconds_until(outage.back_at, situation.now)):
        return FallbackRule.DOWN, f"it {outage.cause.phrase}, and is back in {format_duration(seconds)}"
    return None, "it is allowed"


def seconds_until_back(candidates: Sequence[Candidate], situation: Situation) -> dict[str, float]:
    """Gives the wait for each fallback that is allowed but down, where it is known."""
    return {
        each.agent: seconds_until(back_at, situation.now)
        for each in candidates
        if each.rule is FallbackRule.DOWN and (back_at := situation.down[each.agent].back_at)
    }


def setting_to_allow(candidates: Sequence[Candidate], situation: Situation) -> str:
    """Names what would allow the first fallback that was stopped by provider, cost or its absence."""
    for each in candidates:
        if each.rule is FallbackRule.NOT_INSTALLED:
            return f"Install {each.agent} to allow it. `zqk doctor` says how."
        if each.rule in (FallbackRule.PROVIDER, FallbackRule.COST):
            needs = ["supervisor.allowProviderChange"] if each.rule is FallbackRule.PROVIDER else []
            if (
                not situation.profiles[each.agent].is_free
                and not situation.harness.policy.allow_cost_increase
            ):
                needs.append("supervisor.allowCostIncrease")
            install = " It must be installed too." if each.agent in situation.missing else ""
            return f"Set {' and '.join(needs)} to true to allow {each.agent}.{install}"
    return ""
