"""The agents that a harness may name: the built-in ones, and the user's from agents.toml."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from supervision.agents.agent import Agent
from supervision.agents.programs import LOCAL_IDS, PROGRAMS
from supervision.agents.settings import ENDPOINT_KEYS, configured, new_agent
from supervision.engine.errors import Refused
from supervision.engine.profiles import BUILT_IN_PROFILES, Profiles
from supervision.engine.spelling import correction, nearest
from supervision.engine.text import one_line
from supervision.workspace.files.toml_files import Table, read_toml
from supervision.workspace.home import home_path

_AGENT_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}")
_RESERVED_IDS = ("supervisor", "vscode-chat")  # the audit trail and OpenSpec-UI give these a meaning


@dataclass(frozen=True)
class Overnight:
    """The fallbacks that the user has saved for the overnight preset, and what a move may change."""

    fallback: tuple[str, ...] = ()
    allow_provider_change: bool = False
    allow_cost_increase: bool = False


@dataclass(frozen=True)
class Registry:
    agents: Mapping[str, Agent]
    overnight: Overnight = field(default_factory=Overnight)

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
    """With no such file, the built-in agents. Raises Refused, naming the line and the fix."""
    path = path or registry_path()
    agents = {name: Agent(profile, PROGRAMS[name]) for name, profile in BUILT_IN_PROFILES.items()}
    if not os.path.lexists(path):
        return Registry(agents)
    top = read_toml(path)
    top.allow_only("agents", "overnight")
    for name, table in top.named_tables("agents").items():
        if name not in BUILT_IN_PROFILES:
            _check_new_agent(top.table("agents"), name)
        agents[name] = configured(agents.get(name) or new_agent(name), table)
    _share_local_endpoint(agents)
    return Registry(agents, _overnight(top.table("overnight"), agents))


def _check_new_agent(parent: Table, name: str) -> None:
    table = parent.table(name)
    if not _AGENT_ID.fullmatch(name) or name in _RESERVED_IDS:
        raise parent.refuse(
            name, "can't be an agent's id. Choose another, of up to 64 letters, digits and ._-"
        )
    if "command" in table or any(key in table for key in ENDPOINT_KEYS):
        return
    if meant := nearest(name, BUILT_IN_PROFILES):
        raise parent.refuse(name, f'is not a built-in agent, and has no `command`. Did you mean "{meant}"?')


def _share_local_endpoint(agents: dict[str, Agent]) -> None:
    """The two local ids are one model with and without tools, so a server set for one serves both."""
    endpoint = next(filter(None, (agents[name].endpoint for name in LOCAL_IDS)), None)
    for name in LOCAL_IDS:
        if agents[name].endpoint is None and agents[name].is_tool_loop:
            agents[name] = replace(agents[name], endpoint=endpoint)


def _overnight(table: Table, agents: Mapping[str, Agent]) -> Overnight:
    table.allow_only("fallback", "allow_provider_change", "allow_cost_increase")
    fallback = tuple(dict.fromkeys(table.texts("fallback")))
    for name in fallback:
        if name not in agents:
            raise table.refuse(
                "fallback", f'names no agent "{one_line(name, 80)}". {correction(name, agents)}'
            )
    return Overnight(
        fallback, table.flag("allow_provider_change", False), table.flag("allow_cost_increase", False)
    )
