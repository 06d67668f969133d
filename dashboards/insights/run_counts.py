"""Each run adds counts to the figures. They are whole numbers, so adding and taking away is exact."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from supervision.engine.causes import Cause
from supervision.engine.decision import Action
from supervision.engine.stages import StageName
from supervision.models import Attempt, Decision, Run

Counts = Counter[str]  # by "measure" or "measure:subject"

MICRODOLLARS = 1_000_000
MAX_ATTEMPTS_SHOWN = 5
LIVE = "live"

_ATTEMPT_FIELDS = (
    "run_id",
    "stage__name",
    "agent",
    "outcome",
    "cause",
    "agent_finished",
    "cost_usd",
    "cost_is_estimate",
    "on_subscription",
    "input_tokens",
    "output_tokens",
    "active_seconds",
)


def count_runs(run_ids: Collection[int]) -> Iterator[tuple[Run, Counts]]:
    """Counts the runs in three queries, however many there are."""
    attempts = defaultdict(list)
    remedies = defaultdict(set)
    started = Attempt.objects.filter(uses_agent=True, run_id__in=run_ids, started_at__isnull=False)
    for attempt in started.values(*_ATTEMPT_FIELDS):
        attempts[attempt["run_id"]].append(attempt)
    acted = Decision.objects.filter(run_id__in=run_ids).exclude(action=Action.NONE)
    for run_id, action in acted.values_list("run_id", "action"):
        remedies[run_id].add(action)
    fields = ("project_id", "created_at", "state", "passed_tree", "rescued", "has_unknown_cost")
    for run in Run.objects.filter(pk__in=run_ids).only(*fields):
        counts = _count_run(run, attempts[run.pk], remedies[run.pk])
        for attempt in attempts[run.pk]:
            counts.update(_count_attempt(attempt))
        yield run, +counts


def _count_run(run: Run, attempts: list[dict[str, Any]], remedies: set[str]) -> Counts:
    counts = Counter(
        {f"runs:{LIVE if run.is_live else run.state}": 1, "unpriced-runs": int(run.has_unknown_cost)}
    )
    tries = sum(
        each["stage__name"] == StageName.APPLY and each["cause"] != Cause.INTERRUPTED for each in attempts
    )
    if run.state == Run.State.COMPLETED and run.passed_tree and tries:
        counts[f"green:{min(tries, MAX_ATTEMPTS_SHOWN)}"] = 1
    if run.rescued and run.state == Run.State.COMPLETED:
        counts[f"rescued:{Action.MOVE if Action.MOVE in remedies else Action.REPEAT}"] = 1
    if run.rescued and run.state == Run.State.FAILED:
        counts["not-rescued"] = 1
    return counts


def _count_attempt(attempt: dict[str, Any]) -> dict[str, int]:
    agent = attempt["agent"]
    cost = attempt["cost_usd"]
    priced = int(cost is not None)
    microdollars = round((cost or 0) * MICRODOLLARS)
    tokens = (attempt["input_tokens"] or 0) + (attempt["output_tokens"] or 0)
    failed = attempt["outcome"] == Attempt.Outcome.FAILED
    return {
        f"attempts:{agent}": 1,
        f"passed:{agent}": int(attempt["outcome"] == Attempt.Outcome.COMPLETED),
        # A worker's death says nothing of the agent.
        f"failed:{agent}": int(failed and attempt["cause"] != Cause.INTERRUPTED),
        f"cause:{attempt['cause'] or Cause.UNKNOWN}": int(failed),
        "priced": priced,
        "cost": microdollars,
        "estimates": int(attempt["cost_is_estimate"]),
        "notional": microdollars if attempt["on_subscription"] else 0,
        f"estimates:{agent}": int(attempt["cost_is_estimate"]),
        f"priced:{agent}": priced,
        f"unpriced:{agent}": int(cost is None and bool(tokens or attempt["agent_finished"])),
        f"cost:{agent}": microdollars,
        f"tokens:{agent}": tokens,
        f"seconds:{agent}": round(attempt["active_seconds"]),
    }


def by_subject(counts: Counts, measure: str) -> Counts:
    prefix = f"{measure}:"
    return Counter({key.removeprefix(prefix): n for key, n in counts.items() if key.startswith(prefix)})
