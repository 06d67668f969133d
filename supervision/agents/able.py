"""Which agents could be given a change on this machine."""

from collections.abc import Iterable
from pathlib import Path

from supervision.agents.agent import Agent
from supervision.agents.installed import obstacles

_WITHOUT_TOOLS = "local-llm"  # It can edit no file.


def able_to_work(agents: Iterable[Agent], folder: Path) -> list[str]:
    """Names the agents that could start in that folder and edit its files."""
    return [agent.id for agent in agents if agent.id != _WITHOUT_TOOLS and not obstacles([agent], folder)]
