"""Telling, from a failed command's output, what the sandbox refused it and which line would allow that."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from supervision.engine.hosts import destination_of
from supervision.engine.text import one_line
from supervision.processes.forge_tokens import holds_forge_token
from supervision.processes.sandbox import variables
from supervision.processes.sandbox.layout import HOME_KEYS, SYSTEM_KEYS, Access, Layout, is_within
from supervision.processes.sandbox.proxy import REFUSAL, is_listening

_CANT_WRITE = r"Read-only file system|EROFS"
_DENIED = r"Permission denied|EACCES|Operation not permitted|EPERM"
_ABSENT = (
    r"No such file|ENOENT|not found|can(?:no|')t (?:open|find|access|stat|create)"
    r"|does not exist|nonexistent"
)
_FILE_ERROR = re.compile(rf"(?i)^.*(?:{_CANT_WRITE}|{_DENIED}|{_ABSENT}).*", re.MULTILINE)
_WRITING = re.compile(rf"(?i){_CANT_WRITE}|\b(?:creat|mkdir|touch|writ|remov|unlink|renam)")
_PATH = re.compile(
    r"""(?<=['"`‘])(?:\.\.)?/[^'"`’\n]+(?=['"`’])|(?<![\w.:/~'"`‘-])(?:\.\.)?/[^\s:'"`,;()]+"""
)
_PROXY_ERROR = re.compile(
    rf"(?i){REFUSAL}|(?:tunnel|proxy|CONNECT).{{0,80}}\b403\b|\b403\b.{{0,80}}(?:tunnel|proxy)"
    r"|returned error: 403"
)
_NETWORK_ERROR = (
    r"(?i:\b403\b|Forbidden|tunnel|proxy ?error|ENOTFOUND|EAI_AGAIN|resolve|name resolution|unreachable"
    r"|fetch failed|failed to (?:fetch|download|connect))"
)
_CONNECTION_REFUSED = re.compile(r"(?i)connection refused|ECONNREFUSED|(?:could ?n.t|failed to) connect")
_LOCAL_PORT = re.compile(r"""(?i)(?:localhost|127\.0\.0\.1|::1\]?|\bport)["']?[\s:=,/]{1,3}(\d{2,5})\b""")
_UNRESOLVED = re.compile(
    r"""(?:getaddrinfo EAI_AGAIN|Could not resolve host(?:name)?:?|Failed to resolve) ["']?"""
    r"""([\w-]+(?:\.[\w-]+)+)"""
)
_UNSET = r"(?i:KeyError|not set|unset|unbound|missing|required|undefined|not defined|not found|\bset\b)"
_KEY_FILE = re.compile(
    r"(?i)(^|/)(\.env[^/]*|id_[^/]+|\.npmrc|[^/]*(secret|credential|token|passw|keys?\b)[^/]*)(/|$)"
    r"|\.(pem|p12|pfx|kdbx)$|(docker|podman|containerd)\.sock$|/\.git(/|$)"
)
_CONTROL_PORTS = (22, 2375, 2376)
_MOST_LINES = 200
_MOST_REFUSALS = 3

_ANY_REFUSAL = re.compile(
    rf"(?i){_CANT_WRITE}|{_DENIED}|{_ABSENT}|{_NETWORK_ERROR}|connect|refused|non-zero exit|Command failed"
)


@dataclass(frozen=True)
class Refusal:
    problem: str
    fix: str
    subject: str  # This is the path, host, port or variable, as the output has it.

    def __str__(self) -> str:
        return f"{self.problem} {self.fix}"

    def explains(self, message: str) -> bool:
        """Says whether a test that failed with this message may have done so for this refusal."""
        return self.subject in message or bool(_ANY_REFUSAL.search(message))


@dataclass(frozen=True)
class Limits:
    """What one command was kept from."""

    folder: str
    home: str
    withheld: Mapping[str, str]
    agent: str | None = None
    layout: Layout | None = None  # There is none while the sandbox is off.
    off_limits: Sequence[str] = ()  # No line is offered for these, or for what holds them.
    open_ports: Sequence[int] | None = None  # There are none to speak of where the network is open.
    hosts: Sequence[str] = ()
    refused_hosts: Sequence[str] = ()
    checkout: str | None = None
    given: str = ""  # This is its command line and listed variables, which may name a port.


def find_refusals(output: str, limits: Limits) -> list[Refusal]:
    """Only what the output complains of counts: a program may be refused much that it can do without."""
    found = [
        each for finder in (_hosts, _names, _ports, _paths, _variables) for each in finder(output, limits)
    ]
    return list({each.fix: each for each in found}.values())[:_MOST_REFUSALS]


def _line(key: str, value: str | int, limits: Limits) -> str:
    line = f"`{key} = [{json.dumps(value, ensure_ascii=False)}]`"
    if limits.agent and key in ("hosts", "write", "read", "pass_env"):
        return f"To allow it, add {line} under [agents.{limits.agent}] in agents.toml."
    place = "at the top of" if key == "pass_env" else "under [sandbox] in"
    return f"To allow it, add {line} {place} zqk.toml."


def _hosts(output: str, limits: Limits) -> Iterator[Refusal]:
    refused = [each for each in map(destination_of, limits.refused_hosts) if each]
    named = [each for each in refused if re.search(rf"(?<![\w.-]){re.escape(each.host)}(?![\w-])", output)]
    if not _PROXY_ERROR.search(output) and not (named and re.search(_NETWORK_ERROR, output)):
        return
    for each in named or refused:
        fix = (
            _line("ports", each.port or 80, limits) if each.is_loopback else _line("hosts", str(each), limits)
        )
        yield Refusal(f"The sandbox refused a connection to {each}.", fix, each.host)


