"""GitHub, at github.com or as an Enterprise server."""

import json
from collections.abc import Iterable
from datetime import datetime

import httpx
from pydantic import AwareDatetime, BaseModel

from supervision.workspace.forge import replies
from supervision.workspace.forge.address import ForgeAddress
from supervision.workspace.forge.api import Api, Item, Query
from supervision.workspace.forge.cache import Cache
from supervision.workspace.forge.client import ForgeClient
from supervision.workspace.forge.errors import ForgeRefused, NotFound
from supervision.workspace.forge.github_checks import GitHubChecks
from supervision.workspace.forge.github_graphql import GraphQL
from supervision.workspace.forge.records import (
    Account,
    Check,
    InlineComment,
    Issue,
    Labelling,
    Mergeability,
    MergeMethod,
    PullRequest,
)
from supervision.workspace.forge.transport import Token, Transport

# The version is pinned, since later ones drop fields from replies.
_HEADERS = {"Accept": "application/vnd.github+json", "X-GitHub-Api-Version": "2022-11-28"}
_HELD_BACK: dict[str, Mergeability] = {"behind": "behind", "blocked": "blocked", "draft": "blocked"}


class _EventLabel(BaseModel):
    name: replies.Text


class _Event(Item):
    event: str
    actor: replies.User | None
    label: _EventLabel | None = None
    created_at: AwareDatetime


class _InlineComment(replies.Comment):
    pull_request_review_id: int | None
    in_reply_to_id: int | None = None
    path: str
    line: int | None = None
    original_line: int | None = None
    diff_hunk: replies.Text = ""


def api_addresses(address: ForgeAddress) -> tuple[str, str]:
    """Returns where the REST API is, and where GraphQL is."""
    if address.is_hosted_by_github:
        return f"https://api.{address.host}", f"https://api.{address.host}/graphql"
    return f"{address.url}/api/v3", f"{address.url}/api/graphql"


class GitHub(ForgeClient):
    def __init__(self, address: ForgeAddress, token: Token, cache: Cache, bots: Iterable[str] = ()) -> None:
        rest, graphql = api_addresses(address)
        transport = Transport(
            rest, token, cache, _HEADERS, seconds_between_writes=1 if address.is_hosted_by_github else 0
        )
        api = Api(transport, size_parameter="per_page", page_size=100, short_page_is_last=True)
        super().__init__(address, api, bots)
        self._graphql = GraphQL(api, graphql, address)
        self._checks = GitHubChecks(api, self._repo)

    def me(self) -> Account:
        try:
            return super().me()
        except ForgeRefused as refusal:
            if refusal.status != 403:  # An app's token has no user.
                raise
        return self._graphql.viewer()

    def require_known_writers(self) -> None:
        self.trusts(Account(self.address.owner))

    def require_scopes(self) -> None:
        """Only a classic token has scopes. Without the right one, a write is answered with "not found"."""
        transport = self.api.transport
        scopes = transport.send("GET", self.api.url(self._repo)).headers.get("X-OAuth-Scopes")
        if scopes is not None and not {"repo", "public_repo"} & set(scopes.replace(",", " ").split()):
            raise ForgeRefused(f'The token from {transport.token.source} lacks the scope "repo". Add it.')

    def _is_writer(self, login: str) -> bool:
        return self._has_write_permission(login)

    def _issue_query(self, label: str) -> Query:
        # With the oldest first, a new issue changes only the last page.
        return {"state": "open", "labels": label, "sort": "created", "direction": "asc"}

    def labelling(self, issue: Issue, label: str) -> Labelling | None:
        events = self.api.all(f"{self._repo}/issues/{issue.number}/events", _Event)
        of_label = [each for each in events if each.label and each.label.name.casefold() == label.casefold()]
        last = max(of_label, key=lambda event: event.id, default=None)
        if last is None or last.event != "labeled":
            return None
        editors = [
            replies.account(each.actor) for each in events if each.event == "renamed" and each.id > last.id
        ]
        editors += self._editors_of_text(issue, last.created_at)
        return Labelling(last.id, replies.account(last.actor), tuple(dict.fromkeys(editors)))

    def _editors_of_text(self, issue: Issue, since: datetime) -> list[Account]:
        version = json.dumps([issue.updated_at.isoformat(), issue.body])
        return [edit.by for edit in self._graphql.edits(issue.number, version) if edit.at >= since]

    def blockers(self, issue: Issue) -> list[Issue]:
        if issue.blocker_count == 0:
            return []
        try:
            found = self.api.all(f"{self._repo}/issues/{issue.number}/dependencies/blocked_by", replies.Issue)
        except NotFound:
            if issue.blocker_count:
                raise
            self.issue(issue.number)  # An older Enterprise server has no such route.
            return []
        return [each.record() for each in found if each.state == "open"]

    def _candidates(self, branch: str, base: str) -> list[replies.PullRequest]:
        owner = self.repository().name.partition("/")[0]  # The remote may still have an earlier owner.
        query = {"state": "all", "head": f"{owner}:{branch}", "base": base}
        return self.api.all(f"{self._repo}/pulls", replies.PullRequest, query)

    def _pull_request(self, reply: replies.PullRequest) -> PullRequest:
        mergeability: Mergeability = "unknown"
        if reply.state == "open" and reply.mergeable is not None:
            mergeability = _HELD_BACK.get(reply.mergeable_state, "clean") if reply.mergeable else "conflict"
        return reply.record(reply.head.ref, mergeability)

    def _merge(self, number: int, head: str, method: MergeMethod, title: str, message: str) -> None:
        path = f"{self._repo}/pulls/{number}"
        texts = {"commit_title": title, "commit_message": message}
        fields = {"sha": head, "merge_method": method} | {key: text for key, text in texts.items() if text}
        try:
            self.api.write("PUT", f"{path}/merge", fields)
        except ForgeRefused as refusal:
            if "merge queue" not in refusal.said.lower():
                raise
            if "is in the merge queue" not in refusal.said.lower():
                self._enqueue(path, head, refusal)

    def _enqueue(self, path: str, head: str, refusal: ForgeRefused) -> None:
        try:
            self.api.write("PUT", f"{path}/merge-async", {"sha": head, "merge_action": "merge_queue"})
        except NotFound:  # An Enterprise server may lack the route.
            raise refusal from None
        except ForgeRefused as second:
            if second.status != 409:  # It was asked for already.
                raise

    def inline_comments(self, number: int, *, fresh: bool = False) -> list[InlineComment]:
        found = self.api.all(f"{self._repo}/pulls/{number}/comments", _InlineComment)
        if not found:
            return []
        unsent = {review.id for review in self._reviews(number) if review.state == "PENDING"}
        version = json.dumps([(each.id, each.updated_at.isoformat()) for each in found])
        resolved = self._graphql.resolved_comments(number, version, fresh=fresh)
        return [
            each.inline(each.path, each.line or each.original_line, each.diff_hunk)
            for each in sorted(found, key=lambda comment: comment.id)
            if each.pull_request_review_id not in unsent and not {each.id, each.in_reply_to_id} & resolved
        ]

    def checks(self, commit: str) -> list[Check]:
        return [*self._checks.of(commit), *super().checks(commit)]

    def _log_address(self, check: Check) -> httpx.URL | None:
        return self.api.url(f"{self._repo}/actions/jobs/{check.job}/logs") if check.job else None

    def rerun(self, checks: Iterable[Check]) -> bool:
        return self._checks.rerun(checks)
