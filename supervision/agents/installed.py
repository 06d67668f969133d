"""Which agents could not start on this machine. Nothing is run to find out."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from supervision.agents.agent import Agent, Obstacle
from supervision.processes.environment import user_environment

_WITHOUT_TOOLS = "local-llm"  # It can edit no file.


def obstacles(
    agents: Iterable[Agent], folder: Path, environment: Mapping[str, str] | None = None
) -> dict[str, Obstacle]:
    """Returns what stops each agent that could not start in that folder, by the agent's id."""
    inherited = user_environment() if environment is None else environment
    found = {agent.id: agent.locate({**inherited, **agent.env}, folder) for agent in agents}
    return {agent: each for agent, each in found.items() if isinstance(each, Obstacle)}


def able_to_work(agents: Iterable[Agent], folder: Path) -> list[str]:
    """Names the agents that could start in that folder and edit its files."""
    return [agent.id for agent in agents if agent.id != _WITHOUT_TOOLS and not obstacles([agent], folder)]
