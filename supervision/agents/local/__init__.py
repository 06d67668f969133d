"""The built-in agent: a tool loop over an OpenAI-compatible server, run as a program that speaks ACP."""

from supervision.agents.local.server import serve

__all__ = ["serve"]
