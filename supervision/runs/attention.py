"""What "needs you" and "failed" mean, for the board, the API, the terminal and notifications alike."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from supervision.models import Issue, MergeEntry, PullRequest, Run
from supervision.models.merges import OPEN_STATES
from supervision.runs.audit_kinds import AuditKind

# A run that stops at a budget has failed too. Its entry has a kind of its own, to say why.
FAILURE_KINDS = (AuditKind.RUN_FAILED, AuditKind.RUN_OVER_BUDGET)
# An entry of one of these kinds is written whenever a run comes to need a person.
NEEDS_PERSON_KINDS = (AuditKind.RUN_NEEDS_PERSON, *FAILURE_KINDS)

_UNMET_STATES = [state for state in MergeEntry.State if state != MergeEntry.State.LANDED]


def unmet_entries() -> QuerySet[MergeEntry]:
    """Returns each run's latest entry, unless the run is settled or a person withdrew the request."""
    later = MergeEntry.objects.filter(run=OuterRef("run"), pk__gt=OuterRef("pk"))
    latest = MergeEntry.objects.filter(~Exists(later), state__in=_UNMET_STATES, run__disposition="")
    return latest.exclude(problem=MergeEntry.Problem.WITHDRAWN)


def _completed_with_entry(state: str) -> Q:
    """These are found from the queue's side, since completed runs are most of the history."""
    return Q(pk__in=unmet_entries().filter(state=state, run__state=Run.State.COMPLETED).values("run"))


_IS_LATEST_OF_ITS_CHANGE = ~Q(Exists(Run.objects.filter(change=OuterRef("change"), pk__gt=OuterRef("pk"))))

ASKS = Q(state__in=[Run.State.RUNNING, Run.State.PAUSED]) & ~Q(need="")
_OUT_OF_ROUNDS = PullRequest.objects.filter(
    is_out_of_rounds=True,
    run__state=Run.State.COMPLETED,
    run__disposition="",
    run__issue__state=Issue.State.STARTED,
)
MERGE_IS_HELD_UP = (
    _completed_with_entry(MergeEntry.State.WAITING)
    | (_completed_with_entry(MergeEntry.State.TAKEN_OUT) & _IS_LATEST_OF_ITS_CHANGE)
    | Q(pk__in=_OUT_OF_ROUNDS.values("run"))
)
FAILURE_IS_OPEN = Q(state=Run.State.FAILED, disposition="") & _IS_LATEST_OF_ITS_CHANGE
NEEDS_PERSON = ASKS | MERGE_IS_HELD_UP | FAILURE_IS_OPEN
# Finished work holds nothing up, so it is not counted as needing a person.
AWAITS_REVIEW = (
    Q(state=Run.State.COMPLETED, disposition="") & ~Q(merge_state__in=OPEN_STATES) & ~MERGE_IS_HELD_UP
)


def needs_person(run: Run) -> bool:
    """Says whether the run, as it is stored, goes no further until a person acts."""
    if (known := getattr(run, "needs_person", None)) is not None:
        return bool(known)
    return Run.objects.filter(NEEDS_PERSON, pk=run.pk).exists()


def with_needs_person(runs: QuerySet[Run]) -> QuerySet[Run]:
    """Lets `needs_person` answer for each run of a list with no further query."""
    return runs.annotate(needs_person=NEEDS_PERSON)


def note_needs_person(run: Run, answer: bool) -> None:
    """Does the same for a run that has just been asked about."""
    vars(run)["needs_person"] = answer
