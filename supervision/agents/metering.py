"""One attempt's usage while it runs: its output and its session log, priced and billed."""

import re
import time
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime

from supervision.agents.billing import Billing, billing_of
from supervision.agents.contract import AgentRequest, CostReport, Ending
from supervision.engine.diagnosis import Diagnosis, has_replied
from supervision.engine.prices import context_window, load_table
from supervision.engine.streams import Turn
from supervision.engine.streams.meter import Meter
from supervision.engine.transcript import Usage

READ_LOG_EVERY_SECONDS = 0.1
_MODEL_ARGUMENT = re.compile(r"(?:^|\n)(?:-m\n|--model[\n=]|(?:-c|--config)\nmodel=)[\"']?([^\n\"']+)")


class Metering:
    def __init__(self, request: AgentRequest, log_environment: Mapping[str, str]) -> None:
        agent = request.agent
        if _has_usage_limit(request):
            load_table()  # Loading it at the first reply would leave the agent spending unwatched meanwhile.
        environment = agent.environment(request.environment, request.autonomy)
        meter = Meter(model=_requested_model(request), estimates_cost=not agent.profile.is_free)
        self.turn = Turn(agent.id, meter)
        if request.resume_session:
            self.turn.expect_session(request.resume_session, request.session_usage)
        self._is_free = agent.profile.is_free
        self._is_subscription = billing_of(agent.program.billing, environment)[0] is Billing.SUBSCRIPTION
        log_class = agent.program.session_log
        self._log = log_class(log_environment, datetime.now(UTC)) if log_class else None
        self._log_read_at = 0.0

    def read_log(self, *, is_last_time: bool = False) -> None:
        if self._log and (is_last_time or time.monotonic() - self._log_read_at >= READ_LOG_EVERY_SECONDS):
            self._log.update(self.turn)
            self._log_read_at = time.monotonic()

    @property
    def usage(self) -> Usage:
        usage = self.turn.usage
        if self._is_subscription and usage.cost_usd:
            return replace(usage, notional_usd=usage.cost_usd)
        return usage

    @property
    def context_share(self) -> float | None:
        """The program's own measure, or else its latest request against the model's window."""
        turn = self.turn
        if turn.context_share is not None or not turn.prompt_tokens:
            return turn.context_share
        window = turn.context_window or context_window(turn.meter.model)
        return min(turn.prompt_tokens / window, 1.0) if window else None

    def cost_report(self, ending: Ending, diagnosis: Diagnosis | None) -> CostReport:
        turn, usage = self.turn, self.usage
        if usage.cost_usd:
            return CostReport.REPORTED
        # An agent that ZQK ends in silence may be in the middle of its first reply.
        has_failed = ending is Ending.FAILED or bool(turn.reports)
        if has_failed and not has_replied(turn, diagnosis):
            return CostReport.NO_REPLY
        if usage.cost_usd is not None or self._is_free:
            return CostReport.REPORTED
        if ending is Ending.SUCCEEDED or turn.ended == "success":
            return CostReport.UNREPORTED
        return CostReport.CUT_OFF


def _has_usage_limit(request: AgentRequest) -> bool:
    limits = (request.max_cost_usd, request.max_tokens, request.max_context_share)
    return any(limit is not None for limit in limits)


def _requested_model(request: AgentRequest) -> str:
    """Return the model that the command line names. The program's own word replaces it later."""
    agent = request.agent
    arguments = agent.arguments(request.entry, request.autonomy, None)
    models = _MODEL_ARGUMENT.findall("\n".join(arguments))
    return models[-1] if models else ""
