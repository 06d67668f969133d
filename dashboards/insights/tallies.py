"""The tallies are brought up to date when someone looks, so that runs never pay for them.

Every change to a run's state is audited, and audit entries are numbered in the order of their
commits. So the entries past a cursor name exactly the runs that need counting again.
"""

from collections import Counter
from contextlib import suppress
from datetime import date

from django.db import IntegrityError, transaction
from django.utils import timezone

from dashboards.insights.run_counts import Counts, by_subject, count_runs
from dashboards.models import DayTally, RunTally, TallyCursor
from supervision.models import AuditEntry, Run

RUNS_AT_ONCE = 200  # few enough for one INSERT on SQLite
_ENTRIES_AT_ONCE = 5000


def update_tallies() -> bool:
    """Does a bounded share of the work, and says whether that was all of it."""
    cursor, _ = TallyCursor.objects.get_or_create(pk=1)
    new_entries = AuditEntry.objects.filter(seq__gt=cursor.seq).order_by("seq").values_list("seq", "run_id")
    entries = list(new_entries[:_ENTRIES_AT_ONCE])
    if not entries:
        return True
    run_ids: set[int] = set()
    for reached, run_id in entries:  # noqa: B007 (the last one reached is the new cursor)
        if run_id:
            run_ids.add(run_id)
        if len(run_ids) == RUNS_AT_ONCE:
            break
    counted = list(count_runs(run_ids))
    # An IntegrityError means that a project was removed meanwhile. The next look starts over.
    with suppress(IntegrityError), transaction.atomic():
        if TallyCursor.objects.filter(pk=1, seq=cursor.seq).update(seq=reached):  # else another did it
            _store_run_tallies(counted)
    return reached == entries[-1][0] and len(entries) < _ENTRIES_AT_ONCE


def _store_run_tallies(counted: list[tuple[Run, Counts]]) -> None:
    earlier = RunTally.objects.in_bulk([run.pk for run, _ in counted])
    tallies = []
    changes = dict[tuple[date, int], Counts]()
    for run, counts in counted:
        before = earlier.get(run.pk) or RunTally(day=timezone.localdate(run.created_at))
        change = changes.setdefault((before.day, run.project_id), Counter())
        change.update(counts)
        change.subtract(before.counts)
        rescued = bool(by_subject(counts, "rescued"))
        tallies.append(RunTally(run_id=run.pk, day=before.day, counts=dict(counts), rescued=rescued))
    RunTally.objects.bulk_create(
        tallies, update_conflicts=True, unique_fields=["run"], update_fields=["counts", "rescued"]
    )
    _add_to_days(changes)


def _add_to_days(changes: dict[tuple[date, int], Counts]) -> None:
    for tally in DayTally.objects.filter(day__in={day for day, _ in changes}):
        if (key := (tally.day, tally.project_id)) in changes:
            changes[key].update(tally.counts)
    DayTally.objects.bulk_create(
        [
            DayTally(day=day, project_id=project, counts=dict(+sums))
            for (day, project), sums in changes.items()
        ],
        update_conflicts=True,
        unique_fields=["day", "project"],
        update_fields=["counts"],
    )
