"""What ZQK can ask of a forge. Any method may raise a ForgeError; none takes a failure for an answer."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Self
from urllib.parse import quote

import httpx

from supervision.engine.text import one_line, printable, shorten
from supervision.workspace.forge import replies
from supervision.workspace.forge.address import ForgeAddress
from supervision.workspace.forge.api import Api, Query
from supervision.workspace.forge.errors import ForgeRefused, NotFound
from supervision.workspace.forge.records import (
    Account,
    Check,
    Comment,
    ForgeRepository,
    InlineComment,
    Issue,
    Labelling,
    MergeMethod,
    PullRequest,
    Review,
    StatusState,
)

MAX_BODY_LENGTH = 60_000  # GitHub takes 65,536.
_MAX_TITLE_LENGTH = 250
_MAX_DESCRIPTION_LENGTH = 140
_TIMESTAMP = re.compile(r"^\ufeff?\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?Z ?(?:##\[\w+\])?", re.MULTILINE)


class ForgeClient(ABC):
    """Make one for each poll, since it remembers who is a writer until it is closed."""

    def __init__(self, address: ForgeAddress, api: Api, bots: Iterable[str]) -> None:
        self.address = address
        self.api = api
        self._repo = f"/repos/{address.repository}"
        self._bots = {_bot_name(login) for login in bots}
        self._writers: dict[str, bool] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.api.transport.close()

    # The repository and its people

    def repository(self) -> ForgeRepository:
        return self.api.get(self._repo, replies.Repository).record()

    def me(self) -> Account:
        """Returns the token's account, which may be a person's."""
        return replies.account(self.api.get("/user", replies.User))

    def labels(self) -> list[str]:
        return [label.name for label in self.api.all(f"{self._repo}/labels", replies.Label)]

    def trusts(self, account: Account) -> bool:
        """A person counts if they may write to the repository, and a bot if `bots` lists it."""
        if account.is_bot:
            return _bot_name(account.login) in self._bots
        if account.login and account.login not in self._writers:
            self._writers[account.login] = self._is_writer(account.login)
        return self._writers.get(account.login, False)

    @abstractmethod
    def require_known_writers(self) -> None:
        """Raises ForgeRefused unless `trusts` can answer for anyone."""

    @abstractmethod
    def require_scopes(self) -> None:
        """Raises ForgeRefused where the forge lists the token's scopes, and one that is needed is missing."""

    @abstractmethod
    def _is_writer(self, login: str) -> bool: ...

    def _has_write_permission(self, login: str) -> bool:
        try:
            path = f"{self._repo}/collaborators/{quote(login, safe='')}/permission"
            return self.api.get(path, replies.Permission).can_write
        except NotFound:
            self.repository()  # This raises if it is the repository that is missing, and not the account.
            return False

    # Issues

    def labelled_issues(self, label: str) -> list[Issue]:
        """Returns the open ones, oldest first. One that is missing here may still be open, so ask `issue`."""
        found = self.api.all(f"{self._repo}/issues", replies.Issue, self._issue_query(label))
        issues = [each.record() for each in found if each.pull_request is None]
        # Gitea answers with every issue if the label doesn't exist.
        wanted = [issue for issue in issues if issue.is_open and issue.has_label(label)]
        return sorted(wanted, key=lambda issue: issue.number)

    @abstractmethod
    def _issue_query(self, label: str) -> Query: ...

    def issue(self, number: int) -> Issue:
        found = self.api.get(f"{self._repo}/issues/{number}", replies.Issue)
        if found.pull_request is not None:
            raise ForgeRefused(f"{found.html_url} is a pull request. Give the number of an issue.")
        is_here = f"/{self.address.repository}/issues/".casefold() in found.html_url.casefold()
        if not is_here and not found.html_url.startswith(f"{self.repository().url}/"):
            raise NotFound(f"Issue {number} was moved to another repository, as {found.html_url}.")
        return found.record()

    @abstractmethod
    def labelling(self, issue: Issue, label: str) -> Labelling | None:
        """Says who last added the label. Read the issue first, so that no later edit is in its text."""

    @abstractmethod
    def blockers(self, issue: Issue) -> list[Issue]:
        """Returns the open issues that it is blocked by, which may be in other repositories."""

    def close_issue(self, number: int) -> None:
        self.api.write("PATCH", f"{self._repo}/issues/{number}", {"state": "closed"})

    # The conversation of an issue or a pull request

    def comments(self, number: int) -> list[Comment]:
        found = self.api.all(f"{self._repo}/issues/{number}/comments", replies.Comment)
        return [comment.record() for comment in found]

    def add_comment(self, number: int, body: str) -> Comment:
        path = f"{self._repo}/issues/{number}/comments"
        return self.api.write_and_read("POST", path, {"body": _body(body)}, replies.Comment).record()

    def edit_comment(self, comment_id: int, body: str) -> None:
        self.api.write("PATCH", f"{self._repo}/issues/comments/{comment_id}", {"body": _body(body)})

    # Pull requests

    def pull_request(self, number: int) -> PullRequest:
        return self._pull_request(self.api.get(f"{self._repo}/pulls/{number}", replies.PullRequest))

    def pull_requests_of(self, branch: str, base: str) -> list[PullRequest]:
        """Returns those from this repository's own branch, open or not, newest first."""
        found = {each.number: self._pull_request(each) for each in self._candidates(branch, base)}
        own = [each for each in found.values() if (each.branch, each.base) == (branch, base)]
        return sorted((each for each in own if not each.is_from_fork), key=lambda each: -each.number)

    @abstractmethod
    def _candidates(self, branch: str, base: str) -> list[replies.PullRequest]: ...

    @abstractmethod
    def _pull_request(self, reply: replies.PullRequest) -> PullRequest: ...

    def open_pull_request(self, branch: str, base: str, *, title: str, body: str) -> PullRequest:
        """Returns the open one if there is one already, so it is safe to repeat."""
        fields = {"head": branch, "base": base, "title": _title(title) or branch, "body": _body(body)}
        try:
            reply = self.api.write_and_read("POST", f"{self._repo}/pulls", fields, replies.PullRequest)
        except ForgeRefused as refusal:
            if refusal.status in (409, 422):
                for found in self.pull_requests_of(branch, base):
                    if found.state == "open":
                        return found
            raise
        return self._pull_request(reply)

    def edit_pull_request(self, number: int, *, body: str) -> None:
        self.api.write("PATCH", f"{self._repo}/pulls/{number}", {"body": _body(body)})

    def close_pull_request(self, number: int) -> None:
        self.api.write("PATCH", f"{self._repo}/pulls/{number}", {"state": "closed"})

    def merge(
        self, number: int, *, head: str, prefer: MergeMethod = "merge", title: str = "", message: str = ""
    ) -> PullRequest:
        """Merges only that commit, and looks at no check or review. A queued one is still open."""
        allowed = self.repository().merge_methods
        method = prefer if prefer in allowed or not allowed else allowed[0]
        try:
            self._merge(number, head, method, _title(title), _body(message))
        except ForgeRefused:
            if (request := self.pull_request(number)).state == "merged":  # Someone else was first.
                return request
            raise
        return self.pull_request(number)

    @abstractmethod
    def _merge(self, number: int, head: str, method: MergeMethod, title: str, message: str) -> None: ...

    def reviews(self, number: int) -> list[Review]:
        """Returns those that were sent, oldest first, whoever wrote them."""
        sent = [record for review in self._reviews(number) if (record := review.record())]
        return sorted(sent, key=lambda review: (review.at, review.id))

    def _reviews(self, number: int) -> list[replies.Review]:
        return self.api.all(f"{self._repo}/pulls/{number}/reviews", replies.Review)

    @abstractmethod
    def inline_comments(self, number: int, *, fresh: bool = False) -> list[InlineComment]:
        """Returns the sent comments of unresolved threads, oldest first.

        On GitHub it costs a request to learn what is resolved. So that is asked only when a comment has
        changed, or with `fresh`, which is for the moment before acting on them.
        """

    # Checks

    def checks(self, commit: str) -> list[Check]:
        """Returns the latest of each name. Just after a push there may be none, which is not green."""
        path = f"{self._repo}/commits/{commit}/status"
        found = self.api.all(path, replies.Status, under="statuses", allows_null=True)
        latest = {status.context: status for status in sorted(found, key=lambda status: status.id)}
        return [status.record(commit) for status in latest.values()]

    def log(self, check: Check) -> str | None:
        """Returns its log without times and colours, or None. Anyone may have written what is in it."""
        try:
            url = self._log_address(check)
            text = self.api.transport.download(url) if url else None
        except (NotFound, ForgeRefused):  # Logs expire, and a token may lack the right to them.
            return None
        return text and printable(_TIMESTAMP.sub("", text))

    @abstractmethod
    def _log_address(self, check: Check) -> httpx.URL | None: ...

    @abstractmethod
    def rerun(self, checks: Iterable[Check]) -> bool:
        """Starts the failed jobs behind these checks again. Returns whether the forge started any."""

    def set_status(self, commit: str, name: str, state: StatusState, description: str) -> None:
        fields = {
            "context": name,
            "state": state,
            "description": one_line(description, _MAX_DESCRIPTION_LENGTH),
        }
        self.api.write("POST", f"{self._repo}/statuses/{commit}", fields)


def _bot_name(login: str) -> str:
    return login.strip().casefold().removeprefix("@").removesuffix("[bot]")


def _title(text: str) -> str:
    return one_line(text, _MAX_TITLE_LENGTH)


def _body(text: str) -> str:
    return shorten(printable(text), MAX_BODY_LENGTH)
