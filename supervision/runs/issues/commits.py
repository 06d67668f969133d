"""An issue's run commits only what its pull request may show, so that its branch is the one pushed."""

from supervision.models import Run
from supervision.runs.config import settings_of
from supervision.workspace.git.command import Git
from supervision.workspace.git.plans import keeps_plans, with_plans_of
from supervision.workspace.git.repository import Repository
from supervision.workspace.git.trees import MergedTree, merge_three_way


def tree_to_commit(run: Run, repository: Repository, head: str) -> str:
    """Returns the run's tree, with its plans only where the merge queue would land them."""
    git = repository.git
    if keeps_plans(git, run.base_commit, settings_of(run).merge.keep_plans):
        return run.tree
    # What a person or the base did to openspec/ stays.
    is_updating = not repository.is_ancestor(run.base_commit, head)
    return with_plans_of(
        git, run.tree, merge_commits(git, head, run.base_commit).tree if is_updating else head
    )


def merge_commits(git: Git, ours: str, theirs: str) -> MergedTree:
    return merge_three_way(git, base=git.ask("merge-base", ours, theirs) or theirs, ours=ours, theirs=theirs)
