"""Which agents worked on a run, and how many attempts it took. `Run.agent` is only the latest."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, Prefetch, Q, QuerySet, prefetch_related_objects

from supervision.engine.stages import StageName
from supervision.models import Attempt, Run

_READING_STAGES = (StageName.REVIEW, StageName.VERIFY)


@dataclass(frozen=True)
class AgentWork:
    attempts: list[Attempt]  # These are the ones that started an agent, oldest first.

    @property
    def agents(self) -> list[str]:
        return _agents_of(self.attempts)

    @property
    def writers(self) -> list[str]:
        return _agents_of(each for each in self.attempts if each.stage.name not in _READING_STAGES)

    @property
    def readers(self) -> list[str]:
        """These only reviewed or verified."""
        return [agent for agent in self.agents if agent not in self.writers]

    @property
    def at_apply(self) -> list[Attempt]:
        return [each for each in self.attempts if each.stage.name == StageName.APPLY]

    @property
    def attempts_spent(self) -> int:
        """A run took this many attempts: those at apply that count toward `maxStageAttempts`."""
        return sum(each.counted for each in self.at_apply)


def agent_attempts() -> QuerySet[Attempt]:
    return Attempt.objects.filter(uses_agent=True, started_at__isnull=False)


def worked_on_by(condition: Q) -> Exists:
    """Filters runs by any of their agents, as in `worked_on_by(Q(agent="codex-cli"))`."""
    return Exists(agent_attempts().filter(condition, run=OuterRef("pk")))


def prefetch_work() -> Prefetch:
    """Lets `work_of` answer for each run of a list with no further query."""
    attempts = agent_attempts().select_related("stage").only("run_id", "agent", "counted", "stage__name")
    return Prefetch("attempts", attempts, to_attr="agent_attempts")


def note_attempts(run: Run, attempts: Iterable[Attempt]) -> None:
    """Lets `work_of` answer from all the run's attempts, where those are loaded already."""
    vars(run)["agent_attempts"] = [each for each in attempts if each.uses_agent and each.started_at]


def work_of(run: Run) -> AgentWork:
    if "agent_attempts" not in vars(run):  # Even a query that is never sent is slow to build.
        prefetch_related_objects([run], prefetch_work())
    return AgentWork(vars(run)["agent_attempts"])


def _agents_of(attempts: Iterable[Attempt]) -> list[str]:
    return list(dict.fromkeys(each.agent for each in attempts))
