"""How a pull request stands to its target. Git is asked, since the forge's own word can be wrong."""

from collections.abc import Callable
from functools import cached_property

from supervision.models import Run
from supervision.runs.issues.commits import merge_commits
from supervision.workspace.forge.records import PullRequest
from supervision.workspace.git.landed import TargetHistory
from supervision.workspace.git.repository import Repository


class Target:
    """`fetch` returns the target's tip, or None if it is gone. It is called only once that is needed."""

    def __init__(self, repository: Repository, request: PullRequest, fetch: Callable[[], str | None]) -> None:
        self._repository = repository
        self._request = request
        self._fetch = fetch

    @cached_property
    def has_conflict(self) -> bool:
        """A forge may say so while it is still looking."""
        head = self._request.head
        if self._request.mergeability != "conflict" or not self._repository.find(head) or not self._tip:
            return False
        return bool(merge_commits(self._repository.git, head, self._tip).conflicts)

    def has_work_of(self, run: Run) -> bool:
        """A forge that dies as it merges may leave the pull request open, and would merge it again."""
        head = self._request.head
        if not self._tip:
            return False
        return TargetHistory(self._repository, self._tip, [head]).has_work(head, base=run.base_commit)

    @cached_property
    def _tip(self) -> str | None:
        return self._fetch()


def unrecorded_merge(run: Run) -> str:
    return f"{run.base_branch} has the work of {run.pull_request}, though the forge didn't record its merge."
