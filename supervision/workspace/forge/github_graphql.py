"""The facts that only GitHub's GraphQL has. With no ETags, an answer is kept until REST shows a change."""

import hashlib
import json
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Generic, TypeVar

import httpx
from pydantic import AwareDatetime, BaseModel

from supervision.engine.text import one_line
from supervision.workspace.forge.address import ForgeAddress
from supervision.workspace.forge.api import MAX_PAGES, Api
from supervision.workspace.forge.errors import ForgeRefused, NotFound
from supervision.workspace.forge.records import NOBODY, Account

_VIEWER = "query { viewer { login } }"
_EDITS = """
query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    subject: issue(number: $number) {
      page: userContentEdits(first: 100, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes { editedAt editor { kind: __typename login } }
      }
    }
  }
}
"""
_THREADS = """
query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) {
    subject: pullRequest(number: $number) {
      page: reviewThreads(first: 100, after: $after) {
        pageInfo { hasNextPage endCursor }
        nodes { isResolved comments(first: 100) { nodes { fullDatabaseId } } }
      }
    }
  }
}
"""

T = TypeVar("T")


@dataclass(frozen=True)
class Edit:
    by: Account
    at: datetime


class _Error(BaseModel):
    type: str = ""
    message: str = ""


class _Answer(BaseModel):
    data: dict[str, Any] | None = None
    errors: list[_Error] = []


class _PageInfo(BaseModel):
    hasNextPage: bool
    endCursor: str | None


class _Page(BaseModel):
    pageInfo: _PageInfo
    nodes: list[Any]


class _Subject(BaseModel):
    page: _Page


class _Repository(BaseModel):
    subject: _Subject


class _Actor(BaseModel):
    login: str
    kind: str = ""


class _Edit(BaseModel):
    editedAt: AwareDatetime
    editor: _Actor | None


class _Nodes(BaseModel, Generic[T]):
    nodes: list[T]


class _Comment(BaseModel):
    fullDatabaseId: int


class _Thread(BaseModel):
    isResolved: bool
    comments: _Nodes[_Comment]


class GraphQL:
    def __init__(self, api: Api, url: str, address: ForgeAddress) -> None:
        self._api = api
        self._url = httpx.URL(url)
        self._repository = {"owner": address.owner, "name": address.repository.partition("/")[2]}

    def viewer(self) -> Account:
        key = self._api.transport.key("viewer")
        text = self._api.transport.cache.get(key) or json.dumps(self._ask(_VIEWER, {}).get("viewer"))
        login = self._api.parse(text, _Actor, self._url).login
        self._api.transport.cache[key] = text
        return Account(login, is_bot=login.endswith("[bot]"))

    def edits(self, issue: int, version: str) -> list[Edit]:
        """Returns each version of an issue's text, if it has ever been edited."""
        found = self._nodes(_EDITS, issue, version, list[_Edit])
        return [Edit(_account(edit.editor), edit.editedAt) for edit in found]

    def resolved_comments(self, pull_request: int, version: str, *, fresh: bool) -> set[int]:
        threads = self._nodes(_THREADS, pull_request, version, list[_Thread], fresh=fresh)
        return {
            each.fullDatabaseId for thread in threads if thread.isResolved for each in thread.comments.nodes
        }

    def _nodes(self, query: str, number: int, version: str, shape: type[T], *, fresh: bool = False) -> T:
        """`version` is any text that changes when the answer may have."""
        transport = self._api.transport
        key = transport.key(query, str(self._repository), str(number))
        digest = hashlib.sha256(version.encode()).hexdigest()
        stored = transport.cache.get(key) or ""
        if stored.startswith(digest) and not fresh:
            return self._api.parse(stored.removeprefix(digest), shape, self._url)
        text = json.dumps(self._all_pages(query, number))
        nodes = self._api.parse(text, shape, self._url)
        transport.cache[key] = digest + text
        return nodes

    def _all_pages(self, query: str, number: int) -> list[Any]:
        nodes: list[Any] = []
        after = None
        for _ in range(MAX_PAGES):
            data = self._ask(query, {**self._repository, "number": number, "after": after})
            page = self._api.parse(json.dumps(data.get("repository")), _Repository, self._url).subject.page
            nodes += page.nodes
            if not page.pageInfo.hasNextPage:
                return nodes
            after = page.pageInfo.endCursor
        raise self._api.transport.nonsense("its pages never end")

    def _ask(self, query: str, variables: dict[str, Any]) -> dict[str, Any]:
        """GraphQL reports a failure with the status 200, perhaps beside a part of the answer."""
        transport = self._api.transport
        reply = transport.send("POST", self._url, {"query": query, "variables": variables})
        answer = self._api.parse(reply.text, _Answer, self._url)
        if not answer.errors:
            return answer.data or {}
        error = answer.errors[0]
        said = one_line(error.message, 300).rstrip(".")
        if error.type.startswith("RATE_LIMIT"):
            raise transport.rate_limited(reply, "graphql")
        if error.type == "NOT_FOUND":
            raise NotFound(f"{transport.host} says: {said}.")
        if error.type in ("FORBIDDEN", "INSUFFICIENT_SCOPES"):
            fix = f"Let the token from {transport.token.source} read issues and pull requests."
            raise ForgeRefused(f"{transport.host} forbids a query: {said}. {fix}", 403, said)
        raise transport.nonsense(said)


def _account(actor: _Actor | None) -> Account:
    if actor is None:
        return NOBODY
    # REST has this suffix on a bot's name, and GraphQL doesn't.
    return Account(f"{actor.login}[bot]", is_bot=True) if actor.kind == "Bot" else Account(actor.login)
