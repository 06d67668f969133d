"""Declares every key of agents.toml, and lays an [agents.ID] table over its agent."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import urlsplit

from supervision.agents.agent import Agent
from supervision.agents.endpoint import Endpoint
from supervision.agents.programs import TOOL_LOOP, Program, Protocol
from supervision.engine.causes import Cause
from supervision.engine.diagnosis import Signal
from supervision.engine.keys import (
    MISSING,
    BadKey,
    Count,
    Flag,
    KeyVariable,
    Price,
    RequiredText,
    Table,
    Text,
    Texts,
    key,
    named_tables,
    rule,
    wrong_type,
)
from supervision.engine.profiles import BUILT_IN_PROFILES, AgentProfile
from supervision.engine.sandbox_settings import Hosts, Paths, VariableNames
from supervision.engine.spelling import correction, nearest
from supervision.engine.text import one_line
from supervision.workspace.files.text import read_text
from supervision.workspace.files.toml_files import InvalidKey, parse_toml, validate_toml

_AGENT_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}")
_RESERVED_IDS = ("supervisor", "vscode-chat")  # The audit trail and OpenSpec-UI give these a meaning.
_PROVIDER = re.compile(r"[a-z0-9](?:[a-z0-9 ._/-]{0,62}[a-z0-9])?")
_VARIABLE = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
# ZQK finds these itself; no wording of an agent shows them.
_NOT_SIGNALLED = (Cause.GATE_FAILED, Cause.STALLED, Cause.INTERRUPTED)


def _signalled_cause(cause: str) -> str:
    allowed = [each.value for each in Cause if each not in _NOT_SIGNALLED]
    if cause not in allowed:
        raise ValueError(wrong_type(" or ".join(f'"{each}"' for each in allowed), cause))
    return cause


def _regular_expression(written: str) -> str:
    pattern = written.replace("\xa0", " ")  # Text pasted from a web page has no-break spaces.
    try:
        matches_anything = Signal(Cause.UNKNOWN, pattern).regex.search("")
    except (re.error, OverflowError, RecursionError) as error:
        raise ValueError(
            f"is not a regular expression: {error}. Put a backslash before a literal bracket."
        ) from error
    if matches_anything:
        raise ValueError("matches empty text, so every line would fit. Make it stricter.")
    return pattern


def _command_line(words: tuple[str, ...]) -> tuple[str, ...]:
    if not words:
        raise ValueError(MISSING)
    if not words[0].strip():
        raise ValueError("must start with a program's name.")
    return words


def _provider(written: str) -> str:
    provider = written.strip().lower()
    if not _PROVIDER.fullmatch(provider):
        raise ValueError('must be a short name in plain letters, such as "acme" or "local".')
    return provider


def _variables(variables: dict[str, str]) -> dict[str, str]:
    for name in variables:
        if not _VARIABLE.fullmatch(name):
            raise BadKey(name, problem="can't be a variable's name. Use letters, digits and _.")
    return variables


def _base_url(written: str) -> str:
    url = written.strip().rstrip("/").removesuffix("/chat/completions")
    try:
        parts = urlsplit(url)
        is_address = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_address = False
    if not is_address or not url.isprintable() or " " in url:
        raise ValueError('must be an address such as "http://127.0.0.1:8080/v1".')
    if parts.password:
        raise ValueError("holds a password. Put the key in a variable, named by `api_key_env`.")
    if not parts.path:
        return f"{url}/v1"
    return url


def _full_paths(paths: tuple[str, ...]) -> tuple[str, ...]:
    for path in paths:
        if not path.startswith(("/", "~")):
            raise ValueError(f'has "{one_line(path, 80)}". Give a full path, or one that starts with ~/.')
    return paths


def _without_repeats(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(names))


@dataclass(frozen=True)
class SignalTable(Table):
    cause: Annotated[RequiredText, rule(_signalled_cause)] = key(
        'The cause that it shows, such as "quota-exhausted".'
    )
    pattern: Annotated[RequiredText, rule(_regular_expression)] = key(
        "A regular expression, which ignores case."
    )
    fix: Text = key("What to tell the person to do.", default="")


@dataclass(frozen=True)
class AgentTable(Table):
    command: Annotated[Texts, rule(_command_line)] = key(
        "The program and its arguments, with no shell. A relative path starts at the worktree. For a "
        "built-in agent it replaces the program and keeps the flags, unless `protocol` is set too.",
        default=(),
    )
    provider: Annotated[Text, rule(_provider)] = key(
        'This decides which keys and hosts the agent gets, and what a switch to it needs. "local" costs '
        "nothing.",
        default="",
        unset="a built-in agent's own, else the id",
    )
    protocol: Literal["text", "acp"] | None = key(
        'With "text" the prompt goes to standard input and exit 0 is success; the built-in programs\' JSON '
        'streams are recognised. "acp" is the Agent Client Protocol.',
        default=None,
        unset='`"text"`',
    )
    args: Texts = key("More arguments.", default=())
    env: Annotated[dict[str, Text], rule(_variables)] = key("Variables to set.", default_factory=dict)
    unset_env: Texts = key("Variables to remove.", default=())
    pass_env: VariableNames = key("Like `pass_env` in zqk.toml, for this agent alone.", default=())
    hosts: Hosts = key("Like `sandbox.hosts`, for this agent alone.", default=())
    read: Annotated[Paths, rule(_full_paths)] = key(
        "Like `sandbox.read`, for this agent alone. Give full paths.", default=()
    )
    write: Annotated[Paths, rule(_full_paths)] = key(
        "Like `sandbox.write`, for this agent alone. Give full paths.", default=()
    )
    signals: tuple[SignalTable, ...] = key(
        "A signal is wording that shows the cause of a failure. Yours are tried before the built-in ones.",
        default=(),
    )
    max_concurrent: Count | None = key(
        "How many attempts of this agent may run at once.", default=None, unset="no limit"
    )
    usd_per_attempt: Price | None = key(
        "What a turn that reports no cost is charged.", default=None, unset="unknown"
    )
    base_url: Annotated[RequiredText, rule(_base_url)] | None = key(
        "The local agent's OpenAI-compatible server.", default=None
    )
    model: Text | None = key(
        "The model to ask that server for. A harness's `model` outranks it.", default=None
    )
    api_key_env: KeyVariable = key("The name of the variable that holds that server's key.", default=None)

    @property
    def endpoint_keys(self) -> list[str]:
        """These are the keys for a model server that the table sets."""
        return [each.name for each in fields(Endpoint) if getattr(self, each.name) is not None]


@dataclass(frozen=True)
class Overnight(Table):
    fallback: Annotated[Texts, rule(_without_repeats)] = key("The agents to switch to, in order.", default=())
    allow_provider_change: Flag = key("Allow a fallback from another provider.", default=False)
    allow_cost_increase: Flag = key("Allow a fallback that isn't local.", default=False)


@dataclass(frozen=True)
class AgentsFile(Table):
    agents: Annotated[dict[str, AgentTable], named_tables("agents")] = key(
        "Each table adjusts a built-in agent, or adds one of your own under that id.", default_factory=dict
    )
    overnight: Overnight = key(
        "A change that is written with the overnight preset gets these fallbacks for every stage.",
        default_factory=Overnight,
    )

    def check(self) -> None:
        for name, table in self.agents.items():
            if name not in BUILT_IN_PROFILES:
                _check_new_agent(name, table)
        known = dict.fromkeys([*BUILT_IN_PROFILES, *self.agents])
        for name in self.overnight.fallback:
            if name not in known:
                problem = f'names no agent "{one_line(name, 80)}". {correction(name, known)}'
                raise BadKey("overnight", "fallback", problem=problem)


def read_agents_file(path: Path, built_in: Mapping[str, Agent]) -> tuple[dict[str, Agent], Overnight]:
    """Returns every agent, with the file's tables laid over the built-in ones."""
    file = validate_toml(AgentsFile, parse_toml(read_text(path), path), path)
    agents = dict(built_in)
    for name, table in file.agents.items():
        try:
            agents[name] = _configured(agents.get(name) or _new_agent(name), table)
        except BadKey as error:
            raise InvalidKey(path, ("agents", name, *error.keys), str(error)) from None
    return agents, file.overnight


