"""Widening a project's sandbox for one agent: its program, its provider and its own state, and no other's."""

import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from supervision.agents.agent import Agent
from supervision.agents.providers import PROVIDERS, REGION_VARIABLES, Provider, State
from supervision.engine.profiles import BUILT_IN_PROFILES, LOCAL_PROVIDER, AgentEntry
from supervision.processes.sandbox.files import home_of
from supervision.processes.sandbox.grants import Sandbox
from supervision.processes.sandbox.tiers import Tier
from supervision.processes.sandbox.tool_settings import read_settings

_ADDRESS = re.compile(r"""https?://[^\s"',\\]+""")
_SERVER_IN_SETTINGS = re.compile(
    r"""(?i)(?:base_?url|\burl|endpoint)["']?\s*[=:]\s*["']?(https?://[^\s"',\\]+)"""
)
_KEY_IN_SETTINGS = re.compile(r"""(?:env_key|token_env_var)\s*=\s*["'](\w+)|\{env:(\w+)\}""")
_PROVIDER_OF_MODEL = re.compile(r'model"\s*:\s*"([\w-]+)/')
_SIGNED_IN_TO = re.compile(r'"([\w-]+)"\s*:\s*\{\s*"type"')
_EMPTY_SETTINGS = {".json": "{}\n", ".jsonc": "{}\n", ".toml": "", "mcp-config.json": '{"mcpServers": {}}\n'}
_KEYCHAIN = ("Library/Keychains", "Library/Keychains/login.keychain-db")


def agent_sandbox(sandbox: Sandbox, agent: Agent, entry: AgentEntry, env: Mapping[str, str]) -> Sandbox:
    """`env` is the agent's whole environment, before it is filtered."""
    home = Path(home_of(env))
    own = _own_providers(agent)
    states = own_states(agent, env)
    if sandbox.tier is Tier.FULL:
        _make_missing_settings(states)
    settings = [folder / name for folder, state in states.items() for name in state.settings]
    configured = "\n".join([*map(read_settings, settings), env.get("OPENCODE_CONFIG_CONTENT", "")])
    providers = [*own, *_further_providers(own, entry, env, configured, list(states))]
    variables = _variables(agent, providers, configured, env)
    keychain = [home / name for name in _KEYCHAIN if states and sys.platform == "darwin"]
    reads = [home / name for provider in own for name in provider.reads]
    if "GOOGLE_APPLICATION_CREDENTIALS" in variables and env.get("GOOGLE_APPLICATION_CREDENTIALS"):
        reads.append(Path(env["GOOGLE_APPLICATION_CREDENTIALS"]).absolute())
    return replace(
        sandbox,
        agent=agent.id,
        programs=(*sandbox.programs, *_named_paths(agent)),
        read=(*sandbox.read, *reads, *(_expanded(path, home) for path in agent.read)),
        write=(*sandbox.write, *states, *keychain, *(_expanded(path, home) for path in agent.write)),
        read_only=tuple(settings),
        hosts=(*sandbox.hosts, *_hosts(agent, providers, configured, env)),
        pass_env=(*sandbox.pass_env, *variables),
    )


def own_states(agent: Agent, env: Mapping[str, str]) -> dict[Path, State]:
    """Returns the folders that its program keeps. A program of the user's gets only those that exist."""
    own = _own_providers(agent)
    home = Path(home_of(env))
    states = {_folder_of(state, env, home): state for provider in own for state in provider.states}
    if any(_is_its_program(agent, provider) for provider in own):
        return states
    return {folder: state for folder, state in states.items() if folder.is_dir()}


def _own_providers(agent: Agent) -> list[Provider]:
    """An entry of the user's may name a provider, or start a program that has one."""
    name = agent.profile.provider
    found = [each for key, each in PROVIDERS.items() if key == name or _is_its_program(agent, each)]
    if name not in PROVIDERS and name != LOCAL_PROVIDER:
        prefix = re.sub(r"\W", "_", name).upper()
        found.append(Provider((f"{prefix}_API_KEY", f"{prefix}_API_BASE", f"{prefix}_BASE_URL")))
    if agent.is_tool_loop:  # It has its own `base_url` and `api_key_env`.
        return []
    return found


