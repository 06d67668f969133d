"""Every way that a queue's entry changes. Each function that writes takes a run that the caller holds."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.utils import timezone

from supervision.engine.errors import Refused
from supervision.engine.text import counted, printable
from supervision.models import Event, MergeEntry, MergeQueue, Run
from supervision.models.merges import OPEN_STATES
from supervision.models.merges import EntryState as State
from supervision.runs import attention, states
from supervision.runs.announcements import announce_runs
from supervision.runs.audit import SUPERVISOR, record_action, record_on_run
from supervision.runs.audit_kinds import AuditKind
from supervision.runs.events import add_event

Problem = MergeEntry.Problem

LOOK_AT_THE_CHECKOUT_EVERY = timedelta(seconds=5)

_MOST_FILES = 200
_OUTPUT_CHARACTERS = 8000


class Blocked(Exception):
    """An entry can't land as things are. The message says why, and what a person can do."""

    def __init__(
        self, problem: Problem, reason: str, *, files: Iterable[str] = (), output: str = "", fix: str = ""
    ) -> None:
        super().__init__(printable(f"{reason} {fix}".strip()))
        self.problem = problem
        self.reason = printable(reason)
        self.files = [printable(path) for path in files][:_MOST_FILES]
        self.output = printable(output[-_OUTPUT_CHARACTERS:]).strip()


def open_entries() -> QuerySet[MergeEntry]:
    return MergeEntry.objects.filter(state__in=OPEN_STATES)


def open_entry(run: Run) -> MergeEntry | None:
    if run.merge_state not in OPEN_STATES:
        return None
    return open_entries().filter(run=run).select_related("queue").first()


def latest_entry(run: Run) -> MergeEntry | None:
    """A list of runs can prefetch `merge_entries` with their queues, so that this makes no query."""
    if not run.merge_state:
        return None
    return max(run.merge_entries.all(), key=lambda entry: entry.pk, default=None)


def place_of(entry: MergeEntry) -> int | None:
    """Returns the entry's place in its queue, counted from 1, or None once it has left."""
    if not entry.is_open:
        return None
    if place := getattr(entry, "place", None):
        return int(place)
    return open_entries().filter(queue_id=entry.queue_id, pk__lte=entry.pk).count()


def with_places(entries: QuerySet[MergeEntry]) -> QuerySet[MergeEntry]:
    """Gives each open entry its `place` in the same query, for a list of them."""
    ahead = open_entries().filter(queue=OuterRef("queue"), pk__lte=OuterRef("pk"))
    count = ahead.order_by().values("queue").annotate(count=Count("pk")).values("count")
    return entries.annotate(place=Subquery(count))


def report(run: Run) -> dict[str, Any] | None:
    """Returns the run's latest entry as JSON, or None if the run was never queued."""
    entry = latest_entry(run)
    if entry is None:
        return None
    return {
        "state": entry.state,
        "target": entry.queue.target,
        "place": place_of(entry),
        "queued_by": entry.queued_by,
        "tip": entry.tip,
        "tested_against": entry.tested_against or None,
        "commit": entry.commit if entry.state == State.LANDED and entry.commit else None,
        "anyway": entry.anyway,
        "reason": entry.reason,
        "problem": entry.problem or None,
        "files": entry.files,
        "output": entry.output or None,
        "needs_person": run.state == Run.State.COMPLETED and attention.needs_person(run),
        "sent_back": entry.sent_back,
    }


def is_current(entry: MergeEntry, run: Run) -> bool:
    """Says whether the entry still describes the run, which has not been worked on or settled since."""
    return run.state == Run.State.COMPLETED and not run.disposition and run.tip == entry.tip


def add(run: Run, queue: MergeQueue, actor: str, *, title: str, anyway: bool, why: str = "") -> MergeEntry:
    """Queues the run's tip. A run that is queued already keeps its place, and takes the new options."""
    entry = open_entry(run)
    if entry and entry.state == State.LANDING:
        return entry
    if entry and entry.queue_id != queue.pk:
        take_out(run, entry, Blocked(Problem.WITHDRAWN, f"It now goes into {queue.target}."), actor=actor)
        entry = None
    if entry:
        if (title or entry.title) == entry.title and anyway <= entry.anyway:
            return entry
        entry.title = title or entry.title
        entry.anyway = anyway or entry.anyway
        entry.commit = ""
        entry.save()
    else:
        earlier = latest_entry(run)
        entry = MergeEntry(queue=queue, run=run, queued_by=actor, base=run.base_commit, tip=run.tip)
        entry.title = title or (earlier.title if earlier else "")
        entry.anyway = anyway
        _enter(run, entry, State.QUEUED, f"Queued to merge into {queue.target}.")
    reason = f"{actor} queued {run.branch} to merge into {queue.target}{why}, at place {place_of(entry)}."
    if entry.anyway:
        reason += " It is to land even if the gates fail."
    if unsent := run.comments.filter(sent_with=None).count():
        reason += f" It has {counted(unsent, 'unsent comment')}, which no agent has seen."
    data = {"target": queue.target, "tip": entry.tip, "anyway": entry.anyway, "title": entry.title}
    record_action(run, actor, AuditKind.MERGE_QUEUED, reason, data)
    return entry


