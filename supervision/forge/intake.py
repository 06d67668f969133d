"""From a writer's label to one change and one run.

A labelling is judged once, by its id. The text is frozen in the same write, so a later edit changes nothing.
"""

from collections.abc import Collection

from django.db import transaction

from supervision.engine.errors import Refused
from supervision.engine.text import first_few, printable
from supervision.forge.issue_text import TooLong, freeze, row_for
from supervision.forge.poll import Poll
from supervision.forge.trust import name_of, why_untrusted
from supervision.models import Issue, Run
from supervision.runs import actions
from supervision.runs.announcements import announce_runs
from supervision.runs.audit import record
from supervision.runs.audit_kinds import AuditKind
from supervision.runs.issues.change_files import harness_for, unused_name, write_issue_change
from supervision.runs.issues.endings import cancel, stop_issue
from supervision.runs.issues.standing import note_standing, pull_of
from supervision.runs.locking import locked
from supervision.workspace.changes.read import change_folder
from supervision.workspace.forge import records

# A forge's times are whole seconds, so one look can miss what happens later in the same second.
_LOOKS = 2


def consider(poll: Poll, found: records.Issue) -> None:
    """Takes an open issue that has the label."""
    issue = row_for(poll.project, poll.client, found)
    if issue.project_id != poll.project.pk:
        return
    updated = found.updated_at.isoformat()
    looks = issue.looks if issue.updated == updated else 0
    if looks < _LOOKS:
        labelling = poll.client.labelling(found, poll.settings.label or "")
        if labelling is None:
            return  # It lost the label a moment ago.
        if str(labelling.id) != issue.labelling:
            _judge(poll, issue, found, labelling)
        Issue.objects.filter(pk=issue.pk).update(updated=updated, looks=looks + 1)
    if issue.state == Issue.State.WAITING:
        _start_when_ready(poll, issue, found)


def forget_refusals(poll: Poll, still_labelled: Collection[int]) -> None:
    """The project's page lists a refused issue only for as long as it is open and has the label."""
    refused = poll.project.issues.filter(state=Issue.State.REFUSED, is_settled=True)
    for pk, remote_id in refused.values_list("pk", "remote_id"):
        if remote_id not in still_labelled:
            refused.filter(pk=pk).update(state=Issue.State.STOPPED, looks=0)


def _judge(poll: Poll, issue: Issue, found: records.Issue, labelling: records.Labelling) -> None:
    client = poll.client
    label = poll.settings.label or ""
    issue.labelling = str(labelling.id)
    if not client.trusts(labelling.by):
        why = f'{name_of(labelling.by)}, {why_untrusted(labelling.by)}, added the label "{label}".'
        _refuse(poll, issue, f"Issue {issue.number} was not taken: {why}", is_by_writer=False)
        return
    issue.labelled_by = name_of(labelling.by)
    if editor := next((each for each in labelling.editors if not client.trusts(each)), None):
        why = f"{name_of(editor)}, {why_untrusted(editor)}, may have edited it since it was labelled."
        _refuse(poll, issue, f"Issue {issue.number} was not taken: {why} Read it again.")
        return
    earlier_words = issue.words
    try:
        freeze(issue, client, found, poll.masker)
    except TooLong as refusal:
        _refuse(poll, issue, str(refusal))
        return
    poll.confirm()
    with transaction.atomic():
        latest = issue.runs.order_by("pk").last() if issue.pk else None
        if latest and issue.words != earlier_words and not pull_of(latest):
            with locked(latest.pk) as run:
                cancel(run, f"Issue {issue.number} was labelled again, with other words.")
        issue.state = Issue.State.WAITING
        issue.reason = ""
        issue.label = label
        issue.is_settled = False
        issue.save()
        actor = _actor(poll, issue)
        reason = f'{actor} labelled {issue.url} "{label}", and its text was frozen.'
        data = {"issue": issue.url, "labelling": issue.labelling, "left_out": issue.left_out}
        record(actor, AuditKind.ISSUE_TAKEN, reason, project=poll.project, data=data)
        announce_runs()


@transaction.atomic
def _refuse(poll: Poll, issue: Issue, reason: str, *, is_by_writer: bool = True) -> None:
    poll.confirm()
    if not issue.label and issue.state in (Issue.State.WRITTEN, Issue.State.STARTED):
        issue.save(update_fields=["labelling"])  # A person took it by hand, and no label undoes that.
        return
    # Nobody but a writer can make ZQK write a first comment.
    issue.is_settled = not is_by_writer and (issue.is_settled or issue.pk is None)
    issue.state = Issue.State.REFUSED
    issue.label = poll.settings.label or ""
    issue.save()
    stop_issue(issue, reason, Issue.State.REFUSED)
    announce_runs()


def _start_when_ready(poll: Poll, issue: Issue, found: records.Issue) -> None:
    latest = issue.runs.order_by("pk").last()
    if latest and latest.order == Run.Order.CANCEL:
        return
    if blockers := poll.client.blockers(found):
        _note_wait(issue, f"It is blocked by {first_few([f'issue {each.number}' for each in blockers], 5)}.")
        return
    poll.confirm()
    try:
        if latest and not latest.disposition and (latest.is_live or pull_of(latest)):
            _go_on(poll, issue, latest)
        else:
            _start(poll, issue)
    except Refused as refusal:
        _note_wait(issue, f"Its run can't start. {refusal}")


@transaction.atomic
def _go_on(poll: Poll, issue: Issue, run: Run) -> None:
    """A run that has a pull request keeps it. If the issue's words have changed, the next round gets them."""
    with locked(run.pk) as held:
        note_standing(held, "The issue was labelled again, so ZQK goes on." if held.pull_request else "")
    if run.state == Run.State.CANCELLED:
        actions.resume(run_id=run.pk, actor=_actor(poll, issue))
    elif run.state == Run.State.FAILED:
        actions.retry_run(run_id=run.pk, actor=_actor(poll, issue))
    Issue.objects.filter(pk=issue.pk).update(state=Issue.State.STARTED, reason="")


def _start(poll: Poll, issue: Issue) -> None:
    """The change's name is stored before its folder is written, and the run's start marks the row."""
    harness = harness_for(issue)
    has_landed = issue.runs.filter(change__name=issue.change, disposition=Run.Disposition.MERGED).exists()
    if not issue.change or has_landed or not change_folder(poll.project.root, issue.change).is_dir():
        issue.change = unused_name(issue)
        issue.save(update_fields=["change"])
    write_issue_change(issue, harness)
    actions.start_run(
        project=poll.project,
        change=issue.change,
        actor=_actor(poll, issue),
        idempotency_key=f"forge {issue.forge} issue {issue.remote_id} labelling {issue.labelling}",
    )


def _note_wait(issue: Issue, reason: str) -> None:
    if issue.reason != printable(reason):
        Issue.objects.filter(pk=issue.pk).update(reason=printable(reason))
        announce_runs()


def _actor(poll: Poll, issue: Issue) -> str:
    """The host tells a forge's account from a person of ZQK's with the same name."""
    return f"{issue.labelled_by} on {poll.client.address.host}"
