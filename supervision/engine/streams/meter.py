"""What an attempt has used so far, from the accounts that its program gives.

There can be three: each reply as it streams, the program's own total at the end, and its session log.
Each may leave something out and none counts anything twice, so the fullest one is taken.
"""

from collections.abc import Sequence
from dataclasses import replace

from supervision.engine.prices import list_price
from supervision.engine.transcript import TokenCount, Usage


class Replies:
    """A running sum of replies. A reply that is reported again replaces its earlier report."""

    def __init__(self) -> None:
        self.usage = Usage()
        self._by_id: dict[str, Usage] = {}

    def put(self, reply_id: str, usage: Usage) -> None:
        if earlier := self._by_id.get(reply_id):
            self.usage = _without(self.usage, earlier)
        if reply_id:
            self._by_id[reply_id] = usage
        self.usage += usage


class Meter:
    def __init__(self, *, model: str = "", estimates_cost: bool = False) -> None:
        self.model = model  # It prices the tokens that name no model, or one without a price.
        self.past = Usage()  # The earlier attempts of a resumed session used this much.
        self._estimates_cost = estimates_cost
        self._streamed = Replies()
        self._streamed_since_total = Replies()
        self._logged = Replies()
        self._total = Usage()
        self._session_cost: float | None = None
        self._cost: float | None = None
        self._streamed_before_cost = 0.0
        self._other_costs: dict[str, float] = {}
        self._usage: Usage | None = None  # It is asked for on every tick, and changes seldom.

    def count_reply(self, reply_id: str, count: TokenCount) -> None:
        """Count one reply in the program's output. Replies without an id are all different."""
        usage = self._priced(count, is_one_request=True)
        self._streamed.put(reply_id, usage)
        self._streamed_since_total.put(reply_id, usage)
        self._usage = None

    def count_logged_reply(self, reply_id: str, count: TokenCount) -> None:
        self._logged.put(reply_id, self._priced(count, is_one_request=True))
        self._usage = None

    def report_total(
        self, counts: Sequence[TokenCount], *, of_session: bool = False, at_least: Sequence[TokenCount] = ()
    ) -> None:
        """Take the program's total, by model. A total `of_session` includes the session's past."""
        total = self._priced_total(counts)
        if of_session:
            total = self._without_past(total)
        self._total = max(total, self._priced_total(at_least), self._total, key=_fullness)
        self._streamed_since_total = Replies()
        self._usage = None

    def forget_past_unless_within(self, session: Sequence[TokenCount], this_turn: TokenCount) -> None:
        """Forget the past if the session's total is too small to hold both it and this attempt."""
        own_input = max(this_turn.input or 0, self._streamed.usage.input_tokens or 0)
        if sum(count.input or 0 for count in session) < (self.past.input_tokens or 0) + own_input:
            self.past = Usage()

    def report_cost(self, session_cost_usd: float | None, *, at_least: float = 0.0) -> None:
        """Take the program's own figure, which includes the session's past."""
        if session_cost_usd is not None and session_cost_usd != self._session_cost:
            self._session_cost = session_cost_usd
            self._cost = max(_since(self.past.cost_usd, session_cost_usd), at_least)
            self._streamed_before_cost = self._streamed.usage.cost_usd or 0.0
            self._usage = None

    def report_other_cost(self, unit: str, amount: float, *, of_session: bool = False) -> None:
        past = self.past.other_costs.get(unit) if of_session else None
        self._other_costs = {unit: _since(past, amount)}
        self._usage = None

    @property
    def usage(self) -> Usage:
        self._usage = self._usage or self._fullest_account()
        return self._usage

    def _fullest_account(self) -> Usage:
        streamed, logged = self._streamed.usage, self._logged.usage
        # In a tie the first wins. Replies come before the total because each has its own price tier.
        accounts = (logged, streamed, self._total + self._streamed_since_total.usage)
        fullest = max(accounts, key=_fullness)
        usage = replace(fullest, other_costs=self._other_costs)
        if self._cost is None:
            return usage
        if fullest is logged and not logged.is_estimate and (logged.cost_usd or 0.0) > self._cost:
            return usage  # opencode's log has the child conversations, which its own figure leaves out.
        if self._cost == 0 and streamed.cost_usd and not self._total.tokens:
            return usage  # A total of nothing, after replies, is no account of them.
        estimated_since = max(round((streamed.cost_usd or 0.0) - self._streamed_before_cost, 9), 0.0)
        return replace(usage, cost_usd=self._cost + estimated_since, is_estimate=estimated_since > 0)

    def _priced_total(self, counts: Sequence[TokenCount]) -> Usage:
        return sum((self._priced(count, is_one_request=False) for count in counts), Usage())

    def _priced(self, count: TokenCount, *, is_one_request: bool) -> Usage:
        usage = Usage(count.input, count.output, count.cost_usd)
        if count.cost_usd is not None or not usage.tokens or not self._estimates_cost:
            return usage
        for model in (count.model, self.model):
            price = list_price(model, count, is_one_request=is_one_request)
            if price is not None:
                return replace(usage, cost_usd=price, is_estimate=True)
        return usage

    def _without_past(self, total: Usage) -> Usage:
        past = self.past
        if not (past.tokens and total.tokens):
            return total
        input_tokens = (total.input_tokens or 0) - (past.input_tokens or 0)
        output_tokens = (total.output_tokens or 0) - (past.output_tokens or 0)
        if input_tokens < 0 or output_tokens < 0:
            return total  # The program's count began again.
        cost = total.cost_usd
        if cost is not None:
            cost = round(cost * (input_tokens + output_tokens) / total.tokens, 9)
        return replace(total, input_tokens=input_tokens, output_tokens=output_tokens, cost_usd=cost)


def _fullness(usage: Usage) -> tuple[int, bool, bool]:
    return usage.tokens or 0, usage.cost_usd is not None, usage.tokens is not None


def _since(past: float | None, running_total: float) -> float:
    """Return what a running total has gained. One that is below its past has begun again."""
    if past is None or running_total < round(past, 9):
        return running_total
    return round(running_total - past, 9)


def _without(total: Usage, part: Usage) -> Usage:
    return total + Usage(
        part.input_tokens and -part.input_tokens,
        part.output_tokens and -part.output_tokens,
        part.cost_usd and -part.cost_usd,
    )
