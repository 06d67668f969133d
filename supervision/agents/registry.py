"""A harness may name the built-in agents, and the user's own from agents.toml.

`agents/settings.py` is imported only when it is needed, because it loads pydantic and the offline
commands must start quickly.
"""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from supervision.agents.agent import Agent
from supervision.agents.programs import LOCAL_IDS, PROGRAMS
from supervision.engine.errors import Refused
from supervision.engine.profiles import BUILT_IN_PROFILES, Profiles
from supervision.engine.spelling import correction
from supervision.engine.text import one_line
from supervision.workspace.home import home_path

if TYPE_CHECKING:
    from supervision.agents.settings import Overnight


@dataclass(frozen=True)
class Registry:
    agents: Mapping[str, Agent]
    saved_overnight: "Overnight | None" = None

    @property
    def overnight(self) -> "Overnight":
        from supervision.agents.settings import Overnight

        return self.saved_overnight or Overnight()

    @property
    def profiles(self) -> Profiles:
        return {agent.id: agent.profile for agent in self}

    def __iter__(self) -> Iterator[Agent]:
        return iter(self.agents.values())

    def __contains__(self, agent_id: str) -> bool:
        return agent_id in self.agents

    def __getitem__(self, agent_id: str) -> Agent:
        if agent_id not in self:
            raise Refused(
                f'There is no agent "{one_line(agent_id, 80)}". {correction(agent_id, self.agents)} '
                f"Your own agents go in {registry_path()}."
            )
        return self.agents[agent_id]


def registry_path() -> Path:
    return home_path() / "agents.toml"


def load_registry(path: Path | None = None) -> Registry:
    """With no such file, the registry has the built-in agents. A fault in the file raises Refused."""
    path = path or registry_path()
    built_in = {name: Agent(profile, PROGRAMS[name]) for name, profile in BUILT_IN_PROFILES.items()}
    if not os.path.lexists(path):
        return Registry(built_in)

    from supervision.agents.settings import read_agents_file

    agents, overnight = read_agents_file(path, built_in)
    _share_local_endpoint(agents)
    return Registry(agents, overnight)


def _share_local_endpoint(agents: dict[str, Agent]) -> None:
    """The two local ids are one model with and without tools, so a server set for one serves both."""
    endpoint = next(filter(None, (agents[name].endpoint for name in LOCAL_IDS)), None)
    for name in LOCAL_IDS:
        if agents[name].endpoint is None and agents[name].is_tool_loop:
            agents[name] = replace(agents[name], endpoint=endpoint)