def wake_waiting_entries(queue: MergeQueue) -> None:
    """Ends the rest of any entry that waits for the checkout, since a person may just have cleared it."""
    queue.entries.filter(state=State.WAITING).update(due_at=timezone.now())


def begin_test(run: Run, entry: MergeEntry, target_tip: str) -> None:
    entry.tested_against = target_tip
    entry.commit = ""
    entry.overridden_gates = []
    _enter(run, entry, State.TESTING, f"Being tested on {entry.queue.target} at {target_tip[:10]}.")


def note(run: Run, entry: MergeEntry, text: str) -> None:
    """Says what the entry is doing now, on the entry and in the run's log."""
    _enter(run, entry, State(entry.state), text)
    add_event(run, Event.Kind.PROGRESS, text)


def put_back(run: Run, entry: MergeEntry) -> None:
    """Leaves an entry whose test was cut short for the next worker."""
    if entry.state == State.TESTING:
        _enter(run, entry, State.QUEUED, f"Queued to merge into {entry.queue.target}.")


def begin_landing(run: Run, entry: MergeEntry) -> None:
    _enter(run, entry, State.LANDING, f"Landing on {entry.queue.target} as {entry.commit[:10]}.")


def wait(run: Run, entry: MergeEntry, blocked: Blocked) -> None:
    reason = f"Waiting to land on {entry.queue.target}. {blocked}"
    asked = run.events.filter(kind=Event.Kind.NEEDS_PERSON, is_output=False, at__gte=entry.queued_at)
    is_news = not asked.filter(text=reason).exists()
    entry.due_at = timezone.now() + LOOK_AT_THE_CHECKOUT_EVERY
    _enter(run, entry, State.WAITING, reason, blocked)
    if is_news:
        _ask_person(run, entry)


def take_out(
    run: Run, entry: MergeEntry, blocked: Blocked, *, actor: str = SUPERVISOR, sent_back: bool = False
) -> None:
    reason = f"Taken out of the merge queue of {entry.queue.target}. "
    reason += f"{blocked.reason} It goes back to its agent." if sent_back else str(blocked)
    entry.sent_back = sent_back
    entry.ended_at = timezone.now()
    _enter(run, entry, State.TAKEN_OUT, reason, blocked)
    data = {"problem": entry.problem, "files": entry.files, "tested_against": entry.tested_against}
    record_on_run(run, actor, AuditKind.MERGE_TAKEN_OUT, reason, data=data)
    if entry.needs_person:
        _ask_person(run, entry)
    else:
        add_event(run, Event.Kind.PROGRESS, reason)


def ask_for_review(run: Run) -> None:
    """Takes a run that has just completed. If the queue once took it out, a person must queue it again."""
    if attention.unmet_entries().filter(run=run, state=State.TAKEN_OUT).exists():
        reason = "It has been reworked since the merge queue took it out. Look at it, then merge again."
        record_on_run(run, SUPERVISOR, AuditKind.RUN_NEEDS_PERSON, reason, data={"need": "merge"})


def withdraw(run: Run, reason: str, actor: str = SUPERVISOR) -> None:
    """Takes the run's entry out, if it has one, because of something that a person did."""
    entry = open_entry(run)
    if entry is None:
        return
    if entry.state == State.LANDING:
        raise Refused(
            f"Run {run.pk} is landing on {entry.queue.target} now, and that can't be stopped. "
            f"If its worker has died, `zqk merge {run.pk}` finishes it."
        )
    take_out(run, entry, Blocked(Problem.WITHDRAWN, reason), actor=actor)


def mark_merged(run: Run, reason: str, actor: str, *, commit: str = "") -> None:
    """Records that the run's work is on its target, whether the queue or a person put it there."""
    if entry := open_entry(run):
        entry.commit = commit
        entry.ended_at = timezone.now()
        _enter(run, entry, State.LANDED, reason)
    states.dispose(run, Run.Disposition.MERGED, reason, actor)


def _ask_person(run: Run, entry: MergeEntry) -> None:
    """The run stays completed, so that every action on finished work still fits it."""
    data = {"need": "merge", "problem": entry.problem}
    add_event(run, Event.Kind.NEEDS_PERSON, entry.reason, data=data)
    record_on_run(run, SUPERVISOR, AuditKind.RUN_NEEDS_PERSON, entry.reason, data=data)


def _enter(run: Run, entry: MergeEntry, state: State, reason: str, blocked: Blocked | None = None) -> None:
    entry.state = state
    entry.reason = printable(reason)
    entry.problem = blocked.problem if blocked else ""
    entry.files = blocked.files if blocked else []
    entry.output = blocked.output if blocked else ""
    entry.save()
    run.merge_state = state
    announce_runs()
