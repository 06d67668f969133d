"""Seeing that a target branch has a run's work, by a merge, a squash or a rebase.

The history is read once for all the runs, so a person's commit starts the same few git processes however
many runs are unmerged.
"""

from collections.abc import Iterable
from functools import cached_property
from threading import Lock

from cachetools import LRUCache, cached

from supervision.workspace.files.paths import is_under
from supervision.workspace.git.command import Git
from supervision.workspace.git.objects import id_in, kind_of, read_blob, size_of, tree_of
from supervision.workspace.git.plans import PLANS, result_on
from supervision.workspace.git.repository import Repository
from supervision.workspace.git.trees import changed_paths, differences, entry_of

_MOST_COMMITS_TRIED = 50
_MOST_BYTES_COMPARED = 5_000_000
_REMEMBERED_ANSWERS = 10_000


class TargetHistory:
    """This is the history of a target's tip and of some other commits, back to where they all meet."""

    def __init__(self, repository: Repository, target: str, others: Iterable[str]) -> None:
        self._repository = repository
        self._git = repository.git
        self._target = target
        self._commits = {target, *filter(repository.find, others)}
        self._ancestors: dict[str, set[str]] = {}

    def is_ancestor(self, ancestor: str, commit: str) -> bool:
        """Both must be among the commits that it was made with."""
        return ancestor in self._ancestors_of(commit)

    def has_work(self, work: str, *, base: str | None) -> bool:
        """The work is counted from `base`, and else from where the two parted. Plans need not have landed."""
        start = self._repository.find(base or "")
        if work not in self._commits or work == start:
            return False
        if self.is_ancestor(work, self._target):
            return True
        fork = self._fork_of(work)
        if fork is None or fork == self._target:
            return False
        return any(self._has_landed(fork, each, work) for each in {start or fork, fork})

    def _has_landed(self, fork: str, base: str, work: str) -> bool:
        paths = changed_paths(self._git, base, work)
        code = {path for path in paths if not is_under(path, [PLANS])}
        return any(
            _holds_work(self._git, commit, base, work, keep_plans=not code)
            for commit in self._commits_that_complete(fork, code or paths)
        )

    def _commits_that_complete(self, fork: str, paths: set[str]) -> list[str]:
        """Lists where a squash or a rebase may have ended: at a change to the paths, once all had changed."""
        before_fork = self._ancestors_of(fork)
        waiting = set(paths)
        found = []
        for commit, changed in self._changes_on_target.items():
            if commit not in before_fork and not paths.isdisjoint(changed):
                waiting -= changed
                if not waiting:
                    found.append(commit)
        return found[:_MOST_COMMITS_TRIED] + found[_MOST_COMMITS_TRIED:][-1:]

    def _fork_of(self, work: str) -> str | None:
        shared = self._ancestors_of(work) & self._ancestors_of(self._target)
        return next((commit for commit in self._parents if commit in shared), self._meeting_point)

    def _ancestors_of(self, commit: str) -> set[str]:
        if commit not in self._ancestors:
            found = self._ancestors[commit] = {commit}
            waiting = [commit]
            while waiting:
                new = set(self._parents.get(waiting.pop(), ())) - found
                found |= new
                waiting += new
        return self._ancestors[commit]

    @cached_property
    def _meeting_point(self) -> str | None:
        return self._git.ask("merge-base", "--octopus", *self._commits)

    @cached_property
    def _parents(self) -> dict[str, list[str]]:
        """Each commit comes before its parents."""
        revisions = [*self._commits, *([f"^{self._meeting_point}"] if self._meeting_point else [])]
        listing = self._git("rev-list", "--parents", "--topo-order", "--stdin", stdin="\n".join(revisions))
        return {commit: parents for commit, *parents in map(str.split, listing.splitlines())}

    @cached_property
    def _changes_on_target(self) -> dict[str, set[str]]:
        """Returns the paths that each of the target's own commits changed, oldest first."""
        first_parents = {}
        commit = self._target
        while parents := self._parents.get(commit):
            first_parents[commit] = parents[0]
            commit = parents[0]
        changes: dict[str, set[str]] = {commit: set() for commit in reversed(first_parents)}
        pairs = "".join(f"{commit} {parent}\n" for commit, parent in first_parents.items())
        listing = ("diff-tree", "--stdin", "-r", "-z", "--name-only", "--no-renames")
        for word in self._git.at_top(*listing, stdin=pairs).split("\0")[:-1]:
            if word in changes:
                commit = word
            else:
                changes[commit].add(self._git.from_project(word))
        return changes


def is_merged(repository: Repository, ref: str, into: str, *, base: str | None = None) -> bool:
    """Says whether the branch `into` has the work of one branch or commit."""
    work = repository.tip(ref) or repository.find(ref)
    target = repository.tip(into)
    if not work or not target:
        return False
    return TargetHistory(repository, target, [work]).has_work(work, base=base)


def _question(git: Git, *commits: str, keep_plans: bool) -> tuple[object, ...]:
    return git.folder, commits, keep_plans


@cached(LRUCache(_REMEMBERED_ANSWERS), key=_question, lock=Lock())
def _holds_work(git: Git, commit: str, base: str, work: str, *, keep_plans: bool) -> bool:
    """It does where merging the work into it would change nothing."""
    for path, (before, after) in differences(git, base, work).items():
        is_to_land = keep_plans or not is_under(path, [PLANS])
        if is_to_land and _lacks_new_lines(git, entry_of(git, commit, path), before, after):
            return False
    result = result_on(git, commit, base=base, work=work, start_tree="", keep_plans=keep_plans)
    return not result.conflicts and result.tree == tree_of(git, commit)


def _lacks_new_lines(git: Git, entry: str | None, before: str | None, after: str | None) -> bool:
    """Most commits that touch a run's file are other work. This shows that without trying a merge."""
    if entry is None or after is None or entry == after:
        return False
    files = [entry, after, *filter(None, [before])]
    if any(kind_of(each) != "blob" or size_of(git, id_in(each)) > _MOST_BYTES_COMPARED for each in files):
        return False
    has, wanted, *had = (set(read_blob(git, id_in(each)).splitlines()) for each in files)
    return bool(wanted.difference(has, *had))
