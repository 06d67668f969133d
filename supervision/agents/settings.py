"""One [agents.ID] table of agents.toml, laid over an agent."""

import re
from dataclasses import replace
from urllib.parse import urlsplit

from supervision.agents.agent import Agent
from supervision.agents.endpoint import Endpoint
from supervision.agents.programs import TOOL_LOOP, Program, Protocol
from supervision.engine.causes import Cause
from supervision.engine.diagnosis import Signal
from supervision.engine.profiles import AgentProfile
from supervision.workspace.files.toml_files import Table

ENDPOINT_KEYS = ("base_url", "model", "api_key_env")
_KEYS = ("command", "provider", "protocol", "args", "env", "unset_env", "signals", "max_concurrent")
_PROVIDER = re.compile(r"[a-z0-9](?:[a-z0-9 ._/-]{0,62}[a-z0-9])?")
_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
# ZQK finds these itself; no wording of an agent shows them.
_NOT_SIGNALLED = (Cause.GATE_FAILED, Cause.STALLED, Cause.INTERRUPTED)


def new_agent(agent_id: str) -> Agent:
    """Until its table says otherwise, it is its own provider, and so not free."""
    return Agent(
        AgentProfile(agent_id, agent_id, known_to_openspec_ui=False),
        Program((), Protocol.TEXT, tells_version=False),
    )


def configured(agent: Agent, table: Table) -> Agent:
    table.allow_only(*_KEYS, *ENDPOINT_KEYS)
    program = _program(agent.program, table)
    agent = replace(
        agent,
        profile=_profile(agent.profile, program, table),
        program=program,
        args=table.texts("args"),
        env=_variables(table.table("env")),
        unset_env=table.texts("unset_env"),
        signals=tuple(map(_signal, table.tables("signals"))),
        max_concurrent=table.count("max_concurrent", None),
    )
    return replace(agent, endpoint=_endpoint(agent, table))


def _program(own: Program, table: Table) -> Program:
    """`command` alone keeps a built-in agent's flags. With `protocol`, it is the whole command line."""
    protocol = table.choice("protocol", [Protocol.TEXT.value, Protocol.ACP.value], None)
    if "command" not in table and not protocol:
        if own.command:
            return own
        if any(key in table for key in ENDPOINT_KEYS):
            return TOOL_LOOP
    table.require("command")
    command = table.texts("command")
    if not command[0].strip():
        raise table.refuse("command", "must start with a program's name.")
    if protocol:
        return Program(command, Protocol(protocol), tells_version=False)
    return replace(own, command=command, install="")


def _profile(own: AgentProfile, program: Program, table: Table) -> AgentProfile:
    provider = table.text("provider", own.provider).strip().lower()
    if "provider" in table and not _PROVIDER.fullmatch(provider):
        raise table.refuse("provider", 'must be a short name in plain letters, such as "acme" or "local".')
    return replace(own, provider=provider, takes_model=own.takes_model or "model" in program.options)


def _variables(table: Table) -> dict[str, str]:
    for name in table.values:
        if not _VARIABLE.fullmatch(name):
            raise table.refuse(name, "can't be a variable's name. Use letters, digits and _.")
    return {name: table.text(name, "") for name in table.values}


def _signal(table: Table) -> Signal:
    table.allow_only("cause", "pattern", "fix")
    table.require("cause", "pattern")
    cause = table.choice("cause", [cause.value for cause in Cause if cause not in _NOT_SIGNALLED], "")
    pattern = table.text("pattern", "").replace("\xa0", " ")  # as pasted from a web page
    signal = Signal(Cause(cause), pattern, table.text("fix", ""))
    try:
        matches_anything = signal.regex.search("")
    except (re.error, OverflowError, RecursionError) as error:
        problem = f"is not a regular expression: {error}. Put a backslash before a literal bracket."
        raise table.refuse("pattern", problem) from error
    if matches_anything:
        raise table.refuse("pattern", "matches empty text, so every line would fit. Make it stricter.")
    return signal


def _endpoint(agent: Agent, table: Table) -> Endpoint | None:
    given = [key for key in ENDPOINT_KEYS if key in table]
    if not given:
        return None
    if not agent.is_tool_loop:
        raise table.refuse(given[0], "is only for the local agent. Give a program its own `args` or `env`.")
    table.require("base_url")
    api_key_env = table.text("api_key_env", None)
    if api_key_env and not _VARIABLE.fullmatch(api_key_env):
        raise table.refuse("api_key_env", "must be the name of the variable that holds the key, not the key.")
    return Endpoint(_base_url(table), table.text("model", None), api_key_env)


def _base_url(table: Table) -> str:
    url = table.text("base_url", "").strip().rstrip("/").removesuffix("/chat/completions")
    try:
        parts = urlsplit(url)
        is_address = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_address = False
    if not is_address or not url.isprintable() or " " in url:
        raise table.refuse("base_url", 'must be an address such as "http://127.0.0.1:8080/v1".')
    if parts.password:
        raise table.refuse("base_url", "holds a password. Put the key in a variable, named by `api_key_env`.")
    return url if parts.path else f"{url}/v1"
