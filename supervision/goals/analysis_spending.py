"""A request to the analysis model spends as an attempt does: it reserves first, and is then charged."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from supervision.agents.contract import CostReport
from supervision.engine import budgets, reservations
from supervision.engine.errors import Refused
from supervision.engine.harness import Harness
from supervision.engine.profiles import AgentProfile
from supervision.engine.transcript import Usage
from supervision.goals.context import GoalContext
from supervision.models import AnalysisUsage, Project
from supervision.processes.stopping import Stopped
from supervision.runs import charges
from supervision.runs.audit import lock_audit_head
from supervision.runs.connections import OUTAGES, note_outage, release_connection
from supervision.runs.leases import lease_end
from supervision.runs.ledgers import ledger_of
from supervision.runs.reservations import RECALLED_TURNS, reported_use
from supervision.workspace.config.project_settings import load_settings

WAIT_SECONDS = 120  # Two waits and two answers must fit in a task's claim.
_ASK_AGAIN_SECONDS = 0.5


class ModelCall:
    """One request to the analysis model, from its reservation until it is charged."""

    def __init__(self, context: GoalContext, profile: AgentProfile, on_subscription: bool) -> None:
        self._context = context
        self._profile = profile
        self._daily = load_settings(context.repository.root).budget
        self._row = AnalysisUsage(project=context.project, agent=profile.id, on_subscription=on_subscription)
        self._saved_at = time.monotonic()
        self.allowance = self._allowance_after(Usage())
        self.overdraft = ""

    def reserve(self) -> None:
        """Waits a while for its turn under the daily ceilings. Raises Refused where it gets none."""
        deadline = time.monotonic() + WAIT_SECONDS
        while reason := self._try_to_reserve():
            if self._context.should_stop():
                raise Stopped
            if time.monotonic() >= deadline:
                raise Refused(f"It was not asked, because other work had reserved the daily budget. {reason}")
            release_connection()
            time.sleep(_ASK_AGAIN_SECONDS)

    def note_usage(self, usage: Usage) -> None:
        charges.note_usage(self._row, usage)
        self._save_and_check()

    def keep_reservation(self) -> None:
        """Call this often. A reservation that isn't renewed is charged, as that of a process that died."""
        if time.monotonic() - self._saved_at >= settings.ZQK_LEASE_SECONDS / 4:
            self._save_and_check()

    def charge(self, usage: Usage, report: CostReport, *, has_finished: bool) -> None:
        charges.note_usage(self._row, usage)
        self._row.has_finished = has_finished
        usd_per_attempt = self._profile.usd_per_attempt
        charges.settle(self._row, report, has_finished=has_finished, usd_per_attempt=usd_per_attempt)
        self._row.save()

    def close(self) -> None:
        if self._row.is_reserved:
            charges.settle_lost(self._row)
            self._row.save()

    @transaction.atomic
    def _try_to_reserve(self) -> str:
        project = Project.objects.select_for_update(no_key=True).get(pk=self._context.project.pk)
        lock_audit_head()  # Attempts reserve under this lock too.
        daily = self._daily
        ledger = ledger_of(project.pk)
        limits = (Harness.from_merged({}), budgets.Spend(today=ledger.spent))
        if ceiling := budgets.reached_ceiling(*limits, daily.daily_usd, daily.daily_tokens):
            raise Refused(f"It was not asked: {ceiling}.")
        finished = project.analysis_usage.filter(agent=self._profile.id, has_finished=True).order_by("-at")
        turns = list(finished[:RECALLED_TURNS])
        self._refuse_unmetered(turns)
        whole = self._allowance_after(Usage())
        left = self._allowance_after(ledger.spent)
        wanted = reservations.likely_use(self._profile, reported_use(turns), whole, left)
        if reason := reservations.why_wait(ledger, daily, self._profile.id, wanted):
            return reason
        self.allowance = self._allowance_after(ledger.committed)
        charges.reserve(self._row, wanted, on_subscription=self._row.on_subscription)
        self._row.at = timezone.now()
        self._row.held_until = lease_end()
        self._row.save()
        return ""

    def _refuse_unmetered(self, turns: list[AnalysisUsage]) -> None:
        if (
            self._daily.daily_usd is None
            or self._profile.is_free
            or self._profile.usd_per_attempt is not None
        ):
            return
        if turns and turns[0].cost_report == CostReport.UNREPORTED:
            why = budgets.unmetered_reason(self._profile.id, [budgets.DAILY_SETTING])
            raise Refused(f"It was not asked: {why}, and name that entry as `agent` under [analysis].")

    def _allowance_after(self, committed: Usage) -> budgets.Allowance:
        spend = budgets.Spend(today=committed)
        return budgets.allowance(
            Harness.from_merged({}), spend, self._daily.daily_usd, self._daily.daily_tokens
        )

    def _save_and_check(self) -> None:
        row = self._row
        row.held_until = lease_end()
        self._saved_at = time.monotonic()
        try:
            row.save()
            ledger = ledger_of(row.project_id, timezone.localdate(row.at))
        except OUTAGES as error:  # This is no reason to end the agent: the next save has the total.
            note_outage(error)
            return
        self.overdraft = reservations.overdraft(ledger, self._daily, row.holder, row.usage)
        release_connection()


@contextmanager
def metered_call(
    context: GoalContext, profile: AgentProfile, *, on_subscription: bool = False
) -> Iterator[ModelCall]:
    """Yields a call that holds a reservation. One that the block doesn't charge was cut off."""
    call = ModelCall(context, profile, on_subscription)
    call.reserve()
    release_connection()
    try:
        yield call
    finally:
        call.close()
