"""What people write for an agent's next prompt: comments on lines, and approaches not to try."""

from django.db import transaction

from supervision.engine.errors import Refused
from supervision.engine.hypotheses import written_hypothesis
from supervision.engine.text import one_line, printable
from supervision.models import Change, Comment, Hypothesis
from supervision.runs.audit import record, record_on_run
from supervision.runs.audit_kinds import AuditKind
from supervision.runs.locking import locked

MAX_TEXT_CHARACTERS = 20_000
_MAX_LINE = 2**31 - 1


def check_length(text: str) -> str:
    if len(text) > MAX_TEXT_CHARACTERS:
        raise Refused(
            f"That is {len(text):,} characters, and the most is {MAX_TEXT_CHARACTERS:,}. "
            "Shorten it, or put it in a file of the change and point to that."
        )
    return text.strip()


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
            file=one_line(_required_text(file, "The file"), 1000),
            line=line,
            on_removed_line=on_removed_line,
            code=printable(code[:1000]),
            remark=_required_text(remark, "The comment"),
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


@transaction.atomic
def add_hypothesis(
    *, change: Change, actor: str, invalidated_approach: str, failure_reason: str
) -> Hypothesis:
    written = written_hypothesis(
        _required_text(invalidated_approach, "The approach"), _required_text(failure_reason, "The reason")
    )
    hypothesis, _ = change.hypotheses.update_or_create(
        fingerprint=written.fingerprint, defaults=vars(written) | {"author": actor, "struck": False}
    )
    _record(hypothesis, actor, AuditKind.HYPOTHESIS_ADDED)
    return hypothesis


@transaction.atomic
def edit_hypothesis(
    *, hypothesis: Hypothesis, actor: str, invalidated_approach: str, failure_reason: str
) -> None:
    before = _fields_of(hypothesis)
    hypothesis.invalidated_approach = _required_text(invalidated_approach, "The approach")
    hypothesis.failure_reason = _required_text(failure_reason, "The reason")
    hypothesis.save(update_fields=list(before))
    _record(hypothesis, actor, AuditKind.HYPOTHESIS_EDITED, before=before)


@transaction.atomic
def strike_hypothesis(*, hypothesis: Hypothesis, actor: str, struck: bool = True) -> None:
    """Keeps the hypothesis out of prompts, even if an agent tries the approach again."""
    hypothesis.struck = struck
    hypothesis.save(update_fields=["struck"])
    _record(hypothesis, actor, AuditKind.HYPOTHESIS_STRUCK if struck else AuditKind.HYPOTHESIS_RESTORED)


def _required_text(text: str, what: str) -> str:
    if not text.strip():
        raise Refused(f"{what} is empty. Write it, then save.")
    return printable(check_length(text))


def _fields_of(hypothesis: Hypothesis) -> dict[str, str]:
    return {
        "invalidated_approach": hypothesis.invalidated_approach,
        "failure_reason": hypothesis.failure_reason,
    }


def _record(hypothesis: Hypothesis, actor: str, kind: AuditKind, **data: object) -> None:
    record(
        actor,
        kind,
        f"{actor} {kind.verb} a hypothesis: {one_line(hypothesis.invalidated_approach)}",
        project=hypothesis.change.project,
        change=hypothesis.change.name,
        data=data | {"after": _fields_of(hypothesis)},
    )
