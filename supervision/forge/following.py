"""Following an open pull request: a person's push, a round of fixes, the merge, and the end."""

from collections.abc import Sequence
from contextlib import suppress

from django.utils import timezone

from supervision.engine.stages import StageName
from supervision.engine.text import counted, first_few
from supervision.forge import merging, rounds
from supervision.forge.feedback import Item, Remark, describe, read_remarks
from supervision.forge.followed import Followed, MovedOn
from supervision.forge.head import Head
from supervision.forge.poll import Poll
from supervision.forge.trust import Sieve, name_of
from supervision.models import Attempt, PullRequest, Run
from supervision.runs import stages, states
from supervision.runs.audit import SUPERVISOR, record_action, record_on_run
from supervision.runs.audit_kinds import AuditKind
from supervision.runs.issues.endings import cancel, end_with_pull_request
from supervision.runs.issues.standing import note_standing
from supervision.runs.issues.target import unrecorded_merge
from supervision.runs.locking import locked
from supervision.workspace.forge import records
from supervision.workspace.forge.errors import ForgeRefused


def end_if_over(poll: Poll, pull: PullRequest, request: records.PullRequest) -> bool:
    """Ends the run of a pull request that is over, and closes that of a run which has ended here."""
    run = pull.run
    client = poll.client
    has_landed = request.state == "merged" or run.disposition == Run.Disposition.MERGED
    # The closing link does this too, unless the repository has that turned off.
    if has_landed and pull.merge_asked and run.issue and client.issue(run.issue.number).is_open:
        poll.confirm()
        client.close_issue(run.issue.number)
    if request.state == "open":
        if run.disposition:
            poll.confirm()
            client.close_pull_request(request.number)
            PullRequest.objects.filter(pk=pull.pk).update(state=PullRequest.State.CLOSED)
        return bool(run.disposition)
    with locked(run.pk) as held:
        if held.state == Run.State.RUNNING:
            cancel(held, "")  # The next poll finds its agent stopped.
        else:
            end_with_pull_request(held, request)
    return True


def follow(poll: Poll, pull: PullRequest, request: records.PullRequest) -> None:
    """A run that is at work, paused or cancelled is left alone."""
    run = Run.objects.select_related("project", "change", "issue").get(pk=pull.run_id)
    is_at_rest = run.state in (Run.State.COMPLETED, Run.State.FAILED) and not run.disposition
    if run.issue and is_at_rest and run.token == pull.run.token:
        with suppress(MovedOn):
            _follow(Followed(poll, run, run.issue, pull, request))


def _follow(followed: Followed) -> None:
    pull = followed.pull
    client = followed.poll.client
    number = followed.request.number
    is_current = followed.request.head == pull.head
    if not is_current and _waits_for_new_head(followed):
        return
    head = Head(followed.poll, followed.run, followed.request)
    was_sent_to_merge = pull.merge_asked and followed.run.state == Run.State.COMPLETED
    if was_sent_to_merge and head.target.has_work_of(followed.run):
        _settle_unrecorded_merge(followed)
        return
    sieve = Sieve(client)
    reviews = [each for each in client.reviews(number) if sieve.trusts(each.author, "review")]
    remarks = read_remarks(client, sieve, followed.issue, number, reviews, fresh=rounds.is_due(followed))
    items = [*remarks, *(head.items() if is_current else ())]
    followed.note_left_out([f"On the pull request: {each}" for each in sieve.left_out])
    followed.store(known_checks=sorted({*pull.known_checks, *(each.name for each in head.checks)}))
    new = rounds.unhandled(followed, items)
    # A person who has pushed is at work on it, so only a writer's word calls the agent back.
    is_called = any(isinstance(each, Remark) or not pull.head_is_by_hand for each in new)
    has_round = is_called and rounds.has_rounds_left(followed)
    approvals = merging.approvals_of(reviews, pull.head)
    followed.store(is_out_of_rounds=is_called and not has_round and not _is_approved_despite(new, approvals))
    if has_round:
        rounds.gather(followed, items, head)
        return
    followed.store(gathered="", quiet_since=None)
    if pull.is_out_of_rounds:
        _ask_for_a_person(followed, new)
    elif new and not is_called:
        followed.say(f"A person pushed last, so ZQK leaves {describe(new)} alone until a writer comments.")
    elif not rounds.rerun_once(followed, head.in_state("cancelled")):
        _merge_or_say_why_not(followed, head, reviews)


