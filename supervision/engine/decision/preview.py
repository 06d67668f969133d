"""A preview is the decision for a failure that hasn't happened."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime

from supervision.engine.causes import Cause
from supervision.engine.decision.inputs import Failure, History, Situation
from supervision.engine.decision.rules import decide
from supervision.engine.decision.ruling import Ruling
from supervision.engine.harness import Harness
from supervision.engine.profiles import Profiles
from supervision.engine.stages import AGENT_STAGES, StageName

_ANY_TIME = datetime.fromtimestamp(0, UTC)  # with no reset time and no outage, no rule reads the clock


def preview(
    failure: Failure,
    harness: Harness,
    profiles: Profiles,
    *,
    attempt: int = 1,
    tried: Sequence[str] = (),
    missing: Collection[str] = (),
    escalate_after: int | None = None,
) -> Ruling:
    """Each other agent in `tried` is taken to have had one attempt, and the rest to have failed as this."""
    others = set(tried) - {failure.agent}
    like_this = min(max(attempt - 1 - len(others), 0), 100)
    earlier = ((failure.agent, failure.cause),) * like_this
    history = History(attempt, tuple(tried), earlier=earlier, failed_gates=like_this)
    return decide(
        failure,
        Situation(harness, profiles, _ANY_TIME, history, missing=missing, escalate_after=escalate_after),
    )


def preview_table(
    harness: Harness,
    profiles: Profiles,
    wait_for_network: float | None = None,
    missing: Collection[str] = (),
    escalate_after: int | None = None,
) -> dict[Cause, dict[StageName, Ruling]]:
    """Gives the decision for each cause and stage, when the stage's own agent fails at its first attempt."""
    stages = [stage for stage in AGENT_STAGES if stage not in harness.skipped_stages]
    situation = Situation(
        harness,
        profiles,
        _ANY_TIME,
        missing=missing,
        wait_for_network=wait_for_network,
        escalate_after=escalate_after,
    )
    return {
        cause: {
            stage: decide(Failure(stage, harness.agents[stage].agent, cause), situation) for stage in stages
        }
        for cause in Cause
    }
