"""The usage tab says what each attempt was charged, and by how much its agent can pass a ceiling."""

from collections.abc import Iterable
from dataclasses import dataclass

from supervision.agents.agent import Agent
from supervision.agents.programs import Protocol
from supervision.engine.errors import Refused
from supervision.engine.stages import StageName
from supervision.models import Attempt, Run
from supervision.runs.config import harness_of, registry_for


@dataclass(frozen=True)
class Margin:
    agent: str
    words: str


def margins(run: Run, attempts: Iterable[Attempt]) -> list[Margin]:
    """Covers the agents that have worked on the run, and those that its stages name."""
    try:
        registry = registry_for(run.project)
    except Refused:  # The Agents page says what is wrong with the file.
        return []
    named = harness_of(run).agents
    stages = [StageName(name) for name in run.stages.values_list("name", flat=True)]
    agents = [attempt.agent for attempt in attempts if attempt.uses_agent]
    agents += [named[stage].agent for stage in stages if stage in named]
    return [Margin(name, _margin(registry[name])) for name in dict.fromkeys(agents) if name in registry]


def _margin(agent: Agent) -> str:
    profile = agent.profile
    is_metered = agent.program.protocol is not Protocol.TEXT and (profile.reports_cost or profile.is_priced)
    if is_metered or agent.is_tool_loop:
        return "By one reply. Its usage is metered as it works, and it is stopped at the ceiling."
    return (
        "By what its running attempts use beyond their reservations. "
        "Its usage comes only as an attempt ends, if at all."
    )
