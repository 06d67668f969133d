"""Each run adds counts to the figures. They are whole numbers, so adding and taking away is exact."""

from collections import Counter
from collections.abc import Collection, Iterator

from dashboards.insights.run_history import RunHistory, load_histories
from supervision.engine.causes import Cause
from supervision.engine.decision import Action
from supervision.models import Attempt, Run

Counts = Counter[str]  # by "measure" or "measure:subject"

MICRODOLLARS = 1_000_000
MAX_ATTEMPTS_SHOWN = 5
LIVE = "live"
CHANGED_NOTHING = "changed nothing"


def count_runs(run_ids: Collection[int]) -> Iterator[tuple[Run, Counts]]:
    for history in load_histories(run_ids):
        counts = _count_run(history) + _count_rescue(history) + _count_for_author(history)
        for attempt in history.work.attempts:
            counts.update(_count_attempt(attempt))
        for attempt in history.work.at_apply:
            counts.update(_count_verdict(history, attempt))
        yield history.run, +counts


def _count_run(history: RunHistory) -> Counts:
    run = history.run
    counts = Counter(
        {f"runs:{LIVE if run.is_live else run.state}": 1, "unpriced-runs": int(run.has_unknown_cost)}
    )
    spent = history.work.attempts_spent
    if run.state == Run.State.COMPLETED and run.passed_tree and spent and history.author:
        counts[f"green:{min(spent, MAX_ATTEMPTS_SHOWN)}"] = 1
    return counts


def _count_rescue(history: RunHistory) -> Counts:
    remedies = history.remedies_before_completion
    if history.run.state == Run.State.FAILED and history.remedies:
        return Counter(["not-rescued"])
    if history.run.state != Run.State.COMPLETED or not remedies:
        return Counter()
    if history.needed_help:
        return Counter(["helped"])
    return Counter([f"rescued:{Action.MOVE if Action.MOVE in remedies else Action.REPEAT}"])


def _count_for_author(history: RunHistory) -> Counts:
    run = history.run
    author = history.author
    if author is None or run.state != Run.State.COMPLETED:
        return Counter()
    proof = run.current_proof
    return Counter(
        {
            f"with_proof:{author}": int(proof is not None),
            f"proven:{author}": int(proof is not None and proof["level"] == "proven"),
            f"landed:{author}": int(run.disposition == Run.Disposition.MERGED),
        }
    )


def _count_verdict(history: RunHistory, attempt: Attempt) -> dict[str, int]:
    """Only apply's attempts are judged: a reader that sends work back has not failed."""
    is_idle = attempt in history.idle_attempts
    # A worker's death says nothing of the agent.
    has_failed = attempt.outcome == Attempt.Outcome.FAILED and attempt.cause != Cause.INTERRUPTED
    # One that only led to a delegate or a question is completed too, but no gate saw its code.
    has_passed = attempt.outcome == Attempt.Outcome.COMPLETED and bool(attempt.code_id)
    return {
        f"passed:{attempt.agent}": int(has_passed),
        f"failed:{attempt.agent}": int(has_failed or is_idle),
        f"cause:{CHANGED_NOTHING}": int(is_idle),
    }


def _count_attempt(attempt: Attempt) -> dict[str, int]:
    agent = attempt.agent
    priced = int(attempt.cost_usd is not None)
    microdollars = round((attempt.cost_usd or 0) * MICRODOLLARS)
    tokens = attempt.usage.tokens or 0
    return {
        f"attempts:{agent}": 1,
        f"cause:{attempt.cause or Cause.UNKNOWN}": int(attempt.outcome == Attempt.Outcome.FAILED),
        "priced": priced,
        "cost": microdollars,
        "estimates": int(attempt.cost_is_estimate),
        "notional": microdollars if attempt.on_subscription else 0,
        f"estimates:{agent}": int(attempt.cost_is_estimate),
        f"priced:{agent}": priced,
        f"unpriced:{agent}": int(not priced and bool(tokens or attempt.agent_finished)),
        f"cost:{agent}": microdollars,
        f"tokens:{agent}": tokens,
        f"seconds:{agent}": round(attempt.active_seconds),
    }


def by_subject(counts: Counts, measure: str) -> Counts:
    prefix = f"{measure}:"
    return Counter({key.removeprefix(prefix): n for key, n in counts.items() if key.startswith(prefix)})
