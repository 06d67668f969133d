"""Comments on the lines of a run's diff, for its agent's next prompt."""

from supervision.engine.errors import Refused
from supervision.engine.text import one_line, printable
from supervision.models import Comment
from supervision.runs.actions.text import required_text
from supervision.runs.audit import record_on_run
from supervision.runs.audit_kinds import AuditKind
from supervision.runs.locking import locked

_MAX_LINE = 2**31 - 1


def add_comment(
    *,
    run_id: int,
    actor: str,
    file: str,
    line: int,
    remark: str,
    code: str = "",
    on_removed_line: bool = False,
) -> Comment:
    """Saves a comment on a line. The agent gets it with the next `send_comments`."""
    if not 1 <= line <= _MAX_LINE:
        raise Refused(f"{line} is not a line number. Lines count from 1.")
    with locked(run_id) as run:
        comment = run.comments.create(
            author=actor,
            file=one_line(required_text(file, "The file"), 1000),
            line=line,
            on_removed_line=on_removed_line,
            code=printable(code[:1000]),
            remark=required_text(remark, "The comment"),
        )
        record_on_run(
            run, actor, AuditKind.COMMENT_ADDED, f"{actor} commented on {comment}: {one_line(remark)}"
        )
    return comment


def delete_comment(*, run_id: int, comment_id: int, actor: str) -> None:
    with locked(run_id) as run:
        comment = run.comments.filter(pk=comment_id, sent_with=None).first()
        if comment is None:
            raise Refused("That comment was already sent to the agent, or deleted.")
        record_on_run(run, actor, AuditKind.COMMENT_DELETED, f"{actor} deleted a comment on {comment}.")
        comment.delete()
