"""The one comment that ZQK keeps on an issue, and edits in place."""

from collections.abc import Iterator

from supervision.engine.forge_text import quoted
from supervision.engine.text import shorten
from supervision.forge.poll import Poll
from supervision.models import Issue, Run
from supervision.runs.issues.standing import left_out_of, pull_of
from supervision.runs.issues.wording import cost_of
from supervision.workspace.forge.errors import NotFound

_MARK = "<!-- zqk:status -->"
_QUOTED_CHARACTERS = 4000


def is_status_comment(body: str) -> bool:
    return body.startswith(_MARK)


def bring_up_to_date(poll: Poll, issue: Issue) -> None:
    if issue.state == Issue.State.WRITTEN:
        return
    text = "\n\n".join([_MARK, *filter(None, _paragraphs(poll, issue))])
    if text == issue.comment_text:
        return
    poll.confirm()
    row = Issue.objects.filter(pk=issue.pk)
    row.update(comment_text="")  # From here on, a crash leaves it unknown what the comment says.
    comment_id = issue.comment_id
    if comment_id is None or not _edit(poll, comment_id, text):
        comment_id = _find_or_add(poll, issue, text)
    row.update(comment_id=comment_id, comment_text=text)


def _edit(poll: Poll, comment_id: int, text: str) -> bool:
    try:
        poll.client.edit_comment(comment_id, text)
    except NotFound:  # A person has deleted it.
        return False
    return True


def _find_or_add(poll: Poll, issue: Issue, text: str) -> int:
    """A worker may have died after adding it. Anyone can type the mark, so the author counts too."""
    client = poll.client
    marked = [each for each in client.comments(issue.number) if is_status_comment(each.body)]
    login = client.me().login if marked else None
    own = next((each for each in marked if each.author.login == login), None)
    poll.confirm()
    if own is None:
        return client.add_comment(issue.number, text).id
    client.edit_comment(own.id, text)
    return own.id


def _paragraphs(poll: Poll, issue: Issue) -> Iterator[str]:
    run = None if issue.state == Issue.State.WAITING else issue.runs.order_by("pk").last()
    headline, words, advice = _state_of(issue, run)
    yield f"**{headline}**"
    yield quoted(shorten(poll.public.clean(words), _QUOTED_CHARACTERS)) if words else ""
    yield advice
    if run:
        yield f"Pull request: {run.pull_request}" if run.pull_request else ""
        yield poll.public.bullets(_facts(run))
    if left_out := left_out_of(run) if run else issue.left_out:
        yield "Left out, so no agent has seen them:"
        yield poll.public.bullets(left_out)


def _state_of(issue: Issue, run: Run | None) -> tuple[str, str, str]:
    """Returns a headline, words that may be anyone's, and what a person can do."""
    again = "To have it taken up again, take the label off and put it back." if issue.label else ""
    if issue.state == Issue.State.WAITING:
        return "ZQK has taken this issue, and waits to start.", issue.reason, ""
    if issue.state == Issue.State.REFUSED:
        return "ZQK did not take this issue.", issue.reason, again
    if run and run.disposition == Run.Disposition.MERGED:
        return "ZQK's work is merged.", "", ""
    if run and run.disposition:
        return "ZQK's work was dropped.", "", again
    is_resumed = run and run.is_live and not run.order
    if run is None or (issue.state == Issue.State.STOPPED and not is_resumed):
        return "ZQK has stopped.", issue.reason, again
    return _state_of_run(run)


def _state_of_run(run: Run) -> tuple[str, str, str]:
    advice = f"Where ZQK runs, `zqk status {run.pk}` lists what you can do."
    if run.need == Run.Need.QUESTION:
        return "ZQK's agent has a question.", run.reason, f"Answer it with `zqk answer {run.pk} TEXT`."
    if run.need:
        return f"ZQK needs a person: {run.get_need_display()}.", run.reason, advice
    if run.state == Run.State.COMPLETED:
        return f"ZQK has {'opened a pull request' if run.pull_request else 'finished'}.", run.forge_status, ""
    if run.state == Run.State.FAILED:
        return "ZQK's run has failed.", run.reason, advice
    if run.state == Run.State.CANCELLED:
        return "ZQK's run was cancelled.", run.reason, advice
    if run.state == Run.State.WAITING:
        return "ZQK's run is waiting.", run.reason, ""
    return "ZQK is working on this issue.", run.forge_status, ""


def _facts(run: Run) -> list[str]:
    facts = [f"Run {run.pk}, on {run.branch}"]
    if run.need or not run.is_live:  # While it works the figure moves, and each edit would cost a request.
        facts.append(cost_of(run))
    if (pull := pull_of(run)) and pull.rounds:
        facts.append(f"Rounds of fixes: {pull.rounds}")
    return facts