def _check_new_agent(name: str, table: AgentTable) -> None:
    if not _AGENT_ID.fullmatch(name) or name in _RESERVED_IDS:
        problem = "can't be an agent's id. Choose another, of up to 64 letters, digits and ._-"
        raise BadKey("agents", name, problem=problem)
    if table.command or table.endpoint_keys:
        return
    if meant := nearest(name, BUILT_IN_PROFILES):
        problem = f'is not a built-in agent, and has no `command`. Did you mean "{meant}"?'
        raise BadKey("agents", name, problem=problem)


def _new_agent(agent_id: str) -> Agent:
    """Until its table says otherwise, a new agent is its own provider, and so it is not free."""
    return Agent(
        AgentProfile(agent_id, agent_id.lower(), known_to_openspec_ui=False),
        Program((), Protocol.TEXT, tells_version=False),
    )


def _configured(agent: Agent, table: AgentTable) -> Agent:
    program = _program(agent.program, table)
    profile = replace(
        agent.profile,
        provider=table.provider or agent.profile.provider,
        takes_model=agent.profile.takes_model or "model" in program.options,
        usd_per_attempt=table.usd_per_attempt,
    )
    agent = replace(
        agent,
        profile=profile,
        program=program,
        args=table.args,
        env=table.env,
        unset_env=table.unset_env,
        pass_env=table.pass_env,
        hosts=table.hosts,
        read=table.read,
        write=table.write,
        signals=tuple(Signal(Cause(each.cause), each.pattern, each.fix) for each in table.signals),
        max_concurrent=table.max_concurrent,
    )
    return replace(agent, endpoint=_endpoint(agent, table))


def _program(own: Program, table: AgentTable) -> Program:
    """`command` alone keeps a built-in agent's flags. With `protocol`, it is the whole command line."""
    if table.command and table.protocol:
        return Program(table.command, Protocol(table.protocol), tells_version=False)
    if table.command:
        return replace(own, command=table.command, install="")
    if own.command and not table.protocol:
        return own
    if table.endpoint_keys and not table.protocol:
        return TOOL_LOOP
    raise BadKey("command", problem=MISSING)


def _endpoint(agent: Agent, table: AgentTable) -> Endpoint | None:
    if not table.endpoint_keys:
        return None
    if not agent.is_tool_loop:
        problem = "is only for the local agent. Give a program its own `args` or `env`."
        raise BadKey(table.endpoint_keys[0], problem=problem)
    if table.base_url is None:
        raise BadKey("base_url", problem=MISSING)
    return Endpoint(table.base_url, table.model, table.api_key_env)
