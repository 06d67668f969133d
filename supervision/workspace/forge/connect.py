"""Making the client for a checkout."""

import re
import shutil

from supervision.engine.forge_settings import ForgeSettings
from supervision.processes.environment import user_environment
from supervision.processes.forge_tokens import withhold
from supervision.workspace.forge.address import ForgeAddress, NoForge, find_address
from supervision.workspace.forge.cache import Cache
from supervision.workspace.forge.client import ForgeClient
from supervision.workspace.forge.errors import ForgeRefused
from supervision.workspace.forge.gitea import Gitea
from supervision.workspace.forge.github import GitHub
from supervision.workspace.forge.transport import Token
from supervision.workspace.git.command import run_program
from supervision.workspace.git.repository import Repository


def connect(
    repository: Repository, settings: ForgeSettings, *, cache: Cache | None = None, remote: str = "origin"
) -> ForgeClient:
    """Sends nothing yet. Use the result in a `with`. Raises ForgeRefused if there is no forge or no token."""
    address = find_address(repository, settings, remote)
    token = _from_variable(settings.token_env) if settings.token_env else _from_gh(address, repository)
    if not re.fullmatch(r"[\w.~+/=-]+", token.value, re.ASCII):
        raise ForgeRefused(
            f"What {token.source} holds is not a token. Give it the token alone, with no quotes."
        )
    if settings.is_set:  # Without [forge], gh's variables may be there as Copilot's key.
        withhold(token.source, token.value)
    client = GitHub if address.kind == "github" else Gitea
    return client(address, token, {} if cache is None else cache, settings.bots)


def _from_variable(name: str) -> Token:
    if value := user_environment().get(name, "").strip():
        return Token(value, name)
    raise ForgeRefused(
        f"The variable {name}, which `token_env` under [forge] names, is not set where ZQK runs. "
        "Export the token in it, then start ZQK again."
    )


def _from_gh(address: ForgeAddress, repository: Repository) -> Token:
    fix = "name the variable that holds one in `token_env`, under [forge] in zqk.toml"
    if address.kind != "github":
        raise NoForge(f"There is no token for {address.host}. Make one there, and {fix}.")
    if shutil.which("gh"):
        done = run_program(
            ["gh", "auth", "token", "--hostname", address.host], repository.root, {}, timeout=30
        )
        if done.code == 0 and done.output.strip():
            return Token(done.output.strip(), "gh's sign-in")
        if "unknown command" in done.errors + done.output:
            raise NoForge(f"This `gh` is too old to give its token. Upgrade it, or {fix}.")
    raise NoForge(f"There is no token for {address.host}. For GitHub, run `gh auth login`. Or {fix}.")
