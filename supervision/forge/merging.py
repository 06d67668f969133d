"""The rules of `merge = "approved"`. They are ZQK's to keep, since an unprotected branch takes anything."""

from collections.abc import Iterator, Sequence
from datetime import timedelta

from django.utils import timezone

from supervision.engine.text import first_few
from supervision.forge.head import Head
from supervision.forge.poll import Poll
from supervision.forge.trust import name_of
from supervision.models import Issue, PullRequest, Run
from supervision.runs.config import masker_for, settings_of
from supervision.runs.issues.wording import Wording
from supervision.workspace.forge import records

# After a push, CI has this long to report a check before its silence is believed.
WAIT_FOR_CHECKS = timedelta(minutes=5)


def approvals_of(reviews: Sequence[records.Review], head: str) -> list[records.Review]:
    return [each for each in _last_words(reviews) if each.verdict == "approved" and each.commit == head]


def of_reviews(reviews: Sequence[records.Review], head: str) -> Iterator[str]:
    """Like the next three, it yields a sentence for each obstacle. The reviews are the writers'."""
    objectors = [name_of(each.author) for each in _last_words(reviews) if each.verdict == "changes-requested"]
    if objectors:
        yield f"Changes are requested by {first_few(objectors, 5)}."
    elif not approvals_of(reviews, head):
        yield f"No writer has approved {head[:10]}."


def of_run(run: Run, pull: PullRequest) -> Iterator[str]:
    if run.state != Run.State.COMPLETED:
        yield "Its run has failed."
    elif run.tip != pull.head or pull.proved_head != pull.head:
        yield f"{run.branch} has unpushed commits. `zqk run-gates {run.pk}` proves and pushes them."
    elif settings_of(run).gates and not run.verified:
        yield f"It has not passed today's gates. `zqk run-gates {run.pk}` runs them."


def of_request(run: Run, request: records.PullRequest, head: Head) -> Iterator[str]:
    if request.base != run.base_branch:
        yield f"It no longer targets {run.base_branch}, so ZQK won't merge it."
    elif request.is_draft:
        yield "It is a draft."
    elif head.target.has_conflict:
        yield f"It conflicts with {run.base_branch}."
    elif request.mergeability == "behind":
        yield f"The forge wants it updated from {run.base_branch}, which `zqk update {run.pk}` does."


def of_checks(run: Run, pull: PullRequest, head: Head, every: float) -> Iterator[str]:
    failed = head.in_state("failed")
    inherited = list(filter(head.is_the_bases_fault, failed))
    unpassed = {
        "Failed: {}.": [each for each in failed if each not in inherited],
        "Failed on the base too, which is no fault of this work: {}.": inherited,
        "Cancelled: {}.": head.in_state("cancelled"),
        "A person must act on {}.": head.in_state("needs-person"),
        "Waiting for {}.": head.in_state("pending"),
    }
    for words, checks in unpassed.items():
        if checks:
            yield words.format(first_few([each.name for each in checks], 5))
    if any(unpassed.values()):
        return
    since_push = timezone.now() - (pull.head_since or timezone.now())
    missing = sorted(set(pull.known_checks) - {each.name for each in head.checks})
    if missing and since_push < WAIT_FOR_CHECKS:
        yield f"Waiting for {first_few(missing, 5)} to be reported."
    elif head.in_state("passed"):
        if since_push.total_seconds() < every:  # One check may be green before the next is even listed.
            yield "Waiting to see whether more checks start."
    elif since_push < WAIT_FOR_CHECKS or pull.known_checks or not run.verified or head.on_base:
        # Only where the repository shows no sign of CI do ZQK's own gates stand for it.
        yield "No check has passed on this commit yet."


def merge(poll: Poll, run: Run, issue: Issue, pull: PullRequest) -> records.PullRequest:
    """The forge refuses if the head is no longer the one that was judged."""
    wording = Wording(run, issue, masker_for(run.project, settings_of(run)))
    return poll.client.merge(
        pull.number or 0,
        head=pull.head,
        prefer=settings_of(run).merge.strategy,
        title=f"{wording.title} (#{pull.number})",
        message=wording.commit_message().partition("\n\n")[2],
    )


def _last_words(reviews: Sequence[records.Review]) -> list[records.Review]:
    """Returns each reviewer's verdict. A review that only comments leaves the one before it standing."""
    return list({each.author.login: each for each in reviews if each.verdict != "commented"}.values())
