"""Keeping the secrets that ZQK knows out of a run's commits."""

from supervision.engine.errors import Refused
from supervision.models import Attempt
from supervision.runs.execution.context import RunContext
from supervision.workspace.files.paths import listed
from supervision.workspace.git.plans import without_ignored_plans
from supervision.workspace.git.worktree import Worktree
from supervision.workspace.project_secrets import Leak, find_leaks


def undo_leaks(context: RunContext, attempt: Attempt, worktree: Worktree) -> str:
    """Puts back each file that the attempt wrote a secret in, and makes the result the attempt's tree.

    Returns what the attempt did, or nothing where it wrote none.
    """
    leaks = _leaks(context, attempt.tree_before, attempt.tree)
    if not leaks:
        return ""
    attempt.tree = worktree.restore_paths(attempt.tree_before, {leak.path for leak in leaks})
    return (
        f"wrote a secret into the work ({listed(map(str, leaks))}), so its edits to those files were undone. "
        "Code must read a secret at run time, and never hold a copy"
    )


def refuse_to_commit_leaks(context: RunContext) -> None:
    """A secret that is still in the work came from a person's own edit or plan, which ZQK never undoes."""
    if not context.masker.known:
        return
    head = context.worktree.head
    tree = without_ignored_plans(context.worktree.repository.git, context.run.tree, head)
    if leaks := _leaks(context, head, tree):
        raise Refused(
            f"The work holds a secret ({listed(map(str, leaks))}), which ZQK won't commit. "
            f"Take it out of the files in {context.folder}, then retry."
        )


def _leaks(context: RunContext, before: str, after: str) -> list[Leak]:
    git = context.worktree.repository.git
    return find_leaks(git, context.masker.known, before=before, after=after, base=context.run.base_commit)
