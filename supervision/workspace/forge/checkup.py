"""Whether a project's forge is set up to work, as `zqk doctor` and the project's page report it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal
from urllib.parse import quote

from supervision.engine.errors import Refused
from supervision.engine.forge_settings import ForgeSettings
from supervision.engine.spelling import nearest
from supervision.engine.text import counted, first_few, one_line
from supervision.processes.environment import user_environment
from supervision.workspace.forge.client import ForgeClient
from supervision.workspace.forge.connect import connect
from supervision.workspace.forge.errors import ForgeRefused, ForgeUnavailable, NotFound
from supervision.workspace.forge.records import ForgeRepository
from supervision.workspace.git.repository import Repository

_NO_SUCH_NUMBER = 999_999_999


@dataclass(frozen=True)
class Finding:
    subject: str
    verdict: Literal["ok", "warning", "problem"]
    text: str


def check_forge(repository: Repository, settings: ForgeSettings) -> list[Finding]:
    """It changes nothing there. It stops at a finding that would make the later ones meaningless."""
    findings: list[Finding] = []
    try:
        with connect(repository, settings) as client:
            for finding in _findings(client, settings):
                findings.append(finding)  # An outage must not lose the earlier ones.
    except Refused as refusal:
        findings.append(Finding("Connection", "problem", str(refusal)))
    return findings


def _findings(client: ForgeClient, settings: ForgeSettings) -> Iterator[Finding]:
    found = client.repository()
    source = client.api.transport.token.source
    yield _tried("Account", lambda: f"{one_line(client.me().login)}, with the token from {source}.")
    yield _standing(client, found)
    yield _tried("Pull requests", lambda: _pull_request_rights(client))
    yield _tried("Checks", lambda: _check_rights(client, found))
    if settings.label:
        yield _tried("Issues", lambda: _issue_rights(client, found))
        yield _tried("Label", lambda: _label(client, found, settings.label or ""))
    token = client.api.transport.token.value
    copies = sorted(name for name, value in user_environment().items() if token in value and name != source)
    if copies and settings.token_env:
        text = f"{first_few(copies, 5)} has the same token, so that is withheld from agents and gates too."
        yield Finding("Token", "warning", f"{text} Give a program that needs one a token of its own.")


def _tried(subject: str, check: Callable[[], str]) -> Finding:
    try:
        return Finding(subject, "ok", check())
    except ForgeUnavailable:
        raise
    except Refused as refusal:
        return Finding(subject, "problem", str(refusal))


def _standing(client: ForgeClient, found: ForgeRepository) -> Finding:
    if found.is_archived:
        return Finding("Repository", "problem", f"{found.url} is archived, so nothing can be written to it.")
    if found.can_write is False:
        fix = "Add it as a collaborator with write access."
        return Finding("Repository", "problem", f"The token's account may only read {found.url}. {fix}")
    if found.name.casefold() != client.address.repository.casefold():
        text = f"It is now {found.url}, and each request is redirected. Correct the remote, and [forge]."
        return Finding("Repository", "warning", text)
    return Finding(
        "Repository", "ok", f"{found.url}, whose default branch is {one_line(found.default_branch)}."
    )


def _pull_request_rights(client: ForgeClient) -> str:
    """No forge lists a token's rights. But it checks them before it finds that there is no such number."""
    client.require_scopes()
    with suppress(NotFound):
        client.edit_pull_request(_NO_SUCH_NUMBER, body="")
    return "Writing to them is not refused."


def _check_rights(client: ForgeClient, found: ForgeRepository) -> str:
    try:
        client.checks(quote(found.default_branch, safe=""))
    except NotFound:
        raise ForgeRefused(f"{found.url} has no branch {one_line(found.default_branch)}. Push it.") from None
    return "They can be read."


def _issue_rights(client: ForgeClient, found: ForgeRepository) -> str:
    if not found.has_issues:
        raise ForgeRefused(f"{found.url} has its issues turned off. Turn them on, or remove `label`.")
    with suppress(NotFound):
        client.close_issue(_NO_SUCH_NUMBER)
    client.require_known_writers()
    return "Writing to them is not refused, and the forge says who may write."


def _label(client: ForgeClient, found: ForgeRepository, label: str) -> str:
    names = client.labels()
    if label.casefold() not in (name.casefold() for name in names):
        guess = nearest(label, names)
        fix = f'Did you mean "{one_line(guess)}"?' if guess else f"Create it at {found.url}/labels."
        raise ForgeRefused(f'{found.name} has no label "{label}", so no issue would be taken. {fix}')
    return f'"{label}" is on {counted(len(client.labelled_issues(label)), "open issue")}.'
