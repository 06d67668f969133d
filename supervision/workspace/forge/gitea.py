"""Gitea, and Forgejo, which shares its API."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cached_property

import httpx
from pydantic import AwareDatetime, BaseModel

from supervision.workspace.forge import replies
from supervision.workspace.forge.address import ForgeAddress
from supervision.workspace.forge.api import Api, Item, Query
from supervision.workspace.forge.cache import Cache
from supervision.workspace.forge.client import ForgeClient
from supervision.workspace.forge.errors import ForgeRefused, ForgeUnavailable, NotFound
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

_PAGE_SIZE = 50
_WRITING = ("write", "admin", "owner")


class _Event(replies.Authored):
    type: str
    body: replies.Text = ""
    label: replies.Label | None = None
    created_at: AwareDatetime


class _Revision(BaseModel):
    name: str  # This is HTML that holds the time.


class _History(BaseModel):
    results: list[_Revision] | None


class _InlineComment(replies.Comment):
    pull_request_review_id: int
    path: str
    position: int = 0
    original_position: int = 0
    diff_hunk: replies.Text = ""
    resolver: replies.User | None = None


class _Team(Item):
    name: str
    permission: str
    units_map: dict[str, str] | None = None

    @property
    def can_write(self) -> bool:
        return self.permission in ("admin", "owner") or (self.units_map or {}).get("repo.code") in _WRITING


class _Job(Item):
    html_url: str


class Gitea(ForgeClient):
    def __init__(self, address: ForgeAddress, token: Token, cache: Cache, bots: Iterable[str] = ()) -> None:
        transport = Transport(f"{address.url}/api/v1", token, cache, {"Accept": "application/json"})
        # An administrator can make its pages shorter than was asked for.
        api = Api(transport, size_parameter="limit", page_size=_PAGE_SIZE, short_page_is_last=False)
        super().__init__(address, api, bots)

    def labels(self) -> list[str]:
        names = super().labels()
        with suppress(NotFound, ForgeRefused):  # The owner may be no organisation.
            names += [each.name for each in self.api.all(f"/orgs/{self.address.owner}/labels", replies.Label)]
        return names

    def require_known_writers(self) -> None:
        # The token's own account may always ask for its own permission, so that would show nothing.
        own = self.me().login
        self.trusts(Account(min(self._assignees - {own}, default=own)))

    def require_scopes(self) -> None:
        pass  # Gitea lists them only to someone with the account's password.

    def _is_writer(self, login: str) -> bool:
        """Only an administrator of the repository may ask for another's permission."""
        try:
            return self._has_write_permission(login)
        except ForgeRefused as refusal:
            if refusal.status != 403:
                raise
        if login not in self._assignees:
            return False
        # The assignees are the writers, and also the members of teams that only read.
        readers = [team for team in self._teams if not team.can_write]
        if not any(self._is_member(login, team) for team in readers):
            return True
        return any(self._is_member(login, team) for team in self._teams if team.can_write)

    @cached_property
    def _assignees(self) -> set[str]:
        return {user.login for user in self.api.get(f"{self._repo}/assignees", list[replies.User])}

    @cached_property
    def _teams(self) -> list[_Team]:
        try:
            return self.api.get(f"{self._repo}/teams", list[_Team])
        except ForgeRefused as refusal:
            if refusal.status == 405:  # A person owns the repository.
                return []
            raise

    def _is_member(self, login: str, team: _Team) -> bool:
        try:
            return any(
                user.login == login for user in self.api.all(f"/teams/{team.id}/members", replies.User)
            )
        except (NotFound, ForgeRefused) as error:
            raise ForgeRefused(
                f"Can't tell who may write to {self.address.repository}, since the token may not see "
                f'who is in the team "{team.name}". Make its account an administrator of the repository.'
            ) from error

    def _issue_query(self, label: str) -> Query:
        return {"state": "open", "type": "issues", "labels": label}

    def labelling(self, issue: Issue, label: str) -> Labelling | None:
        events = self.api.all(f"{self._repo}/issues/{issue.number}/timeline", _Event, allows_null=True)
        of_label = [each for each in events if each.label and each.label.name.casefold() == label.casefold()]
        last = max(of_label, key=lambda event: event.id, default=None)
        if last is None or last.body != "1":  # The body is empty where the label was taken off.
            return None
        editors = [each.author for each in events if each.type == "change_title" and each.id > last.id]
        editors += self._editors_of_text(issue, last.created_at)
        return Labelling(last.id, last.author, tuple(dict.fromkeys(editors)))

    def _editors_of_text(self, issue: Issue, since: datetime) -> list[Account]:
        """Only the author and writers can edit it, so the author is the one to suspect.

        The API keeps no history of the text. The page does, but shows it only to those who need no sign-in.
        """
        page = f"{self.address.url}/{self.address.repository}/issues/{issue.number}/content-history/list"
        url = httpx.URL(page, params={"comment_id": 0})
        was_edited = issue.updated_at > since
        with suppress(NotFound, ForgeRefused, ValueError):
            history = _History.model_validate_json(self.api.transport.send("GET", url).text)
            times = [re.findall(r'datetime="([^"]+)"', each.name) for each in history.results or []]
            if all(times):
                edits = sorted(datetime.fromisoformat(found[-1]) for found in times)[1:]
                was_edited = any(at >= since for at in edits)
        return [issue.author] if was_edited else []

    def blockers(self, issue: Issue) -> list[Issue]:
        try:
            found = self.api.all(
                f"{self._repo}/issues/{issue.number}/dependencies", replies.Issue, allows_null=True
            )
        except NotFound:  # The repository has dependencies turned off.
            self.issue(issue.number)
            return []
        return [each.record() for each in found if each.state == "open"]

    def _candidates(self, branch: str, base: str) -> list[replies.PullRequest]:
        """Gitea can't filter by branch. The closed ones may be thousands, so only the latest are read."""
        path = f"{self._repo}/pulls"
        still_open = self.api.all(path, replies.PullRequest, {"state": "open", "base_branch": base})
        latest: Query = {"state": "closed", "base_branch": base, "sort": "recentupdate", "limit": _PAGE_SIZE}
        return [*still_open, *self.api.get(path, list[replies.PullRequest], latest)]

    def _pull_request(self, reply: replies.PullRequest) -> PullRequest:
        mergeability: Mergeability = "clean" if reply.mergeable else "conflict"
        if reply.mergeable is None or reply.draft or reply.state != "open":
            mergeability = "unknown"
        # Once the branch is deleted, only the label has its name.
        return reply.record(reply.head.label or reply.head.ref, mergeability)

    def _merge(self, number: int, head: str, method: MergeMethod, title: str, message: str) -> None:
        fields = {
            "Do": method,
            "head_commit_id": head,
            "MergeTitleField": title,
            "MergeMessageField": message,
        }
        try:
            self.api.write("POST", f"{self._repo}/pulls/{number}/merge", fields)
        except ForgeRefused as refusal:
            if "try again later" not in refusal.said.lower():
                raise
            why = f"{self.address.host} can't merge it yet: it is still looking for conflicts, or found one."
            raise ForgeUnavailable(why, datetime.now(UTC) + timedelta(seconds=5)) from None

    def inline_comments(self, number: int, *, fresh: bool = False) -> list[InlineComment]:
        """A thread is one review's comments on one line and the replies. Resolving it marks the first."""
        found: list[_InlineComment] = []
        for review in self._reviews(number):
            if review.record() and review.comments_count != 0:
                path = f"{self._repo}/pulls/{number}/reviews/{review.id}/comments"
                found += self.api.get(path, list[_InlineComment])
        firsts: dict[tuple[int, str, int, int], _InlineComment] = {}
        unresolved = []
        for each in sorted(found, key=lambda comment: comment.id):
            place = (each.pull_request_review_id, each.path, each.position, each.original_position)
            first = firsts.setdefault(place, each)
            if first.resolver is None:
                line = each.position or each.original_position or None
                unresolved.append(each.inline(each.path, line, each.diff_hunk))
        return unresolved

    def _log_address(self, check: Check) -> httpx.URL | None:
        """A job of Gitea Actions reports a status that links to the job's page.

        Only the repository's owner may look a job up in the API. The page gives a public one's log to anyone.
        """
        page = re.search(r"/actions/runs/\d+/jobs/\d+$", check.url)
        if page is None:
            return None
        runs = f"{self._repo}/actions/runs"
        with suppress(ForgeRefused, NotFound):
            for run in self.api.all(runs, Item, {"head_sha": check.commit}, under="workflow_runs"):
                for job in self.api.all(f"{runs}/{run.id}/jobs", _Job, under="jobs"):
                    if job.html_url.endswith(page[0]):
                        return self.api.url(f"{self._repo}/actions/jobs/{job.id}/logs")
        return httpx.URL(f"{self.address}{page[0]}/logs")

    def rerun(self, checks: Iterable[Check]) -> bool:
        return False  # Its API has no route for that.
