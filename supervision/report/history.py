"""The attempts and decisions of many runs, with only the columns that the report reads."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from supervision.models import Attempt, Decision

_OF_AN_ATTEMPT = (
    *("run_id", "stage__name", "number", "agent", "uses_agent", "counted"),
    *("outcome", "cause", "proof", "started_at", "ended_at"),
)


@dataclass(frozen=True)
class History:
    """Each list has the oldest first."""

    attempts: list[Attempt] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)


def load_histories(run_ids: Collection[int]) -> defaultdict[int, History]:
    """They are grouped here, because `prefetch_related` builds a query of its own for each run."""
    histories: defaultdict[int, History] = defaultdict(History)
    for attempt in Attempt.objects.filter(run__in=run_ids).select_related("stage").only(*_OF_AN_ATTEMPT):
        histories[attempt.run_id].attempts.append(attempt)
    for decision in Decision.objects.filter(run__in=run_ids):
        histories[decision.run_id].decisions.append(decision)
    return histories
