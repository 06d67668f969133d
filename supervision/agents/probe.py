"""Whether an agent could start now, found without giving it any work."""

import re
import tempfile
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from supervision.agents import chat
from supervision.agents.agent import Agent, Obstacle
from supervision.agents.billing import Billing, billing_of
from supervision.agents.endpoint import Endpoint
from supervision.engine.stages import Autonomy
from supervision.engine.text import one_line
from supervision.processes.environment import user_environment
from supervision.processes.launcher import LaunchOptions, capture
from supervision.processes.masking import Masker
from supervision.processes.sandbox.grants import UNCONFINED, Purpose

VERSION_SECONDS = 20.0
_VERSION = re.compile(r"\d+\.\d+(?:\.\d+)?(?:-[0-9A-Za-z]+(?:\.[0-9A-Za-z]+)*)?")


@dataclass(frozen=True)
class Probe:
    agent: str
    installed: bool
    path: str = ""  # the program, or the local agent's server
    version: str = ""  # empty where it can't be told
    billing: Billing = Billing.UNKNOWN
    billing_reason: str = ""
    problem: str = ""  # why it can't run; an installed agent may have one too
    fix: str = ""

    @property
    def is_ready(self) -> bool:
        return not self.problem


def probe_all(agents: Iterable[Agent], environment: Mapping[str, str] | None = None) -> list[Probe]:
    with ThreadPoolExecutor(max_workers=6) as pool:
        return list(pool.map(lambda agent: probe(agent, environment), agents))


def probe(agent: Agent, environment: Mapping[str, str] | None = None) -> Probe:
    """Asks a built-in program for its version, or the local agent's server for its models."""
    inherited = user_environment() if environment is None else environment
    env = agent.environment(
        {k: v for k, v in inherited.items() if not k.startswith("ZQK_")}, Autonomy.ASSISTED
    )
    with tempfile.TemporaryDirectory(prefix="zqk-probe-") as folder:
        program = agent.locate(env, Path(folder))
        if isinstance(program, Obstacle):
            return _absent(agent, program)
        found = Probe(agent.id, True, str(program), "", *_billing(agent, env))
        if agent.endpoint:
            return _ask_server(found, agent.endpoint, env)
        if not agent.program.tells_version:  # an unknown program might take the flag for a task
            return found
        return _ask_version(found, [str(program), *agent.program.command[1:], "--version"], Path(folder), env)


def _absent(agent: Agent, obstacle: Obstacle) -> Probe:
    name = agent.program.command[0]
    if "/" in name and not name.startswith(("/", "~")):  # it is looked for in each run's worktree
        return Probe(agent.id, True, name)
    return Probe(agent.id, False, problem=obstacle.problem, fix=obstacle.fix)


def _billing(agent: Agent, env: Mapping[str, str]) -> tuple[Billing, str]:
    if agent.profile.is_free:
        return Billing.FREE, "Its provider is local."
    if agent.endpoint and agent.endpoint.api_key_env:
        return Billing.API_KEY, f"It sends the key in {agent.endpoint.api_key_env}."
    return billing_of(agent.program.billing, env)


def _ask_server(found: Probe, endpoint: Endpoint, env: Mapping[str, str]) -> Probe:
    found = replace(found, path=endpoint.base_url)
    try:
        chat.check(endpoint, env)
    except chat.ChatError as error:
        fix = f"Start the model's server, and check [agents.{found.agent}] in agents.toml."
        return replace(found, problem=Masker.for_environment(env).mask(str(error)), fix=fix)
    return found


def _ask_version(found: Probe, argv: list[str], folder: Path, env: Mapping[str, str]) -> Probe:
    fix = "Run it in a terminal to see what it lacks, or install it again."
    try:
        answer = capture(
            argv,
            folder=folder,
            purpose=Purpose.PROBE,
            options=LaunchOptions(env, UNCONFINED),
            timeout=VERSION_SECONDS,
        )
    except OSError as error:
        return replace(found, problem=f"Can't start {argv[0]}: {error.strerror}.", fix=fix)
    if answer.exit_code:
        said = one_line(Masker.for_environment(env).mask(answer.stderr or answer.stdout))
        return replace(
            found, problem=f"`--version` exited with status {answer.exit_code}. {said}".strip(), fix=fix
        )
    version = _VERSION.search(answer.stdout)
    return replace(found, version=version[0] if version else "")
