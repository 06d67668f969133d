"""Sharing a project's daily ceilings among the attempts that run at once.

A change has one attempt at a time, so its own ceilings and its stages' are never shared.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from supervision.engine.budgets import Allowance, format_dollars
from supervision.engine.profiles import AgentProfile
from supervision.engine.settings import Budget
from supervision.engine.transcript import Usage

# A guess is only ever charged to an attempt that was cut off. It is a part of the ceiling, and
# not all that is left, so that one crash doesn't end the day's work.
_GUESSED_PART = 0.25
_LARGEST_GUESS_USD = 2.0
_LARGEST_GUESS_TOKENS = 500_000


@dataclass(frozen=True)
class Reservation:
    """What an attempt is likely to use. None is unknown, with no ceiling to guess from."""

    usd: float | None = None
    tokens: int | None = None
    is_guess: bool = False


@dataclass(frozen=True)
class Hold:
    """The reservation of a running attempt, with what it has used so far."""

    holder: str  # such as "run 7"
    reservation: Reservation
    used: Usage = field(default_factory=Usage)

    @property
    def unspent(self) -> Usage:
        tokens = max((self.reservation.tokens or 0) - (self.used.tokens or 0), 0)
        dollars = max((self.reservation.usd or 0) - (self.used.cost_usd or 0), 0)
        return Usage(input_tokens=tokens, cost_usd=dollars)


@dataclass(frozen=True)
class Ledger:
    """One project's day."""

    spent: Usage = field(default_factory=Usage)  # It includes what the holders have used so far.
    analysis: Usage = field(default_factory=Usage)  # The goals' analysis used this part of `spent`.
    holds: tuple[Hold, ...] = ()

    @property
    def reserved(self) -> Usage:
        return sum((hold.unspent for hold in self.holds), Usage(input_tokens=0, cost_usd=0))

    @property
    def committed(self) -> Usage:
        return self.spent + self.reserved

    def with_hold(self, hold: Hold) -> "Ledger":
        return replace(self, holds=(*self.holds, hold))

    def without(self, holder: str) -> "Ledger":
        """Drops what one holder has yet to use. What it has used stays spent."""
        return replace(self, holds=tuple(hold for hold in self.holds if hold.holder != holder))

    def left_usd(self, daily: Budget) -> float | None:
        if daily.daily_usd is None:
            return None
        return max(round(daily.daily_usd - (self.committed.cost_usd or 0), 9), 0)

    def left_tokens(self, daily: Budget) -> int | None:
        if daily.daily_tokens is None:
            return None
        return max(daily.daily_tokens - (self.committed.tokens or 0), 0)


@dataclass(frozen=True)
class _DailyCeiling:
    limit: float
    is_dollars: bool

    def used_by(self, usage: Usage) -> float:
        return (usage.cost_usd if self.is_dollars else usage.tokens) or 0

    def wanted_by(self, reservation: Reservation) -> float | None:
        return reservation.usd if self.is_dollars else reservation.tokens

    def is_unknown(self, reservation: Reservation) -> bool:
        return reservation.is_guess or self.wanted_by(reservation) is None

    def left_after(self, usage: Usage) -> float:
        return round(self.limit - self.used_by(usage), 9)  # Sums of cents are inexact.

    def format(self, amount: float) -> str:
        return format_dollars(amount) if self.is_dollars else f"{amount:,.0f} tokens"


def likely_use(
    profile: AgentProfile, finished: Sequence[Usage], whole: Allowance, left: Allowance
) -> Reservation:
    """Returns the most that any of the agent's `finished` turns used, or else a guess from the ceilings.

    `whole` is what they allow with nothing spent. An agent that finished with no count of tokens will
    never add to a ceiling on them, so it reserves none.
    """
    usd = max((usage.cost_usd for usage in finished if usage.cost_usd is not None), default=None)
    tokens = max((usage.tokens or 0 for usage in finished), default=None)
    if usd is None:
        usd = 0.0 if profile.is_free else profile.usd_per_attempt
    is_guess = False
    if usd is None and whole.cost_usd and left.cost_usd:
        usd = min(whole.cost_usd * _GUESSED_PART, left.cost_usd, _LARGEST_GUESS_USD)
        is_guess = True
    if tokens is None and whole.tokens and left.tokens:
        tokens = min(math.ceil(whole.tokens * _GUESSED_PART), left.tokens, _LARGEST_GUESS_TOKENS)
        is_guess = True
    return Reservation(usd, tokens, is_guess)


def why_wait(ledger: Ledger, daily: Budget, agent: str, wanted: Reservation) -> str:
    """Says why an attempt can't start beside those that are running. It is empty where it can.

    An attempt with none beside it always can, so a wait always ends.
    """
    for ceiling in _ceilings(daily):
        holds = [hold for hold in ledger.holds if ceiling.wanted_by(hold.reservation) != 0]
        amount = ceiling.wanted_by(wanted)
        if amount == 0 or not holds:
            continue
        first = holds[0].holder
        waiting = f"Waiting for {first}" if len(holds) == 1 else f"Waiting for {first} and others"
        in_turn = "so attempts under the daily ceiling go one at a time"
        if amount is None or wanted.is_guess:
            return f"{waiting}: what {agent} uses at this stage is not known yet, {in_turn}."
        if any(ceiling.is_unknown(hold.reservation) for hold in holds):
            return f"{waiting}: what its attempt will use is not known yet, {in_turn}."
        if amount > ceiling.left_after(ledger.committed):
            return (
                f"{waiting}: {agent} is likely to use {ceiling.format(amount)}, which is more than is left "
                f"of the daily ceiling of {ceiling.format(ceiling.limit)} after what is reserved."
            )
    return ""


def competes(daily: Budget, wanted: Reservation) -> bool:
    """A free agent wants no dollars, so it neither waits for a dollar ceiling nor holds others up."""
    return any(ceiling.wanted_by(wanted) != 0 for ceiling in _ceilings(daily))


def must_go_alone(daily: Budget, wanted: Reservation) -> bool:
    return any(ceiling.wanted_by(wanted) != 0 and ceiling.is_unknown(wanted) for ceiling in _ceilings(daily))


def is_used_up(ledger: Ledger, daily: Budget) -> bool:
    return any(ceiling.left_after(ledger.spent) <= 0 for ceiling in _ceilings(daily))


def overdraft(ledger: Ledger, daily: Budget, holder: str, used: Usage) -> str:
    """Says why a running attempt must end, once it has eaten into what is spent or held for others."""
    committed = ledger.without(holder).committed
    for ceiling in _ceilings(daily):
        if ceiling.used_by(used) and ceiling.left_after(committed) < 0:
            return (
                f"It had used {ceiling.format(ceiling.used_by(used))}, and the rest of the daily ceiling of "
                f"{ceiling.format(ceiling.limit)} was spent or reserved."
            )
    return ""


def has_ceiling(daily: Budget) -> bool:
    return any(_ceilings(daily))


def _ceilings(daily: Budget) -> Iterator[_DailyCeiling]:
    if daily.daily_usd is not None:
        yield _DailyCeiling(daily.daily_usd, is_dollars=True)
    if daily.daily_tokens is not None:
        yield _DailyCeiling(daily.daily_tokens, is_dollars=False)
