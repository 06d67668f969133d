"""Reading what a person did to a run's branch: new commits, a merge of the target, a rebase or a reset."""

from dataclasses import dataclass

from supervision.workspace.git.repository import Repository
from supervision.workspace.git.run_branch import RunBranch
from supervision.workspace.git.trees import (
    MergedTree,
    entries_of,
    graft,
    make_commit,
    merge_three_way,
)

_MOST_COMMITS = 200
_MOST_EARLIER_TIPS = 50


@dataclass(frozen=True)
class HandCommit:
    commit: str
    author: str  # It is written as in a trailer: `Name <address>`.
    subject: str


def carry_work_over(repository: Repository, work: str, *, old_tip: str, new_tip: str) -> MergedTree:
    """Puts uncommitted work on a branch's new tip. Where they conflict, the committed file is kept whole."""
    git = repository.git
    merged = merge_three_way(git, base=old_tip, ours=work, theirs=new_tip)
    if not merged.conflicts:
        return merged
    committed = entries_of(git, new_tip, merged.conflicts)
    return MergedTree(graft(git, merged.tree, committed, merged.conflicts), merged.conflicts)


def commits_by_hand(branch: RunBranch, *, old_tip: str, new_tip: str, base: str) -> list[HandCommit]:
    """Lists the new commits that are neither ZQK's nor the target's, oldest first."""
    not_theirs = [f"^{commit}" for commit in (old_tip, base, branch.kept("tip")) if commit]
    listing = ("rev-list", "--reverse", f"--max-count={_MOST_COMMITS}", "--no-commit-header")
    lines = branch.repository.git(*listing, "--format=%H%x00%an <%ae>%x00%s", new_tip, *not_theirs, "--")
    return [HandCommit(*line.split("\0", 2)) for line in lines.split("\n") if line]


def base_after(repository: Repository, base: str, target: str | None, *, old_tip: str, new_tip: str) -> str:
    """Returns the commit from which the run's own work counts, now that its branch has moved."""
    fork = _fork_point(repository, target, new_tip) if target else None
    if fork is None or fork == base:
        return base
    if old_tip != base and repository.is_ancestor(old_tip, fork):
        return base  # The target has, or once had, the run's own commits.
    if not repository.is_ancestor(base, new_tip) and repository.is_ancestor(base, old_tip):
        return fork  # The branch was rebased off its base.
    if repository.is_ancestor(fork, old_tip) or repository.is_ancestor(fork, base):
        return base  # Nothing new came from the target.
    if repository.is_ancestor(base, fork):
        return fork
    # The branch holds both an old base that the target lacks, and the target. Neither is the run's work.
    shared = repository.git.ask("merge-base", base, fork)
    both = merge_three_way(repository.git, base=shared or base, ours=fork, theirs=base)
    if both.conflicts:
        return fork
    return make_commit(repository.git, both.tree, [base, fork], "Join the run's base and its target")


def _fork_point(repository: Repository, target: str, tip: str) -> str | None:
    """Finds the newest commit of `tip` that is on the target or its upstream, or was until taken off."""
    git = repository.git
    ref = f"refs/heads/{target}"
    earlier = git.run("rev-list", "--walk-reflogs", f"--max-count={_MOST_EARLIER_TIPS}", ref, "--", ok=None)
    tips = [repository.tip(target), repository.find(f"{target}@{{upstream}}"), *earlier.output.split()]
    known = [commit for commit in tips if commit]
    return git.ask("merge-base", tip, *known) if known else None
