"""Merging what is new on the base into a run's worktree.

The merge is only in the files until the next commit, which records the base as a second parent. So an
agent that resolves conflicts just edits files, and its attempts are snapshots like any other.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from supervision.workspace.git.command import Git
from supervision.workspace.git.trees import tree_of
from supervision.workspace.git.worktree import Worktree

_MARKER = r"^(<{7,} |>{7,} |\|{7,} |={7}[[:space:]]*$)"


@dataclass(frozen=True)
class Update:
    base: str  # the commit that was merged in
    tree: str  # the files now
    conflicts: tuple[str, ...] = ()  # for an agent to resolve
    up_to_date: bool = False  # there was nothing to merge


def update_from_base(worktree: Worktree, base: str) -> Update:
    """Merge a branch or commit into the files, uncommitted work included. One under way is carried on."""
    repository, history = worktree.repository, worktree.history
    other = repository.tip(base) or repository.resolve(base)
    tree, parent = worktree.snapshot(), worktree.settle_branch()
    under_way = history.merge_under_way(tree, parent)
    if under_way and tree != tree_of(repository.git, f"{history.merge_note}^1"):
        return Update(repository.resolve(f"{history.merge_note}^2"), tree, under_way.conflicts)
    if repository.is_ancestor(other, parent):
        return Update(other, tree, up_to_date=True)
    merged = history.begin_merge(tree, parent, other)
    worktree.restore(merged.tree)
    return Update(other, merged.tree, merged.conflicts)


def unresolved(worktree: Worktree) -> tuple[str, ...]:
    """The conflicted files that still hold markers; none where no update is under way."""
    history, git = worktree.history, worktree.repository.git
    if not history.kept("merging"):
        return ()
    tree = worktree.snapshot()
    merged = history.merge_under_way(tree, worktree.settle_branch())
    if not merged or not merged.conflicts:
        return ()
    # A file may have such lines of its own: a heading's underline, or a test of a merge tool.
    ours, theirs = (_markers(git, f"{history.merge_note}^{side}", merged.conflicts) for side in (1, 2))
    left = _markers(git, tree, merged.conflicts) - (ours | theirs)
    return tuple(sorted({path for path, _ in left}))


def _markers(git: Git, revision: str, paths: Sequence[str]) -> Counter[tuple[str, str]]:
    options = ("-z", "-I", "-E", "--no-line-number", "--no-column", "--no-color", "-e", _MARKER)
    found = git.with_variables(GIT_LITERAL_PATHSPECS="1").ask("grep", *options, revision, "--", *paths)
    rows = (row.removeprefix(f"{revision}:").partition("\0") for row in (found or "").split("\n") if row)
    return Counter((path, line.strip()) for path, _, line in rows)
