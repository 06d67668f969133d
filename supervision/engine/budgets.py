"""Ceilings on money, tokens and time."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum

from supervision.engine.durations import format_duration
from supervision.engine.harness import Harness, Mode
from supervision.engine.profiles import Profiles
from supervision.engine.stages import AGENT_STAGES, StageName
from supervision.engine.transcript import Usage

DEFAULT_ATTEMPT_SECONDS = 4 * 3600
CANNOT_RETRY = "This run can't retry unattended"  # This warning no longer matters once a run has completed.
DAILY_SETTING = "the daily ceiling in zqk.toml"

_PRICE_IT = "Give its entry in agents.toml a `usd_per_attempt`"
_LONGEST_ATTEMPT_SECONDS = 365 * 86_400  # a harness may say 1e300, which timers can't hold


class _Unit(Enum):
    """Not text, so that no unit in budget.maxCost can be taken for one of these."""

    DOLLARS = "usd"
    TOKENS = "tokens"
    SECONDS = "seconds"


@dataclass(frozen=True)
class Spend:
    """What has been used. Unreported usage adds nothing."""

    stage: Usage = field(default_factory=Usage)  # this stage's attempts in this run
    change: Usage = field(default_factory=Usage)  # all the change's runs
    today: Usage = field(default_factory=Usage)  # all the project's runs
    run_seconds: float = 0  # active time: not waiting for a person or a reset


@dataclass(frozen=True)
class Allowance:
    """What the next attempt may use. None is no limit."""

    seconds: float
    time_setting: str  # which limit `seconds` comes from, for the message when it cuts an attempt
    cost_usd: float | None
    tokens: int | None


@dataclass(frozen=True)
class _Ceiling:
    setting: str
    limit: float
    spent: float
    unit: _Unit | str
    spender: str

    @property
    def left(self) -> float:
        # Sums of cents are inexact: 0.7 + 0.1 must reach a ceiling of 0.8.
        return round(self.limit - self.spent, 9)

    def __str__(self) -> str:
        limit, spent = _amount(self.limit, self.unit), _amount(self.spent, self.unit)
        return f"{self.setting} is {limit}, and {self.spender} has spent {spent}"


def reached_ceiling(
    harness: Harness, spend: Spend, daily_cost_usd: float | None = None, daily_tokens: int | None = None
) -> str:
    """The ceiling that forbids another attempt, in words; empty where there is none."""
    ceilings = _ceilings(harness, spend, daily_cost_usd, daily_tokens)
    return next((str(ceiling) for ceiling in ceilings if ceiling.left <= 0), "")


def exceeded_stage_ceiling(harness: Harness, stage_usage: Usage) -> str:
    """The same for a stage that has ended: going over its own budget fails the run, even after a pass."""
    return next((str(ceiling) for ceiling in _stage_ceilings(harness, stage_usage) if ceiling.left < 0), "")


def allowance(
    harness: Harness, spend: Spend, daily_cost_usd: float | None = None, daily_tokens: int | None = None
) -> Allowance:
    ceilings = _ceilings(harness, spend, daily_cost_usd, daily_tokens)

    def least(unit: _Unit | str) -> float | None:
        return min((max(ceiling.left, 0) for ceiling in ceilings if ceiling.unit == unit), default=None)

    limits = {
        "timeout.maxStageSeconds": harness.timeouts.max_stage_seconds,
        "timeout.maxRunSeconds": least(_Unit.SECONDS),
    }
    times = {setting: seconds for setting, seconds in limits.items() if seconds is not None}
    if harness.timeouts.max_stage_seconds is None:
        times["the default ceiling on an attempt"] = DEFAULT_ATTEMPT_SECONDS
    setting = min(times, key=times.__getitem__)
    tokens = least(_Unit.TOKENS)
    return Allowance(
        seconds=min(times[setting], _LONGEST_ATTEMPT_SECONDS),
        time_setting=setting,
        cost_usd=least(_Unit.DOLLARS),
        tokens=None if tokens is None else int(tokens),
    )


def start_warnings(
    harness: Harness,
    profiles: Profiles,
    stages: Sequence[StageName] = AGENT_STAGES,
    daily_cost_usd: float | None = None,
) -> list[str]:
    """What a person should know before leaving a run of these stages alone."""
    agent_stages = [stage for stage in stages if stage in harness.agents]
    settings = dollar_ceilings(harness, daily_cost_usd)
    blind = _paid_agents_that_report_no_cost(harness, profiles, agent_stages) if settings else []
    warnings = [
        f"{agent} reports no cost that ZQK knows of, so {' and '.join(settings)} can't be enforced, and the "
        f"run stops after a turn with no cost. {_PRICE_IT}."
        for agent in blind
    ]
    return warnings + list(_unattended_warnings(harness)) if agent_stages else warnings


def dollar_ceilings(harness: Harness, daily_cost_usd: float | None) -> list[str]:
    """Names the settings that limit dollars."""
    ceilings = _ceilings(harness, Spend(), daily_cost_usd, None)
    return [ceiling.setting for ceiling in ceilings if ceiling.unit == _Unit.DOLLARS]


def unmetered_reason(agent: str, settings: Sequence[str]) -> str:
    return (
        f"{agent} finished a turn and reported no cost, so ZQK can't enforce {' and '.join(settings)}. "
        f"{_PRICE_IT}"
    )


def format_dollars(dollars: float) -> str:
    return _amount(dollars, _Unit.DOLLARS)


def _paid_agents_that_report_no_cost(
    harness: Harness, profiles: Profiles, stages: Sequence[StageName]
) -> list[str]:
    agents = [harness.agents[stage].agent for stage in stages]
    agents += [entry.agent for entry in harness.task_agents.values()]
    if harness.policy.mode is Mode.ACT and harness.policy.allow_cost_increase:
        agents += [agent for stage in stages for agent in harness.policy.fallbacks[stage]]
    known = [profiles[agent] for agent in dict.fromkeys(agents) if agent in profiles]
    metered = [
        each for each in known if each.reports_cost or each.is_priced or each.usd_per_attempt is not None
    ]
    return [profile.id for profile in known if not profile.is_free and profile not in metered]


def _unattended_warnings(harness: Harness) -> Iterator[str]:
    if harness.max_attempts == 1:
        yield f"{CANNOT_RETRY}: maxStageAttempts is 1, so its first failure ends it. Raise it in the harness."
    elif harness.policy.mode is not Mode.ACT:
        yield (
            f"{CANNOT_RETRY} if an agent's program fails, as on a rate limit: "
            f'supervisor.mode is "{harness.policy.mode}", not "act".'
        )


def _ceilings(
    harness: Harness, spend: Spend, daily_cost_usd: float | None, daily_tokens: int | None
) -> list[_Ceiling]:
    budget, change = harness.budget, spend.change
    return _stage_ceilings(harness, spend.stage) + _that_are_set(
        ("budget.maxCostUsd", budget.max_cost_usd, change.cost_usd, _Unit.DOLLARS, "the change"),
        ("budget.maxTokens", budget.max_tokens, change.tokens, _Unit.TOKENS, "the change"),
        *(
            (f"budget.maxCost.{unit}", limit, *_spent_in(unit, change), "the change")
            for unit, limit in budget.max_cost.items()
        ),
        (DAILY_SETTING, daily_cost_usd, spend.today.cost_usd, _Unit.DOLLARS, "today the project"),
        (DAILY_SETTING, daily_tokens, spend.today.tokens, _Unit.TOKENS, "today the project"),
        (
            "timeout.maxRunSeconds",
            harness.timeouts.max_run_seconds,
            spend.run_seconds,
            _Unit.SECONDS,
            "the run",
        ),
    )


def _spent_in(unit: str, usage: Usage) -> tuple[float, _Unit | str]:
    name = unit.strip().lower()
    spent = sum(amount for other, amount in usage.other_costs.items() if other.strip().lower() == name)
    return (spent + (usage.cost_usd or 0), _Unit.DOLLARS) if name == _Unit.DOLLARS.value else (spent, unit)


def _stage_ceilings(harness: Harness, usage: Usage) -> list[_Ceiling]:
    return _that_are_set(
        (
            "budget.maxStageCostUsd",
            harness.budget.max_stage_cost_usd,
            usage.cost_usd,
            _Unit.DOLLARS,
            "the stage",
        ),
        ("budget.maxStageTokens", harness.budget.max_stage_tokens, usage.tokens, _Unit.TOKENS, "the stage"),
    )


def _that_are_set(*rows: tuple[str, float | None, float | None, _Unit | str, str]) -> list[_Ceiling]:
    return [
        _Ceiling(setting, limit, spent or 0, unit, spender)
        for setting, limit, spent, unit, spender in rows
        if limit is not None
    ]


def _amount(number: float, unit: _Unit | str) -> str:
    if unit == _Unit.SECONDS:
        return format_duration(number)
    digits = f"{number:,.4f}"
    if unit == _Unit.DOLLARS:
        return f"${digits[:-2]}{digits[-2:].rstrip('0')}"
    return f"{digits.rstrip('0').rstrip('.')} {unit.value if isinstance(unit, _Unit) else unit}"
