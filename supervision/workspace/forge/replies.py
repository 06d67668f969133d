"""The parts of a reply that GitHub and Gitea spell alike. A field with no default must be there."""

from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, BaseModel, BeforeValidator, Field

from supervision.workspace.forge import records
from supervision.workspace.forge.api import Item
from supervision.workspace.forge.records import NOBODY, Account

Text = Annotated[str, BeforeValidator(lambda text: "" if text is None else text)]
Commit = Annotated[str, Field(pattern=r"^[0-9a-f]{40}([0-9a-f]{24})?$")]
WebAddress = Annotated[str, Field(pattern=r"^https?://[^\s]+$")]  # Pages link to it.

_GITEA_GHOST = -1
_GITEA_ACTIONS = -2


class User(Item):
    login: str
    type: str = "User"


def account(user: User | None) -> Account:
    if user is None or user.id == _GITEA_GHOST:
        return NOBODY
    return Account(user.login, is_bot=user.type == "Bot" or user.id == _GITEA_ACTIONS)


class Authored(Item):
    user: User | None
    original_author: Text = ""  # Gitea files imported text under the account that imported it.

    @property
    def author(self) -> Account:
        return NOBODY if self.original_author else account(self.user)


class Label(Item):
    name: str


Labels = Annotated[list[Label], BeforeValidator(lambda labels: labels or [])]


class Permissions(BaseModel):
    push: bool


class Repository(BaseModel):
    full_name: str
    html_url: WebAddress
    default_branch: str
    archived: bool = False
    has_issues: bool = True
    permissions: Permissions | None = None
    allow_merge_commit: bool | None = None
    allow_merge_commits: bool | None = None  # This is Gitea's spelling.
    allow_squash_merge: bool | None = None
    allow_rebase_merge: bool | None = None
    allow_rebase: bool | None = None  # This is Gitea's spelling.

    def record(self) -> records.ForgeRepository:
        allowed: dict[records.MergeMethod, bool | None] = {
            "merge": self.allow_merge_commit or self.allow_merge_commits,
            "squash": self.allow_squash_merge,
            "rebase": self.allow_rebase_merge or self.allow_rebase,
        }
        return records.ForgeRepository(
            name=self.full_name,
            url=self.html_url,
            default_branch=self.default_branch,
            merge_methods=tuple(method for method, is_allowed in allowed.items() if is_allowed),
            can_write=self.permissions.push if self.permissions else None,
            is_archived=self.archived,
            has_issues=self.has_issues,
        )


class Dependencies(BaseModel):
    total_blocked_by: int


class Issue(Authored):
    number: int
    html_url: WebAddress
    title: str
    body: Text = ""
    state: Literal["open", "closed"]
    labels: Labels
    updated_at: AwareDatetime
    pull_request: dict[str, Any] | None = None
    issue_dependencies_summary: Dependencies | None = None

    def record(self) -> records.Issue:
        summary = self.issue_dependencies_summary
        return records.Issue(
            id=self.id,
            number=self.number,
            url=self.html_url,
            title=self.title,
            body=self.body,
            author=self.author,
            is_open=self.state == "open",
            labels=tuple(label.name for label in self.labels),
            updated_at=self.updated_at,
            blocker_count=summary.total_blocked_by if summary else None,
        )


class Comment(Authored):
    body: Text = ""
    updated_at: AwareDatetime

    def record(self) -> records.Comment:
        return records.Comment(self.id, self.author, self.body, self.updated_at)

    def inline(self, path: str, line: int | None, diff_hunk: str) -> records.InlineComment:
        return records.InlineComment(**vars(self.record()), path=path, line=line, diff_hunk=diff_hunk)


_VERDICTS: dict[str, records.Verdict] = {
    "APPROVED": "approved",
    "CHANGES_REQUESTED": "changes-requested",
    "REQUEST_CHANGES": "changes-requested",
    "COMMENTED": "commented",
    "COMMENT": "commented",
    "DISMISSED": "dismissed",
}


class Review(Authored):
    state: str
    body: Text = ""
    commit_id: Text = ""
    submitted_at: AwareDatetime | None = None
    dismissed: bool = False
    comments_count: int | None = None

    def record(self) -> records.Review | None:
        """Returns None for one that is unsent, or only asked for."""
        if self.state not in _VERDICTS or self.submitted_at is None:
            return None
        verdict = "dismissed" if self.dismissed else _VERDICTS[self.state]
        return records.Review(self.id, self.author, verdict, self.body, self.commit_id, self.submitted_at)


class Side(BaseModel):
    ref: str
    label: Text = ""
    repo: Item | None


class Head(Side):
    sha: Commit


class PullRequest(Authored):
    number: int
    html_url: WebAddress
    title: str
    body: Text = ""
    state: Literal["open", "closed"]
    draft: bool = False
    head: Head
    base: Side
    mergeable: bool | None = None
    mergeable_state: str = "unknown"
    merged_at: AwareDatetime | None
    merged_by: User | None = None

    def record(self, branch: str, mergeability: records.Mergeability) -> records.PullRequest:
        return records.PullRequest(
            number=self.number,
            url=self.html_url,
            title=self.title,
            body=self.body,
            author=self.author,
            state="merged" if self.merged_at else self.state,
            is_draft=self.draft,
            is_from_fork=self.head.repo != self.base.repo,
            branch=branch,
            head=self.head.sha,
            base=self.base.ref,
            mergeability=mergeability,
            merged_by=account(self.merged_by) if self.merged_by else None,
        )


_STATUS_STATES: dict[str, records.CheckState] = {
    "success": "passed",
    "skipped": "skipped",
    "failure": "failed",
    "error": "failed",
    "warning": "needs-person",
}


class Status(Item):
    context: str
    state: str = ""
    status: str = ""  # This is Gitea's name for the state.
    description: Text = ""
    target_url: Text = ""

    def record(self, commit: str) -> records.Check:
        state = _STATUS_STATES.get(self.state or self.status, "pending")
        return records.Check(self.id, self.context, commit, state, self.description, self.target_url)


class Permission(BaseModel):
    permission: str

    @property
    def can_write(self) -> bool:
        return self.permission in ("write", "admin", "owner")
