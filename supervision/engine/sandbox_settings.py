"""The keys that say what the sandbox allows, which zqk.toml and agents.toml share."""

import re
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from supervision.engine.hosts import destination_of
from supervision.engine.keys import Table, Texts, key, must_be, rule
from supervision.engine.text import one_line


def _variable_names(names: tuple[str, ...]) -> tuple[str, ...]:
    # The message leaves the entry out, because it may hold the secret itself.
    if not all(re.fullmatch(r"[A-Za-z_*][\w*]*", name.strip()) for name in names):
        raise ValueError(
            'must list names of variables, such as "TEST_DATABASE_URL" or "ACME_*", with no values.'
        )
    return tuple(name.strip() for name in names)


def _hosts(hosts: tuple[str, ...]) -> tuple[str, ...]:
    for host in hosts:
        if "@" in host:
            raise ValueError("has a user or password. Give the host alone.")
        if destination_of(host) is None:
            raise ValueError(
                f'has "{one_line(host, 80)}", which is not a host. '
                'Write one as "api.example.com", "*.example.com" or "example.com:8443".'
            )
    return tuple(host.strip() for host in hosts)


def _paths(paths: tuple[str, ...]) -> tuple[str, ...]:
    expanded = tuple(re.sub(r"^\$(HOME\b|\{HOME\})", "~", path.strip()) for path in paths)
    for path in expanded:
        if not path or not path.isprintable() or re.search(r"\*|^\$|^~[^/]", path):
            raise ValueError(f'has "{one_line(path, 80)}". Name one file or folder, such as "~/data".')
    return expanded


VariableNames = Annotated[Texts, rule(_variable_names)]
Hosts = Annotated[Texts, rule(_hosts)]
Paths = Annotated[Texts, rule(_paths)]
Ports = Annotated[
    tuple[Annotated[int, Field(strict=True, ge=1024, lt=65536)], ...],
    must_be("a list of ports from 1024 to 65535, such as [5432]"),
]


@dataclass(frozen=True)
class SandboxSettings(Table):
    mode: Literal["auto", "full", "files", "off"] | None = key(
        'The tier to use. "auto" takes the best that works.', default=None, unset="as ZQK_SANDBOX says"
    )
    read: Paths = key(
        "More files and folders to read, such as `~/data`. A relative path starts at your checkout.",
        default=(),
    )
    write: Paths = key(
        "More files and folders to write, such as `~/.cache/bazel`. A missing folder is made.", default=()
    )
    hosts: Hosts = key(
        "More hosts to reach: `api.example.com` or `*.example.com` on ports 80 and 443, or "
        "`example.com:8443`.",
        default=(),
    )
    ports: Ports = key(
        "Ports of the worker's loopback to reach, from 1024 up, such as a test database's.", default=()
    )
