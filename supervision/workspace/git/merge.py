"""Bringing a run's branch into the user's branch, and seeing that someone else has."""

from supervision.engine.errors import Refused
from supervision.engine.text import one_line
from supervision.processes.locks import locked_folder
from supervision.workspace.files.paths import listed
from supervision.workspace.git.checkout import checkout_of
from supervision.workspace.git.command import Git
from supervision.workspace.git.plans import result_on
from supervision.workspace.git.repository import Repository
from supervision.workspace.git.run_branch import RunBranch
from supervision.workspace.git.trees import changed_paths, make_commit, merge_trees, tree_of

_MOST_COMMITS_TRIED = 50


class MergeConflict(Refused):
    """The branches changed the same lines. Updating the run from its base hands them to an agent."""

    def __init__(self, branch: str, into: str, paths: tuple[str, ...]) -> None:
        super().__init__(
            f"{branch} conflicts with {into} in {listed(paths)}. Nothing was changed. "
            "Update the run from its base, then merge."
        )


def merge(branch: RunBranch, into: str, message: str, *, base: str, start_tree: str) -> str:
    """Merges the run's own work into a local branch, and returns that branch's tip."""
    repository = branch.repository
    with locked_folder(repository.git_dir / "refs"):
        ours = _tip(repository, into)
        theirs = _tip(repository, branch.name)
        merged = result_on(
            repository.git, ours, base=base, work=theirs, start_tree=start_tree, keep_plans=True
        )
        if merged.conflicts:
            raise MergeConflict(branch.name, into, merged.conflicts)
        if merged.tree == tree_of(repository.git, ours):
            return ours
        target = make_commit(repository.git, merged.tree, [ours, theirs], message)
        if checkout := checkout_of(repository, into):
            checkout.advance(ours, target, branch.copied_files())
        repository.git("update-ref", "-m", f"merge {branch.name}: by ZQK", f"refs/heads/{into}", target, ours)
    return target


def is_merged(repository: Repository, ref: str, into: str, *, base: str | None = None) -> bool:
    """Whether a branch's or commit's work is in `into`: by a merge, a squash or a rebase, whoever made it.

    Give the run's `base`, so that a branch with no work on it doesn't count as merged.
    """
    work, target = repository.tip(ref) or repository.find(ref), repository.tip(into)
    if not work or not target or (base and work == repository.find(base)):
        return False
    return _holds(repository, target, work) or any(
        _adds_nothing(repository.git, commit, work) for commit in _landings(repository.git, target, work)
    )


def _tip(repository: Repository, branch: str) -> str:
    if tip := repository.tip(branch):
        return tip
    raise Refused(f'{repository.root} has no branch "{one_line(branch)}". Name a branch to merge into.')


def _holds(repository: Repository, commit: str, work: str) -> bool:
    return repository.is_ancestor(work, commit) or _adds_nothing(repository.git, commit, work)


def _adds_nothing(git: Git, commit: str, work: str) -> bool:
    if not git.ask("merge-base", commit, work):
        return False
    merged = merge_trees(git, commit, work)
    return not merged.conflicts and merged.tree == tree_of(git, commit)


def _landings(git: Git, target: str, work: str) -> list[str]:
    """Where a squash or rebase may have landed before later edits: once all its files had been changed."""
    if not (fork := git.ask("merge-base", target, work)):
        return []
    paths = changed_paths(git, fork, work)
    commits = git("rev-list", "--first-parent", "--reverse", "--parents", f"{fork}..{target}").splitlines()
    pairs = [line.split()[:2] for line in commits]
    ids, waiting, commit = {pair[0] for pair in pairs}, set(paths), ""
    listing = ("diff-tree", "--stdin", "-r", "-z", "--name-only", "--no-renames")
    found: dict[str, None] = {}
    for word in git(*listing, stdin="".join(" ".join(pair) + "\n" for pair in pairs)).split("\0"):
        if word in ids:
            commit = word
        elif word in paths:
            waiting.discard(word)
            if not waiting:
                found[commit] = None
    return list(found)[:_MOST_COMMITS_TRIED]