def _names(output: str, limits: Limits) -> Iterator[Refusal]:
    """A program that goes round the proxy can't even look a name up."""
    if limits.open_ports is None:
        return
    listed = [each for each in map(destination_of, limits.hosts) if each]
    for name in _UNRESOLVED.findall(output):
        wanted = destination_of(f"https://{name}")
        if wanted is None or name.endswith((".invalid", ".test", ".example")):
            continue
        fix = _line("hosts", wanted.host, limits)
        if any(each.covers(wanted) for each in listed):
            fix = 'It is listed, so have the program use HTTPS_PROXY, or set `mode = "files"`.'
        yield Refusal(f"The sandbox has no direct route to {wanted.host}.", fix, wanted.host)


def _ports(output: str, limits: Limits) -> Iterator[Refusal]:
    """A port counts if the output or the command names it, and a server has it on this machine."""
    if limits.open_ports is None or not _CONNECTION_REFUSED.search(output):
        return
    named = _LOCAL_PORT.findall(output) or _LOCAL_PORT.findall(limits.given)
    for port in list(dict.fromkeys(map(int, named)))[:_MOST_LINES]:
        if 0 < port < 65536 and port not in (*limits.open_ports, *_CONTROL_PORTS) and is_listening(port):
            problem = f"The sandbox has a loopback of its own, so this machine's port {port} is closed to it."
            yield Refusal(problem, _line("ports", port, limits), str(port))


def _paths(output: str, limits: Limits) -> Iterator[Refusal]:
    if limits.layout is None:
        return
    for line in _FILE_ERROR.findall(output)[-_MOST_LINES:]:
        line = line[:2000].replace("\0", "")
        for written in _PATH.findall(line):
            path = os.path.realpath(os.path.join(limits.folder, written.rstrip(".")))
            if key := _lacking_access(path, line, limits.layout):
                yield _path_refusal(key, path, written, limits)


def _lacking_access(path: str, line: str, layout: Layout) -> str | None:
    """It must have been possible outside: a test may be checking what happens where it isn't."""
    access = layout.access(path)
    exists = os.path.exists(path)
    is_the_complainer = os.path.realpath(line.partition(":")[0]) == path  # As in "/bin/sh: ...".
    if access is Access.WRITE or is_within(path, ["/proc", "/sys", "/dev"]) or path == "/":
        return None
    if access is Access.READ and is_the_complainer:
        return None
    if re.search(rf"(?i){_CANT_WRITE}|{_DENIED}", line):
        was_opened = access is Access.READ and re.search("Errno 13|EACCES", line)
        if _WRITING.search(line) or was_opened or not exists:
            nearest = next(each for each in (path, *map(str, Path(path).parents)) if os.path.exists(each))
            return "write" if os.access(nearest, os.W_OK) else None
    if access is not Access.HIDDEN or os.path.dirname(path) == "/tmp":  # Its own /tmp may lack anything.
        return None
    if _WRITING.search(line):
        return "write" if os.access(os.path.dirname(path), os.W_OK) else None
    return "read" if os.access(path, os.R_OK) else None


def _path_refusal(key: str, path: str, written: str, limits: Limits) -> Refusal:
    parent = os.path.dirname(path)
    keys = [*SYSTEM_KEYS, *(f"{limits.home}/{name}" for name in HOME_KEYS)]
    guarded = [*keys, *limits.off_limits, limits.home]
    grant = path
    if key == "write" and not os.path.isdir(path) and not any(is_within(each, [parent]) for each in guarded):
        grant = parent
    shown = one_line(_from_home(path, limits.home), 300)
    problem = f"The sandbox refused to let it {key} {shown}."
    if limits.checkout and is_within(path, [limits.checkout]):
        fix = "A run has its own copy of the project: use a relative path, and `copy` for an ignored file."
        return Refusal(problem, fix, written)
    holds_keys = is_within(path, [*keys, *limits.off_limits]) or _KEY_FILE.search(shown)
    if holds_keys or any(is_within(each, [grant]) for each in guarded):
        fix = f"Allowing {shown} could expose keys, so have the command do without it."
        return Refusal(problem, fix, written)
    return Refusal(problem, _line(key, _from_home(grant, limits.home), limits), written)


def _from_home(path: str, home: str) -> str:
    return f"~{path.removeprefix(home)}" if is_within(path, [home]) else path


def _variables(output: str, limits: Limits) -> Iterator[Refusal]:
    for name, value in limits.withheld.items():
        lines = re.findall(rf"(?m)^.*\b{re.escape(name)}\b.*", output) if name in output else []
        if not any(re.search(_UNSET, line) for line in lines):
            continue
        problem = f"The sandbox withheld the variable {name}."
        if holds_forge_token(name, value):
            fix = "It holds the forge's token, which no program gets. Give this one a token of its own."
            yield Refusal(problem, fix, name)
        elif variables.is_database(name, value) or (limits.agent and not variables.leads_outside(name)):
            yield Refusal(problem, _line("pass_env", name, limits), name)
        else:
            fix = f"Agents could read {name} if it were in `pass_env`, so set a test value in the command."
            yield Refusal(problem, fix, name)
