"""Warnings about an attempt's code. Each is replaced or dropped when the code changes."""

from supervision.engine.text import one_line, printable
from supervision.models import Attempt
from supervision.runs.events import add_warning
from supervision.runs.execution import worktree
from supervision.runs.execution.context import RunContext
from supervision.workspace.files.paths import listed
from supervision.workspace.git import left_out

_MOST_LEFT_OUT = 20
_LEFT_OUT = "Left out of the commit, as ignored or inside a submodule"
_UNANSWERED = "changed no code in answer to the comments"


def note_what_is_left_out(context: RunContext, attempt: Attempt, *, has_passed: bool) -> None:
    """After a failure it is for the agent's prompt. After a pass, source code among it is worth a warning."""
    paths = [printable(path) for path in left_out.left_out(context.worktree, attempt.tree)]
    if not has_passed:
        attempt.left_out = paths[:_MOST_LEFT_OUT]
        return
    source = [path for path in paths if left_out.looks_like_source(path)]
    _renew_warning(context, _LEFT_OUT, f"{_LEFT_OUT}: {listed(source)}." if source else "")


def warn_of_unanswered_comments(context: RunContext, attempt: Attempt) -> None:
    if not attempt.comments.exists():
        return
    warning = ""
    if not worktree.changed_code(context, attempt.tree_before, attempt.tree):
        warning = f'{attempt.agent} {_UNANSWERED}. It said: "{one_line(attempt.last_words, 600)}"'
    _renew_warning(context, _UNANSWERED, warning)


def _renew_warning(context: RunContext, subject: str, warning: str) -> None:
    """Puts the warning, if any, in place of an earlier one on the subject, which was of other code."""
    outdated = [each for each in context.run.warnings if subject in each and each != warning]
    if not warning and not outdated:
        return
    with context.fenced() as run:
        run.warnings = [each for each in run.warnings if each not in outdated]
        if warning:
            add_warning(run, warning)
