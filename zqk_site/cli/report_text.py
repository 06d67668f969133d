"""The report, laid out for a terminal."""

from collections.abc import Iterator

from django.utils import timezone

from supervision.engine.text import one_line, shorten
from supervision.report.axis import axis_labels
from supervision.report.entry import ReportEntry
from supervision.report.load import Report
from supervision.report.sections import REVIEW
from supervision.report.timeline import SpanKind
from supervision.runs import proofs
from supervision.runs.costs import cost_in_words

_MARKS = {SpanKind.WAIT: ".", SpanKind.QUOTA: "~", SpanKind.WORK: "=", SpanKind.FAILED: "x"}
_TIMELINE_COLUMNS = 48
_NAME_COLUMNS = 28
_LABEL_COLUMNS = 9
_LONGEST_TEXT = 2000


def report_lines(report: Report) -> Iterator[str]:
    since = f"{timezone.localtime(report.since):%a %d %b, %H:%M %Z}"
    if not report.entries:
        yield f"No run has ended since {since}, and none is open. Start some with `zqk run --all`."
        return
    yield f"{report.headline}. Since {since}: {report.summary}."
    yield report.counts
    yield from _timeline(report)
    names_projects = len({entry.run.project_id for entry in report.entries}) > 1
    for section, entries in report.sections:
        yield f"\n{section.title.upper()} ({report.totals[section].runs:,})"
        for entry in entries:
            yield from _describe(entry, names_projects)
        if section is REVIEW and report.merge_command:
            yield f"\n  Merge all that are proven:  {report.merge_command}"
    page = report.page
    if page.has_other_pages():
        rest = f" For more, add --page {page.next_page_number()}." if page.has_next() else ""
        shown = f"{page.start_index():,} to {page.end_index():,} of {len(report.listed):,}"
        yield f"\nThese are runs {shown}.{rest}"


def _timeline(report: Report) -> Iterator[str]:
    if not report.timeline:
        return
    start, end = axis_labels(report, 2)
    yield f"\n{'':{_NAME_COLUMNS}} {start}{end:>{_TIMELINE_COLUMNS - len(start)}}"
    for entry in report.timeline:
        cells = [" "] * _TIMELINE_COLUMNS
        for span in entry.spans:
            first, last = (_column(report.fraction_at(moment)) for moment in (span.start, span.end))
            # A span leaves a cell to the one before it where it can, so that a short one still shows.
            if cells[first] != " " and first < last:
                first += 1
            cells[first : last + 1] = _MARKS[span.kind] * (last + 1 - first)
        name = one_line(f"{entry.run.pk} {entry.run.change.name}", _NAME_COLUMNS)
        yield f"{name:{_NAME_COLUMNS}} {''.join(cells)}".rstrip()
    yield f"{'':{_NAME_COLUMNS}} = work  x failed  ~ wait for quota  . other wait"


def _column(fraction: float) -> int:
    return min(int(fraction * _TIMELINE_COLUMNS), _TIMELINE_COLUMNS - 1)


def _describe(entry: ReportEntry, names_project: bool) -> Iterator[str]:
    run = entry.run
    place = f"{run.project.name}: {run.change.name}" if names_project else run.change.name
    yield f"\n  {run.pk}  {one_line(entry.title)} ({one_line(place)})"
    facts = [entry.status, proofs.headline(run), str(entry.diff or "no diff"), cost_in_words(run)]
    yield f"      {' | '.join(filter(None, facts))}"
    for label, text in _details(entry):
        if text:
            yield f"      {label:{_LABEL_COLUMNS}} {text}".replace("\n", "\n" + " " * (7 + _LABEL_COLUMNS))


def _details(entry: ReportEntry) -> Iterator[tuple[str, str | None]]:
    run = entry.run
    yield "Question" if run.open_question else "Why", shorten(entry.why, _LONGEST_TEXT)
    yield "Issue", run.issue_url
    yield "Pull", run.pull_request
    yield "Request", entry.request
    yield "Proven by", entry.shown_by
    yield from (("Finding", finding) for finding in entry.findings)
    if proof := run.current_proof:
        yield from (("Concern", concern["text"]) for concern in proof["concerns"])
    yield "Verifier", shorten(entry.objection, _LONGEST_TEXT)
    yield from (("Assumed", text) for text in run.assumptions)
    yield "History", " ".join(entry.detours)
    yield "Unsent", entry.unseen
    yield "Diff", entry.diff_command
    yield "Next", entry.next_command
    yield "Or", entry.other_command