def _is_its_program(agent: Agent, provider: Provider) -> bool:
    built_in = BUILT_IN_PROFILES.get(agent.id)
    if built_in and PROVIDERS.get(built_in.provider) is provider:
        return True
    return os.path.basename(agent.program.command[0]) in provider.programs


def _further_providers(
    own: list[Provider], entry: AgentEntry, env: Mapping[str, str], configured: str, folders: list[Path]
) -> list[Provider]:
    """Returns the providers whose models the program is set to use, besides its maker's."""
    switches = (each for provider in own for each in provider.switches.items())
    names = [name for variable, name in switches if env.get(variable, "") not in ("", "0", "false")]
    if PROVIDERS["opencode"] in own:
        chosen = [entry.model.partition("/")[0]] if entry.model else _PROVIDER_OF_MODEL.findall(configured)
        signed_in = (
            name for folder in folders for name in _SIGNED_IN_TO.findall(read_settings(folder / "auth.json"))
        )
        # With no model named, it takes the first provider that it has a key for.
        with_a_key = (name for name in PROVIDERS if env.get(f"{name.upper()}_API_KEY"))
        names += chosen or list(signed_in) or list(with_a_key)[:1]
    names = [name.removesuffix("-copilot") for name in names]
    return [PROVIDERS.get(name) or Provider((f"{name.upper()}_API_KEY",)) for name in names]


def _variables(agent: Agent, providers: list[Provider], configured: str, env: Mapping[str, str]) -> list[str]:
    names = [name for provider in providers for name in provider.variables]
    if env.get("COPILOT_GITHUB_TOKEN") or env.get("COPILOT_PROVIDER_BASE_URL"):
        # Copilot falls back on these, but they can do far more.
        names = [name for name in names if name not in ("GH_TOKEN", "GITHUB_TOKEN")]
    names += [in_toml or in_json for in_toml, in_json in _KEY_IN_SETTINGS.findall(configured)]
    if agent.endpoint and agent.endpoint.api_key_env:
        names.append(agent.endpoint.api_key_env)
    return [*names, *agent.env, *agent.pass_env]


def _hosts(agent: Agent, providers: list[Provider], configured: str, env: Mapping[str, str]) -> list[str]:
    regions = [env[name] for name in REGION_VARIABLES if env.get(name)] or ["us-east-1"]
    hosts = [host.format(region=region) for each in providers for host in each.hosts for region in regions]
    patterns = [*(name for provider in providers for name in provider.variables), *agent.env, *agent.pass_env]
    values = [value for name, value in env.items() if any(fnmatchcase(name, each) for each in patterns)]
    hosts += _ADDRESS.findall(" ".join([*values, *agent.program.command, *agent.args]))
    hosts += _SERVER_IN_SETTINGS.findall(configured)
    return [*hosts, *agent.hosts, *([agent.endpoint.base_url] if agent.endpoint else [])]


def _named_paths(agent: Agent) -> Iterator[Path]:
    """Yields the script behind an interpreter, and any other path in the entry."""
    words = [*agent.program.command, *agent.args, *agent.env.values()]
    for word in words:
        for part in dict.fromkeys([word, *re.split(r"""[\s=:;"']+""", word)]):
            if part.startswith(("/", "~/")) and os.path.exists(path := os.path.expanduser(part)):
                yield Path(path)


def _folder_of(state: State, env: Mapping[str, str], home: Path) -> Path:
    moved = env.get(state.variable)
    return Path(moved, state.inside).absolute() if moved else home / state.usual


def _expanded(path: str, home: Path) -> Path:
    return home / path.removeprefix("~").lstrip("/") if path.startswith("~") else Path(path)


def _make_missing_settings(states: Mapping[Path, State]) -> None:
    """Only what exists can be made read-only, and an agent must not be the first to write a hook.

    Markdown and .env files are not made, since an empty one would hide the file that a program falls back on.
    """
    for folder, state in states.items():
        for path in (folder / name for name in state.settings):
            content = _EMPTY_SETTINGS.get(path.name, _EMPTY_SETTINGS.get(path.suffix))
            with suppress(OSError):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                if content is not None:
                    with path.open("x") as file:
                        file.write(content)
                elif "." not in path.name:
                    path.mkdir()
