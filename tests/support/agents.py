"""Running an agent through `run_agent`, with a listener that keeps what it hears."""

import json
import os
import sys
import textwrap
from dataclasses import dataclass, field
from pathlib import Path

from supervision.agents.contract import AgentRequest
from supervision.agents.registry import load_registry
from supervision.agents.run import run_agent
from supervision.engine.profiles import AgentEntry
from supervision.engine.stages import Autonomy


@dataclass
class Ear:
    grants: bool = True
    heard: list = field(default_factory=list)
    usages: list = field(default_factory=list)
    silences: list = field(default_factory=list)
    asked: list = field(default_factory=list)
    stop_at: str | None = None  # words in the transcript

    @property
    def text(self):
        return "\n".join(entry.text for entry in self.heard)

    def entries(self, entries):
        self.heard += entries

    def usage(self, usage):
        self.usages.append(usage)

    def silence(self, seconds, busy):
        self.silences.append((seconds, busy))

    def permission(self, request):
        self.asked.append(request)
        return self.grants

    def should_stop(self):
        return self.stop_at is not None and self.stop_at in self.text


def registry_of(folder, toml):
    (folder / "agents.toml").write_text(textwrap.dedent(toml))
    return load_registry(folder / "agents.toml")


def stand_in(folder, code, *, agent="mine", toml=""):
    """An agent whose program is this Python code. Under a built-in id it is given that agent's flags."""
    script = folder / "stand_in.py"
    script.write_text(f"import json, os, sys, time\n{textwrap.dedent(code)}")
    command = json.dumps([sys.executable, "-S", "-u", str(script)])
    return registry_of(folder, f"[agents.{agent}]\ncommand = {command}\n{toml}")[agent]


def attempt(agent, folder, ear=None, **settings):
    (folder / "tree").mkdir(exist_ok=True)
    defaults = {
        "entry": AgentEntry(agent.id),
        "prompt": "Do the task.",
        "worktree": folder / "tree",
        "lock_path": folder / "lock",
        "environment": {"PATH": os.defpath},
        "autonomy": Autonomy.AUTONOMOUS,
        "timeout_seconds": 60,
    }
    return run_agent(AgentRequest(agent=agent, **defaults | settings), ear or Ear())


def acp_stand_in(folder, code, *, agent="mine", toml='protocol = "acp"'):
    """An ACP agent, with this code laid over acp_stand_in.py."""
    base = Path(__file__).with_name("acp_stand_in.py").read_text()
    return stand_in(folder, f"{base}\n{textwrap.dedent(code)}\nserve()", agent=agent, toml=toml)
