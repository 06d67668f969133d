"""One poll. What ends or stops work comes first, so nothing is started or merged against a person's word."""

from django.db.models import QuerySet

from supervision.forge import following, intake, status_comment
from supervision.forge.poll import Poll
from supervision.models import Issue, PullRequest, Run
from supervision.runs.issues.change_files import remove_issue_change
from supervision.runs.issues.connection import read_issue
from supervision.runs.issues.endings import stop_issue, why_unwanted
from supervision.workspace.forge import records
from supervision.workspace.forge.errors import NotFound

OpenPull = tuple[PullRequest, records.PullRequest]


def poll_project(poll: Poll) -> None:
    labelled = _labelled_issues(poll)
    if labelled is None:
        return
    unsettled = poll.project.issues.filter(is_settled=False).select_related("project")
    still_open: list[OpenPull] = []
    unsure = set()  # Something about these could not be read.
    for issue in unsettled.all():
        unsure.add(issue.remote_id)
        with poll.step(issue):
            still_open += _catch_up(poll, issue, labelled.get(issue.remote_id))
            unsure.remove(issue.remote_id)

    for found in labelled.values():
        if found.id not in unsure:
            unsure.add(found.id)
            with poll.step(f"issue {found.number}"):
                intake.consider(poll, found)
                unsure.remove(found.id)
    intake.forget_refusals(poll, still_labelled=labelled)

    wanted = {each.pk for each in unsettled.filter(state=Issue.State.STARTED) if each.remote_id not in unsure}
    for pull, request in still_open:
        if pull.run.issue_id in wanted:
            with poll.step(pull):
                following.follow(poll, pull, request)

    for issue in unsettled.all():
        with poll.step(issue):
            _report(poll, issue)


def _labelled_issues(poll: Poll) -> dict[int, records.Issue] | None:
    """Returns them by their ids, or None where the forge didn't say."""
    label = poll.settings.label
    with poll.step():
        found = {each.id: each for each in poll.client.labelled_issues(label)} if label else {}
        is_idle = not found and not poll.project.issues.filter(is_settled=False).exists()
        if label and is_idle and label.casefold() not in map(str.casefold, poll.client.labels()):
            poll.problems.append(
                f'{poll.client.address.repository} has no label "{label}", so no issue is taken. '
                "Make that label there, or correct `label` under [forge] in zqk.toml."
            )
        return found
    return None


def _catch_up(poll: Poll, issue: Issue, listed: records.Issue | None) -> list[OpenPull]:
    """Ends what was merged or closed, stops what is unwanted, and returns the pull request that is open."""
    is_wanted = issue.state == Issue.State.WAITING or (issue.state == Issue.State.STARTED and _has_run(issue))
    if not _is_here(poll, issue):
        if not is_wanted:
            return []
        listed = read_issue(poll.client, issue)  # It is the same issue, so the repository has a new name.
        issue.repository = poll.client.address.repository
        issue.save(update_fields=["repository"])
    if not is_wanted:
        return _end_pull_requests(poll, issue)
    # The issue is read first: a merge closes it, and that must not be taken for a person's stop.
    try:
        found = listed or read_issue(poll.client, issue)
    except NotFound:
        _end_pull_requests(poll, issue)
        if issue.state != Issue.State.WAITING:
            raise
        stop_issue(issue, f"Issue {issue.number} was deleted or moved.")
        return []
    still_open = _end_pull_requests(poll, issue)
    if (why := why_unwanted(issue, found)) and (issue.state == Issue.State.WAITING or _has_run(issue)):
        stop_issue(issue, why)
    return still_open


def _end_pull_requests(poll: Poll, issue: Issue) -> list[OpenPull]:
    """Returns those that are left."""
    for pull in _unheard_of(issue).select_related("run"):
        _close_if_opened(poll, pull)
    pulls = PullRequest.objects.filter(run__issue=issue, state=PullRequest.State.OPEN)
    read = [(pull, poll.client.pull_request(pull.number or 0)) for pull in pulls.select_related("run")]
    return [(pull, request) for pull, request in read if not following.end_if_over(poll, pull, request)]


def _unheard_of(issue: Issue) -> QuerySet[PullRequest]:
    """A run may be discarded after the forge has opened its pull request, and before ZQK has the answer."""
    pushed = PullRequest.objects.filter(run__issue=issue, state=PullRequest.State.UNOPENED).exclude(head="")
    return pushed.filter(run__disposition=Run.Disposition.DISCARDED)


def _close_if_opened(poll: Poll, pull: PullRequest) -> None:
    for request in poll.client.pull_requests_of(pull.run.branch, pull.run.base_branch):
        if (request.state, request.head) == ("open", pull.head):
            poll.confirm()
            poll.client.close_pull_request(request.number)
    PullRequest.objects.filter(pk=pull.pk).update(state=PullRequest.State.CLOSED)


def _is_here(poll: Poll, issue: Issue) -> bool:
    return (issue.forge, issue.repository) == (poll.client.address.url, poll.client.address.repository)


def _has_run(issue: Issue) -> bool:
    """A run that was merged or discarded doesn't count, and nor do those before it."""
    return issue.runs.order_by("pk").values_list("disposition", flat=True).last() == ""


def _report(poll: Poll, issue: Issue) -> None:
    """Edits the status comment, and lets go of an issue that only a new label or a new run would revive."""
    latest = issue.runs.select_related("change").order_by("pk").last()
    is_here = _is_here(poll, issue)
    with_open_pull = issue.runs.filter(pull__state=PullRequest.State.OPEN)
    has_open_pull = is_here and (with_open_pull.exists() or _unheard_of(issue).exists())
    is_over = issue.state != Issue.State.WAITING and not has_open_pull and (not latest or latest.disposition)
    if is_over and latest and latest.pull_request:
        remove_issue_change(issue, latest.change.name)
    try:
        if is_here:
            status_comment.bring_up_to_date(poll, issue)
    except NotFound:
        if not is_over:
            raise
    if is_over:
        unchanged = Issue.objects.filter(pk=issue.pk, state=issue.state)
        unchanged.exclude(runs__pk__gt=latest.pk if latest else 0).update(is_settled=True)
