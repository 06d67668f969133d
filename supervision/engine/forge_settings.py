"""The keys of [forge] in zqk.toml."""

import re
from dataclasses import dataclass
from typing import Annotated, Literal
from urllib.parse import urlsplit

from pydantic import Field

from supervision.engine.hosts import destination_of
from supervision.engine.keys import Duration, KeyVariable, OptionalText, Table, Texts, key, must_be, rule

ForgeKind = Literal["github", "gitea"]

# `gh auth token` answers with one of these before it looks at its stored sign-in.
GH_VARIABLES = ("GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")

_REPOSITORY = re.compile(r"(?!\.+/)[\w.-]{1,100}/(?!\.+$)[\w.-]{1,100}", re.ASCII)
_TOKEN = re.compile(r"gh[opusr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|[0-9a-f]{40}")


def is_repository_name(text: str) -> bool:
    return bool(_REPOSITORY.fullmatch(text))


def _site(url: str | None) -> str | None:
    # The messages leave the value out, because it may hold a password.
    if url is None:
        return None
    if "@" in url:
        raise ValueError("has a user or password. Give the address alone, and the token in `token_env`.")
    if not re.fullmatch(r"(?i)https?://[^\s?#*]+", url) or destination_of(url) is None:
        raise ValueError('must be the address of the forge\'s front page, such as "https://github.com".')
    parts = urlsplit(url)
    host = re.sub(r"^(?:api|www)\.(?=github\.com$)", "", parts.netloc.lower())
    return f"{parts.scheme}://{host}{re.sub(r'/api/v[13]$', '', parts.path.rstrip('/'))}"


def _repository(written: str | None) -> str | None:
    if written is None:
        return None
    name = written.strip("/").removesuffix(".git")
    if not is_repository_name(name):
        raise ValueError('must be an owner and a name, such as "team/shop". The address goes in `url`.')
    return name


def _not_a_token(name: str | None) -> str | None:
    if name and _TOKEN.fullmatch(name):
        raise ValueError("must be the name of the variable that holds the token, not the token.")
    return name


def _one_label(label: str | None) -> str | None:
    if label and ("," in label or not label.isprintable()):
        raise ValueError('must be one label with no comma, such as "zqk".')
    return label


def _at_least_a_second(seconds: float) -> float:
    if seconds < 1:
        raise ValueError('must be "1s" or longer.')
    return seconds


_Rounds = Annotated[int, Field(strict=True, ge=0, le=1000), must_be("a whole number from 0 to 1000")]


@dataclass(frozen=True)
class ForgeSettings(Table):
    kind: ForgeKind | None = key(
        'The kind of forge. "gitea" is for Forgejo too.', default=None, unset="what the host's name says"
    )
    url: Annotated[OptionalText, rule(_site)] = key(
        'The address of its front page, such as "https://github.com".',
        default=None,
        unset="from the remote origin",
    )
    repository: Annotated[OptionalText, rule(_repository)] = key(
        'The owner and the name, such as "team/shop".', default=None, unset="from the remote origin"
    )
    token_env: Annotated[KeyVariable, rule(_not_a_token)] = key(
        "The name of the token's variable. No agent, gate or hook gets it, even if `pass_env` lists it.",
        default=None,
        unset="for GitHub, gh's sign-in",
    )
    label: Annotated[OptionalText, rule(_one_label)] = key(
        "An issue that a writer gives this label becomes a change, and runs.",
        default=None,
        unset="no issue is taken",
    )
    agent: OptionalText = key("The agent that works on issues.", default=None, unset="from [defaults]")
    preset: Literal["default", "overnight"] | None = key(
        "The preset of an issue's change.", default=None, unset="from [defaults]"
    )
    every: Annotated[Duration, rule(_at_least_a_second)] = key("How often the forge is read.", default=60.0)
    merge: Literal["never", "approved"] = key(
        'With "approved", ZQK merges an issue\'s pull request once a writer approves and its checks pass.',
        default="never",
    )
    bots: Texts = key("The bots whose labels and comments count as a writer's.", default=())
    rounds: _Rounds = key("The most rounds of fixes for one pull request. With 0, there are none.", default=5)

    @property
    def is_set(self) -> bool:
        return self != ForgeSettings()

    @property
    def token_variables(self) -> tuple[str, ...]:
        """Names the variables that may hold the token."""
        if self.token_env:
            return (self.token_env,)
        return GH_VARIABLES if self.is_set and self.kind != "gitea" else ()
