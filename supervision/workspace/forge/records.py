"""What a forge holds, in the same form for every kind. Texts are as their authors wrote them."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

MergeMethod = Literal["merge", "squash", "rebase"]
Mergeability = Literal["clean", "conflict", "behind", "blocked", "unknown"]
Verdict = Literal["approved", "changes-requested", "commented", "dismissed"]
CheckState = Literal["passed", "skipped", "pending", "failed", "cancelled", "needs-person"]
StatusState = Literal["pending", "success", "failure", "error"]


@dataclass(frozen=True)
class Account:
    login: str
    is_bot: bool = False


NOBODY = Account("")  # This stands for a deleted account, or an author on another site.


@dataclass(frozen=True)
class ForgeRepository:
    name: str  # As in "team/shop", spelled as the forge has it today.
    url: str
    default_branch: str
    merge_methods: tuple[MergeMethod, ...]
    can_write: bool | None  # It is None where the forge doesn't say, as for an app's token.
    is_archived: bool
    has_issues: bool


@dataclass(frozen=True)
class Issue:
    id: int
    number: int
    url: str
    title: str
    body: str
    author: Account
    is_open: bool
    labels: tuple[str, ...]
    updated_at: datetime
    blocker_count: int | None = None  # It is None where only asking tells.

    def has_label(self, label: str) -> bool:
        return label.casefold() in (name.casefold() for name in self.labels)


@dataclass(frozen=True)
class Labelling:
    """The last time that a label was put on an issue."""

    id: int
    by: Account
    editors: tuple[Account, ...]  # They have changed the title or the text since, or may have.


@dataclass(frozen=True)
class Comment:
    id: int
    author: Account
    body: str
    updated_at: datetime


@dataclass(frozen=True)
class InlineComment(Comment):
    path: str
    line: int | None
    diff_hunk: str


@dataclass(frozen=True)
class Review:
    id: int
    author: Account
    verdict: Verdict
    body: str
    commit: str
    at: datetime


@dataclass(frozen=True)
class PullRequest:
    number: int
    url: str
    title: str
    body: str
    author: Account
    state: Literal["open", "closed", "merged"]
    is_draft: bool
    is_from_fork: bool
    branch: str
    head: str
    base: str
    mergeability: Mergeability  # Gitea also says "conflict" while it is still looking, so confirm with git.
    merged_by: Account | None


@dataclass(frozen=True)
class Check:
    """A check run, a job or a commit status."""

    id: int  # A rerun has another.
    name: str
    commit: str
    state: CheckState
    summary: str = ""
    url: str = ""
    job: int | None = None  # It is set for a job of GitHub Actions.