def _waits_for_new_head(followed: Followed) -> bool:
    """Has the run adopt a person's push. After a failed round that waits, or its work would go along."""
    run = followed.run
    tip = followed.poll.tips.get(run.branch)
    if tip in (None, followed.pull.head):
        _say_if_overdue(followed)  # The forge has yet to show ZQK's own push.
        return True
    has_failed = run.state == Run.State.FAILED
    was_tried = tip == followed.pull.woken_for
    if has_failed and (was_tried or run.attempts.latest("pk").purpose != Attempt.Purpose.CHECK):
        return False
    with followed.holding() as held:
        followed.store(woken_for=tip)
        reason = "A person pushed to the pull request, so its code is gated and proved again."
        note_standing(held, reason)
        if has_failed:
            stages.queue_gates_only(held, stages.stage_of(held, StageName.APPLY), reason)
        states.queue(held)
    return True


def _say_if_overdue(followed: Followed) -> None:
    """A forge that crashes as it takes a push may never show it."""
    pull = followed.pull
    if pull.head_since and timezone.now() - pull.head_since >= merging.WAIT_FOR_CHECKS:
        followed.say(
            f"The forge still shows {followed.request.head[:10]}, though {pull.head[:10]} was pushed. "
            f"Push any commit to {followed.run.branch}, so that it looks again."
        )


def _is_approved_despite(items: Sequence[Item], approvals: Sequence[records.Review]) -> bool:
    """With no round left, an approval settles the comments that came before it."""
    latest = max((each.at for each in approvals), default=None)
    return all(isinstance(each, Remark) and each.at and latest and each.at <= latest for each in items)


def _ask_for_a_person(followed: Followed, items: Sequence[Item]) -> None:
    words = (
        f"It has had {counted(followed.pull.rounds, 'round')} of fixes, the limit, so no agent deals with "
        f"{describe(items)}. Raise `rounds` under [forge], or use `zqk retry {followed.run.pk} --note TEXT`."
    )
    if words != followed.run.forge_status:
        with followed.holding() as run:
            note_standing(run, words)
            record_on_run(run, SUPERVISOR, AuditKind.RUN_NEEDS_PERSON, words, data={"need": "rounds"})


def _merge_or_say_why_not(followed: Followed, head: Head, reviews: Sequence[records.Review]) -> None:
    run = followed.run
    pull = followed.pull
    settings = followed.poll.settings
    obstacles = [
        *merging.of_run(run, pull),
        *merging.of_checks(run, pull, head, settings.every),
        *merging.of_reviews(reviews, pull.head),
        *merging.of_request(run, followed.request, head),
    ]
    if settings.merge != "approved":
        followed.say(" ".join([*obstacles, "It is a person's to merge."]))
    elif obstacles:
        followed.say(" ".join([*obstacles, "It is merged once it is approved and green."]))
    elif followed.request.mergeability != "clean":
        followed.say("It is approved and green, but the forge doesn't say that it can be merged.")
    else:
        _merge(followed, head, [name_of(each.author) for each in merging.approvals_of(reviews, pull.head)])


def _settle_unrecorded_merge(followed: Followed) -> None:
    """The next poll closes the pull request and the issue."""
    with followed.holding() as run:
        run.forge_status = ""
        states.dispose(run, Run.Disposition.MERGED, unrecorded_merge(run), SUPERVISOR)


def _merge(followed: Followed, head: Head, approvers: list[str]) -> None:
    pull = followed.pull
    with followed.holding() as run:
        if not pull.merge_asked:
            followed.store(merge_asked=True)
            reason = f"Merging {pull.head[:10]}, which is green and approved by {first_few(approvers, 5)}."
            record_action(run, SUPERVISOR, AuditKind.MERGE_QUEUED, reason, {"tip": pull.head})
    if head.target.has_work_of(followed.run):  # A person's merge can go unrecorded too.
        _settle_unrecorded_merge(followed)
        return
    try:
        request = merging.merge(followed.poll, followed.run, followed.issue, pull)
    except ForgeRefused as refusal:
        followed.say(f"It is approved and green, but the forge did not merge it. {refusal}")
        return
    if not end_if_over(followed.poll, pull, request):
        followed.say("It is in the forge's merge queue.")
