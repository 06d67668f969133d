"""Gathering all that a pull request asks into one attempt, once it has been quiet for one `every`."""

from collections.abc import Sequence
from datetime import timedelta

from django.utils import timezone

from supervision.engine.text import first_few
from supervision.forge.feedback import FailedCheck, Item, Update, as_many_as_fit, describe, note_for
from supervision.forge.followed import Followed
from supervision.forge.head import Head
from supervision.runs.actions.retry import queue_rework
from supervision.runs.audit import SUPERVISOR, record_action
from supervision.runs.audit_kinds import AuditKind
from supervision.runs.issues.standing import digest_of
from supervision.workspace.forge.records import Check

_WAIT_FOR_A_RERUN = timedelta(hours=1)


def has_rounds_left(followed: Followed) -> bool:
    return followed.pull.rounds < followed.poll.settings.rounds


def is_due(followed: Followed) -> bool:
    """Says whether a round would start now, if nothing has changed since the last poll."""
    return has_rounds_left(followed) and _quiet_for(followed).total_seconds() >= followed.poll.settings.every


def unhandled(followed: Followed, items: Sequence[Item]) -> list[Item]:
    return [each for each in items if followed.pull.handled.get(each.key, {}).get("digest") != each.digest]


def gather(followed: Followed, items: Sequence[Item], head: Head) -> None:
    pull = followed.pull
    new = unhandled(followed, items)
    gathered = digest_of(repr([(each.key, each.digest) for each in new]))
    if gathered != pull.gathered:
        followed.store(gathered=gathered, quiet_since=timezone.now())
    if rerun_once(followed, [each.check for each in new if isinstance(each, FailedCheck)]):
        return
    rerunning = [each.name for each in head.in_state("pending") if each.name in pull.rerun_checks]
    if rerunning and _quiet_for(followed) < _WAIT_FOR_A_RERUN:
        followed.say(f"Waiting for the rerun of {first_few(rerunning, 5)}, before a round of fixes.")
    elif not is_due(followed):
        followed.say(f"A round of fixes starts once the pull request is quiet, for {describe(new)}.")
    else:
        # What a failed round was given is still to do.
        failed = {key for key, each in pull.handled.items() if each["round"] > pull.answered_rounds}
        _start(followed, as_many_as_fit([each for each in items if each in new or each.key in failed]))


def rerun_once(followed: Followed, checks: Sequence[Check]) -> bool:
    """Runs each again once for a head, before an agent is paid for what may be chance. Says if any began."""
    pull = followed.pull
    untried = [each for each in checks if each.name not in pull.rerun_checks]
    if not untried or pull.head_is_by_hand:
        return False
    names = [each.name for each in untried]
    followed.store(rerun_checks=[*pull.rerun_checks, *names])
    has_started = followed.poll.client.rerun(untried)
    if has_started:
        followed.store(gathered="", quiet_since=None)
        followed.say(f"Running {first_few(names, 5)} again, in case it failed by chance.")
    return has_started


def _quiet_for(followed: Followed) -> timedelta:
    since = followed.pull.quiet_since
    return timezone.now() - since if since else timedelta()


def _start(followed: Followed, items: Sequence[Item]) -> None:
    """What was handled is stored with the attempt that handles it, so a restart repeats nothing."""
    poll = followed.poll
    pull = followed.pull
    updates = [isinstance(each, Update) for each in items]
    note = "" if all(updates) else poll.masker.mask(note_for(poll.client, items))
    number = pull.rounds + 1
    reason = f"Round {number} of {poll.settings.rounds}, for {describe(items)}."
    handled = pull.handled | {each.key: {"digest": each.digest, "round": number} for each in items}
    with followed.holding() as run:
        followed.store(rounds=number, handled=handled, gathered="", quiet_since=None)
        data = {"round": number, "items": [each.key for each in items]}
        record_action(run, SUPERVISOR, AuditKind.ROUND_STARTED, reason, data)
        run.forge_status = reason
        queue_rework(run, reason, note, keeps_note=bool(note), updates=any(updates))
