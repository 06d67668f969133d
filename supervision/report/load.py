"""The page, the terminal, the API and the digest all load the report here, a page at a time."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

from django.core.paginator import Page, Paginator
from django.db.models import Prefetch, prefetch_related_objects
from django.utils import timezone

from supervision.engine.durations import format_duration, parse_duration
from supervision.engine.errors import Refused
from supervision.engine.text import counted, one_line
from supervision.engine.work_list import MAX_LIST_ITEMS
from supervision.models import Comment, ForgeWatch, MergeEntry, Message, PermissionRequest, Run
from supervision.report.entry import ReportEntry
from supervision.report.history import History, load_histories
from supervision.report.proven import proven_among
from supervision.report.sections import REVIEW, ListedRun, Section, list_runs
from supervision.report.spending import spending_since
from supervision.report.timeline import quota_seconds_since, spans_of
from supervision.runs.agent_work import note_attempts
from supervision.runs.attention import note_needs_person
from supervision.runs.costs import money
from supervision.runs.merge_queue.entries import with_places

# An evening's first runs must still be in it late the next morning.
DEFAULT_SINCE = "24h"

_LONGEST = timedelta(days=3650)
# A night of the longest list fits on one page, with what is left of the night before.
PAGE_RUNS = 2 * MAX_LIST_ITEMS


class SectionTotal(NamedTuple):
    section: Section
    runs: int
    first_page: int


@dataclass(frozen=True)
class Report:
    """The totals are of the whole report. The entries, and what is made from them, are of one page."""

    since: datetime
    until: datetime
    listed: Sequence[ListedRun]
    page: Page[ListedRun]
    entries: list[ReportEntry]
    spending: dict[str, Any]
    quota_seconds: float

    @cached_property
    def sections(self) -> list[tuple[Section, list[ReportEntry]]]:
        """Lists the sections that have runs on this page."""
        return [(section, list(entries)) for section, entries in groupby(self.entries, attrgetter("section"))]

    @cached_property
    def totals(self) -> dict[Section, SectionTotal]:
        """Has the sections that have runs on any page."""
        totals = {}
        before = 0
        for section, runs in Counter(run.section for run in self.listed).items():
            totals[section] = SectionTotal(section, runs, before // self.page.paginator.per_page + 1)
            before += runs
        return totals

    @cached_property
    def needing_person(self) -> int:
        return sum(run.needs_person for run in self.listed)

    @cached_property
    def proven(self) -> list[ReportEntry]:
        return proven_among(self.entries)

    @property
    def merge_command(self) -> str | None:
        return f"zqk merge {' '.join(str(entry.run.pk) for entry in self.proven)}" if self.proven else None

    @cached_property
    def timeline(self) -> list[ReportEntry]:
        return sorted((entry for entry in self.entries if entry.spans), key=lambda entry: entry.run.pk)

    @cached_property
    def extent(self) -> tuple[datetime, datetime]:
        """This is when the timeline starts and ends."""
        spans = [span for entry in self.timeline for span in entry.spans]
        start = min((span.start for span in spans), default=self.since)
        end = max((span.end for span in spans), default=self.until)
        return start, max(end, start + timedelta(seconds=1))

    def fraction_at(self, moment: datetime) -> float:
        start, end = self.extent
        return (moment - start) / (end - start)

    @property
    def cost_in_words(self) -> str:
        cost = self.spending["cost"]
        if cost is None:
            return "no cost reported"
        hedge = "at least " if self.spending["unreported"] else "about " if self.spending["estimates"] else ""
        return f"{hedge}{money(cost)} spent"

    @property
    def summary(self) -> str:
        parts = [counted(len(self.listed), "run"), self.cost_in_words]
        if self.quota_seconds:
            parts.append(f"{format_duration(self.quota_seconds)} waited for quota")
        return ", ".join(parts)

    @property
    def counts(self) -> str:
        return ", ".join(f"{total.section.title}: {total.runs:,}" for total in self.totals.values())

    @property
    def headline(self) -> str:
        count = self.needing_person
        if count == 0:
            return "No run needs you"
        return "1 run needs you" if count == 1 else f"{count:,} runs need you"


def parse_since(text: str) -> datetime:
    """Returns the time that lies so long ago."""
    try:
        seconds = parse_duration(text)
    except ValueError as error:
        raise Refused(
            f'"{one_line(text, 70)}" is not a length of time. Write it as 12h, 90m or 2d.'
        ) from error
    return timezone.now() - timedelta(seconds=min(seconds, _LONGEST.total_seconds()))


def load_report(since: datetime, project_id: int | None = None, page_number: int = 1) -> Report:
    """A page past the end gives the last, since the report shrinks as its runs are dealt with."""
    now = timezone.now()
    listed = list_runs(since, project_id)
    page = Paginator(listed, PAGE_RUNS).get_page(page_number)
    return Report(
        since=since,
        until=now,
        listed=listed,
        page=page,
        entries=_load_entries(list(page), since, now),
        spending=spending_since(since, project_id),
        quota_seconds=quota_seconds_since(since, now, project_id),
    )


def load_proven_runs(project_id: int | None) -> list[Run]:
    """Returns what "merge all that are proven" takes, from every page."""
    now = timezone.now()
    to_review = [run for run in list_runs(now, project_id) if run.section is REVIEW]
    return [entry.run for entry in proven_among(_load_entries(to_review, now, now))]


def _load_entries(listed: list[ListedRun], since: datetime, now: datetime) -> list[ReportEntry]:
    histories = load_histories([each.pk for each in listed])
    runs = _load_runs(listed, histories)
    ids = list(runs)
    asking = PermissionRequest.objects.filter(run__in=ids, run__need=Run.Need.PERMISSION)
    latest_requests = {request.run_id: request for request in asking.order_by("pk")}
    unsent = Counter(Comment.objects.filter(run__in=ids, sent_with=None).values_list("run_id", flat=True))
    unread = Counter(Message.objects.filter(run__in=ids, delivered_at=None).values_list("run_id", flat=True))
    watches = ForgeWatch.objects.filter(project__in={run.project_id for run in runs.values() if run.issue_id})
    forge_problems = dict(watches.values_list("project_id", "problem"))
    return [
        ReportEntry(
            run,
            each.section,
            histories[run.pk],
            spans_of(run, histories[run.pk], since, now),
            latest_requests.get(run.pk),
            unsent[run.pk],
            unread[run.pk],
            forge_problems.get(run.project_id, ""),
        )
        for each in listed
        if (run := runs.get(each.pk))  # Its project may have been removed meanwhile.
    ]


def _load_runs(listed: list[ListedRun], histories: Mapping[int, History]) -> dict[int, Run]:
    """Returns them by id, with all that their entries, cards and JSON read."""
    rows = Run.objects.select_related("project", "change", "diff").defer("settings")
    runs = rows.in_bulk([each.pk for each in listed])
    for each in listed:
        if run := runs.get(each.pk):
            note_needs_person(run, each.needs_person)
            note_attempts(run, histories[run.pk].attempts)
    merges = Prefetch("merge_entries", with_places(MergeEntry.objects.select_related("queue")))
    prefetch_related_objects([run for run in runs.values() if run.merge_state], merges)
    return runs
