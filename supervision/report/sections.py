"""Which runs the report lists, and in what order."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple

from django.db.models import F, Q

from supervision.models import MergeEntry, Run
from supervision.models.merges import OPEN_STATES
from supervision.models.runs import LIVE_STATES
from supervision.runs.attention import AWAITS_REVIEW, NEEDS_PERSON, unmet_entries


@dataclass(frozen=True, eq=False)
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


class ListedRun(NamedTuple):
    """This is as much of a run as the totals and the order need. Only a page's runs are loaded whole."""

    pk: int
    section: Section
    needs_person: bool


def list_runs(since: datetime, project_id: int | None) -> list[ListedRun]:
    """Lists the runs that ended since then, and every run that is unfinished, however old it is.

    They are in the order of the sections, and then the oldest first.
    """
    needing_person = set(Run.objects.filter(NEEDS_PERSON).values_list("pk", flat=True))
    taken_out = unmet_entries().filter(state=MergeEntry.State.TAKEN_OUT, run__state=Run.State.COMPLETED)
    reworked = set(taken_out.exclude(tip=F("run__tip")).values_list("run_id", flat=True))
    conditions = (
        Q(state__in=Run.State.values, state_since__gte=since),  # The states let it use their index.
        Q(state__in=LIVE_STATES),
        Q(merge_entries__state__in=OPEN_STATES),
        Q(pk__in=needing_person),
        AWAITS_REVIEW,
    )
    fields = ("pk", "project_id", "state", "need", "disposition", "merge_state")
    rows = [row for each in conditions for row in Run.objects.filter(each).values_list(*fields, named=True)]
    listed = {
        row.pk: ListedRun(
            row.pk,
            _section_of(row, row.pk in needing_person, row.pk in reworked),
            needs_person=row.pk in needing_person,
        )
        for row in rows
        if project_id in (None, row.project_id)
    }
    places = {section: place for place, section in enumerate(SECTIONS)}
    return sorted(listed.values(), key=lambda run: (places[run.section], not run.needs_person, run.pk))


def _section_of(row: Any, needs_person: bool, is_reworked: bool) -> Section:
    """`is_reworked` says that the run has other code than the merge queue took out."""
    if row.disposition:
        return LANDED if row.disposition == Run.Disposition.MERGED else CLOSED
    if row.need:
        return _SECTION_OF_NEED.get(row.need, QUESTIONS)
    if row.state in LIVE_STATES:
        return IN_PROGRESS
    if row.state != Run.State.COMPLETED:
        return FAILURES if needs_person else CLOSED
    if needs_person:
        return REVIEW if is_reworked else FAILURES
    return IN_PROGRESS if row.merge_state in OPEN_STATES else REVIEW
