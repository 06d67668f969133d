"""Agents as forms offer them."""

from pathlib import Path

from dashboards.configuration.fields import Choice
from supervision.agents.agent import Agent, Obstacle
from supervision.agents.registry import Registry
from supervision.processes.environment import user_environment


def obstacle_to(agent: Agent, root: Path) -> Obstacle | None:
    """Why it could not start on this machine. Nothing is run to find out."""
    found = agent.locate(user_environment() | dict(agent.env), root)
    return found if isinstance(found, Obstacle) else None


def agent_choices(registry: Registry, root: Path) -> list[Choice]:
    """Those that can start come first. `help` is the heading that each is listed under."""
    choices = [
        Choice(agent.id, agent.id, "Not set up on this machine" if obstacle_to(agent, root) else "Installed")
        for agent in registry
    ]
    return sorted(choices, key=lambda choice: choice.help)
