"""Stopping or ending an issue's run because of what happened on the forge."""

from django.db import transaction

from supervision.models import Issue, PullRequest, Run
from supervision.runs import states
from supervision.runs.audit import SUPERVISOR, record
from supervision.runs.audit_kinds import AuditKind
from supervision.runs.issues.standing import note_standing
from supervision.runs.locking import locked
from supervision.workspace.forge import records


def why_unwanted(issue: Issue, found: records.Issue) -> str:
    if not found.is_open:
        return f"Issue {issue.number} was closed."
    if issue.label and not found.has_label(issue.label):
        return f'Issue {issue.number} lost its label "{issue.label}".'
    return ""


@transaction.atomic
def stop_issue(issue: Issue, reason: str, state: Issue.State = Issue.State.STOPPED) -> None:
    """Cancels its live run, and starts no more rounds. The work is kept, and a pull request stays open."""
    run = issue.runs.filter(disposition="").order_by("pk").last()
    if run:
        with locked(run.pk) as held:
            note_standing(held, f"{reason} ZQK does no more work on it, and won't merge it.")
            cancel(held, reason)
    issue.state = state
    issue.reason = reason
    issue.looks = 0
    issue.save(update_fields=["state", "reason", "looks"])
    kind = AuditKind.ISSUE_STOPPED if state == Issue.State.STOPPED else AuditKind.ISSUE_REFUSED
    data = {"issue": issue.url}
    record(
        SUPERVISOR,
        kind,
        reason,
        project=issue.project,
        change=issue.change,
        run_id=run.pk if run else None,
        data=data,
    )


def cancel(run: Run, reason: str) -> None:
    """Takes a run that the caller holds. A worker that has it first stops its agent."""
    if run.state == Run.State.RUNNING:
        run.order = Run.Order.CANCEL
        run.ordered_by = SUPERVISOR
    elif run.is_live:
        states.cancel(run, SUPERVISOR, reason)


def end_with_pull_request(run: Run, found: records.PullRequest) -> None:
    """Takes a run that the caller holds, and on which no agent is working."""
    PullRequest.objects.filter(run=run).update(state=found.state, number=found.number)
    run.pull_request = found.url
    run.forge_status = ""
    if run.disposition:
        return
    if found.state == "closed":
        reason = f"{found.url} was closed without merging. Its commits stay on the forge."
        if run.is_live:
            states.cancel(run, SUPERVISOR, reason)
        states.dispose(run, Run.Disposition.DISCARDED, reason, SUPERVISOR)
        return
    reason = f"{found.url} was merged into {found.base}"
    reason += f" by {found.merged_by.login}." if found.merged_by and found.merged_by.login else "."
    if run.state != Run.State.COMPLETED:
        reason += " Work that was not pushed by then is no part of it."
        if run.is_live:
            states.cancel(run, SUPERVISOR, reason)
        states.complete(run, reason)
    states.dispose(run, Run.Disposition.MERGED, reason, SUPERVISOR)
