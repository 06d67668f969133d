"""Which runs the report lists, and in what order."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Q, QuerySet

from supervision.models import MergeEntry, Run
from supervision.models.merges import OPEN_STATES
from supervision.models.runs import LIVE_STATES
from supervision.runs.attention import AWAITS_REVIEW, NEEDS_PERSON, needs_person, with_needs_person
from supervision.runs.merge_queue.entries import is_current, latest_entry


@dataclass(frozen=True)
class Section:
    key: str
    title: str
    tone: str


QUESTIONS = Section("questions", "Questions", "warn")
SUSPECT = Section("suspect", "Suspect work", "warn")
FAILURES = Section("failures", "Failures", "bad")
REVIEW = Section("review", "To review", "accent")
LANDED = Section("landed", "Landed", "good")
IN_PROGRESS = Section("in-progress", "In progress", "busy")
CLOSED = Section("closed", "Closed", "plain")
SECTIONS = (QUESTIONS, SUSPECT, FAILURES, REVIEW, LANDED, IN_PROGRESS, CLOSED)

# Any other need puts a question to a person.
_SECTION_OF_NEED: dict[str, Section] = {
    Run.Need.SUSPECT: SUSPECT,
    Run.Need.NO_CHANGE: FAILURES,
    Run.Need.SET_UP: FAILURES,
    Run.Need.RED_BASE: FAILURES,
    Run.Need.HELD: FAILURES,
}


def reported_runs(since: datetime, project_id: int | None) -> QuerySet[Run]:
    """Returns the runs that ended since then, and every run that is unfinished, however old it is."""
    conditions = (
        Q(state__in=Run.State.values, state_since__gte=since),  # The states let it use their index.
        Q(state__in=LIVE_STATES),
        Q(merge_entries__state__in=OPEN_STATES),
        NEEDS_PERSON,
        AWAITS_REVIEW,
    )
    ids = {pk for each in conditions for pk in Run.objects.filter(each).values_list("pk", flat=True)}
    runs = Run.objects.filter(pk__in=ids)
    if project_id is not None:
        runs = runs.filter(project_id=project_id)
    return with_needs_person(runs).select_related("project", "change").defer("settings").order_by("pk")


def section_of(run: Run) -> Section:
    if run.disposition:
        return LANDED if run.disposition == Run.Disposition.MERGED else CLOSED
    if run.need:
        return _SECTION_OF_NEED.get(run.need, QUESTIONS)
    if run.is_live:
        return IN_PROGRESS
    if run.state != Run.State.COMPLETED:
        return FAILURES if needs_person(run) else CLOSED
    if not needs_person(run):
        return IN_PROGRESS if run.merge_state in OPEN_STATES else REVIEW
    entry = latest_entry(run)
    has_come_back = entry and entry.state == MergeEntry.State.TAKEN_OUT and not is_current(entry, run)
    return REVIEW if has_come_back else FAILURES
