"""The page, the terminal, the API and the digest all load the report here, in a fixed number of queries."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

from django.db.models import Prefetch
from django.utils import timezone

from supervision.engine.durations import format_duration, parse_duration
from supervision.engine.errors import Refused
from supervision.engine.text import counted, one_line
from supervision.models import Attempt, Comment, MergeEntry, Message
from supervision.models.merges import OPEN_STATES
from supervision.report.entry import ReportEntry
from supervision.report.sections import SECTIONS, Section, reported_runs, section_of
from supervision.report.spending import spending_since
from supervision.report.timeline import SpanKind, spans_of
from supervision.runs.agent_work import prefetch_work
from supervision.runs.attention import needs_person
from supervision.runs.merge_queue.entries import with_places

# An evening's first runs must still be in it late the next morning.
DEFAULT_SINCE = "24h"

_LONGEST = timedelta(days=3650)


@dataclass(frozen=True)
class Report:
    since: datetime
    until: datetime
    entries: list[ReportEntry]  # They are in the order of the sections, and then the oldest first.
    spending: dict[str, Any]

    @cached_property
    def sections(self) -> list[tuple[Section, list[ReportEntry]]]:
        """Lists the sections that have runs."""
        filled = [(each, [entry for entry in self.entries if entry.section is each]) for each in SECTIONS]
        return [(section, entries) for section, entries in filled if entries]

    @property
    def needing_person(self) -> int:
        return sum(needs_person(entry.run) for entry in self.entries)

    @cached_property
    def quota_seconds(self) -> float:
        """Runs on one agent wait side by side, so time in which several waited counts once."""
        waits = [span for entry in self.entries for span in entry.spans if span.kind is SpanKind.QUOTA]
        seconds = 0.0
        counted_to = self.since
        for wait in sorted(waits, key=lambda span: span.start):
            if wait.end > counted_to:
                seconds += (wait.end - max(wait.start, counted_to)).total_seconds()
                counted_to = wait.end
        return seconds

    @cached_property
    def proven(self) -> list[ReportEntry]:
        """Lists what "merge all that are proven" takes. A run brings those before it, so they must be too."""
        by_id = {entry.run.pk: entry for entry in self.entries}

        def can_land(entry: ReportEntry) -> bool:
            earlier = by_id.get(entry.run.after_id or 0)
            while earlier and (earlier.run.disposition or earlier.run.merge_state in OPEN_STATES):
                earlier = by_id.get(earlier.run.after_id or 0)
            return entry.is_proven and (earlier is None or earlier.run.pk in taken)

        taken: set[int] = set()
        for pk in sorted(by_id):
            if can_land(by_id[pk]):
                taken.add(pk)
        return [by_id[pk] for pk in sorted(taken)]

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
        return f"{hedge}${cost:,.2f} spent"

    @property
    def summary(self) -> str:
        parts = [counted(len(self.entries), "run"), self.cost_in_words]
        if self.quota_seconds:
            parts.append(f"{format_duration(self.quota_seconds)} waited for quota")
        return ", ".join(parts)

    @property
    def counts(self) -> str:
        return ", ".join(f"{section.title}: {len(entries):,}" for section, entries in self.sections)

    @property
    def headline(self) -> str:
        count = self.needing_person
        return (
            f"{counted(count, 'run')} {'needs' if count == 1 else 'need'} you" if count else "No run is stuck"
        )


def parse_since(text: str) -> datetime:
    """Returns the time that lies so long ago."""
    try:
        seconds = parse_duration(text)
    except ValueError as error:
        raise Refused(
            f'"{one_line(text, 70)}" is not a length of time. Write it as 12h, 90m or 2d.'
        ) from error
    return timezone.now() - timedelta(seconds=min(seconds, _LONGEST.total_seconds()))


def load_report(since: datetime, project_id: int | None = None) -> Report:
    now = timezone.now()
    attempts = Attempt.objects.select_related("stage").defer("prompt", "diff", "last_words")
    merges = with_places(MergeEntry.objects.select_related("queue"))
    runs = list(
        reported_runs(since, project_id).prefetch_related(
            Prefetch("attempts", attempts),
            Prefetch("merge_entries", merges),
            prefetch_work(),
            "decisions",
            "permission_requests",
            "diff",
        )
    )
    unsent = Counter(Comment.objects.filter(run__in=runs, sent_with=None).values_list("run_id", flat=True))
    unread = Counter(Message.objects.filter(run__in=runs, delivered_at=None).values_list("run_id", flat=True))
    entries = [
        ReportEntry(run, section_of(run), spans_of(run, since, now), unsent[run.pk], unread[run.pk])
        for run in runs
    ]
    entries.sort(key=lambda entry: (SECTIONS.index(entry.section), not entry.has_come_back))
    return Report(since, now, entries, spending_since(since, project_id))
