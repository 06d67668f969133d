"""Agents as forms offer them."""

from pathlib import Path

from dashboards.configuration.fields import Choice
from supervision.agents.installed import obstacles
from supervision.agents.registry import Registry


def agent_choices(registry: Registry, root: Path) -> list[Choice]:
    """Those that can start come first. `help` is the heading that each is listed under."""
    missing = obstacles(registry, root)
    choices = [
        Choice(agent.id, agent.id, "Not set up on this machine" if agent.id in missing else "Installed")
        for agent in registry
    ]
    return sorted(choices, key=lambda choice: choice.help)
