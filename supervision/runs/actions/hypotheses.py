"""What people add to, or strike from, the approaches that a change's agents are told not to try."""

from django.db import transaction

from supervision.engine.hypotheses import written_hypothesis
from supervision.engine.text import one_line
from supervision.models import Change, Hypothesis
from supervision.runs.actions.text import required_text
from supervision.runs.audit import record
from supervision.runs.audit_kinds import AuditKind


@transaction.atomic
def add_hypothesis(
    *, change: Change, actor: str, invalidated_approach: str, failure_reason: str
) -> Hypothesis:
    written = written_hypothesis(
        required_text(invalidated_approach, "The approach"), required_text(failure_reason, "The reason")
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
    hypothesis.invalidated_approach = required_text(invalidated_approach, "The approach")
    hypothesis.failure_reason = required_text(failure_reason, "The reason")
    hypothesis.save(update_fields=list(before))
    _record(hypothesis, actor, AuditKind.HYPOTHESIS_EDITED, before=before)


@transaction.atomic
def strike_hypothesis(*, hypothesis: Hypothesis, actor: str, struck: bool = True) -> None:
    """Keeps the hypothesis out of prompts, even if an agent tries the approach again."""
    hypothesis.struck = struck
    hypothesis.save(update_fields=["struck"])
    _record(hypothesis, actor, AuditKind.HYPOTHESIS_STRUCK if struck else AuditKind.HYPOTHESIS_RESTORED)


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
