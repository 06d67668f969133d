"""These views are the tabs of a run's page, and its downloads."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from dashboards.htmx import is_htmx
from dashboards.numbers import whole_number
from dashboards.runs import diffs, gate_log, log
from dashboards.runs.gates import gates_of, last_attempt_with_gates
from dashboards.runs.page import RunPage
from dashboards.runs.usage import margins
from supervision.engine.errors import Refused
from supervision.engine.patches import was_cut
from supervision.engine.transcript import Usage
from supervision.models import GateResult, Run
from supervision.runs.config import harness_of, settings_of
from supervision.runs.merge_queue.review import changes_since_queued


@require_safe
def log_tab(request: HttpRequest, run_id: int) -> HttpResponse:
    page = RunPage(request, run_id)
    if is_htmx(request):
        return page.render("log")  # a refresh of the rest of the page; the log keeps itself current
    start = getattr(page.selected_attempt, "first_seq", None)
    if start:
        events = log.window_after(run_id, start - 1)
    else:
        events = log.window_before(run_id, page.run.last_seq + 1)
    cursor = events[-1].seq if events else 0
    return page.render("log", events=events, cursor=cursor, follow=not start)


@require_safe
def earlier_events(request: HttpRequest, run_id: int) -> HttpResponse:
    run = get_object_or_404(Run.objects.only("last_seq"), pk=run_id)
    before = whole_number(request.GET.get("before")) or run.last_seq + 1
    return HttpResponse(log.render_events(log.window_before(run_id, before)))


@require_safe
def log_download(request: HttpRequest, run_id: int) -> StreamingHttpResponse:
    get_object_or_404(Run.objects.only("pk"), pk=run_id)
    return StreamingHttpResponse(log.stream_as_text(run_id), headers=_download_headers(f"run-{run_id}.log"))


@require_safe
def prompt_tab(request: HttpRequest, run_id: int) -> HttpResponse:
    page = RunPage(request, run_id)
    prompted = page.run.attempts.filter(uses_agent=True).select_related("stage").defer("diff")
    return page.render("prompt", attempt=page.selected_attempt or prompted.last())


@require_safe
def gates_tab(request: HttpRequest, run_id: int) -> HttpResponse:
    page = RunPage(request, run_id)
    attempt = page.selected_attempt or last_attempt_with_gates(page.run, page.attempts)
    gates = gates_of(page.run, attempt) if attempt else []
    return page.render("gates", attempt=attempt, gates=gates, configured=settings_of(page.run).gates)


@require_safe
def gate_log_tab(request: HttpRequest, run_id: int, gate_id: int) -> HttpResponse:
    page = RunPage(request, run_id)
    result = _gate_result(run_id, gate_id)
    if is_htmx(request):  # This refreshes the rest of the page. A finished log never changes.
        return page.render("gates", "gate_log", attempt=result.attempt, result=result)
    search = request.GET.get("q", "")
    start = whole_number(request.GET.get("from")) or 1
    lines, next_start = gate_log.find_lines(bytes(result.compressed_log), search, start)
    return page.render(
        "gates",
        "gate_log",
        attempt=result.attempt,
        result=result,
        search=search,
        lines=lines,
        start=start,
        next_start=next_start,
        previous_start=1 if search else max(start - gate_log.PAGE_LINES, 1),
    )


@require_safe
def gate_log_download(request: HttpRequest, run_id: int, gate_id: int) -> StreamingHttpResponse:
    pieces = gate_log.download(bytes(_gate_result(run_id, gate_id).compressed_log))
    return StreamingHttpResponse(pieces, headers=_download_headers(f"run-{run_id}-gate-{gate_id}.log"))


@require_safe
def files_tab(request: HttpRequest, run_id: int) -> HttpResponse:
    page = RunPage(request, run_id)
    is_since_queued = request.GET.get("since") == "queued"
    older = None if is_since_queued else page.attempt_from_query("since")
    newer = None if is_since_queued else page.selected_attempt
    problem = ""
    finished = [attempt for attempt in page.attempts if attempt.tree]
    if older and not newer and finished:
        newer = finished[-1]
    try:
        if is_since_queued:
            patch = changes_since_queued(page.run)
        elif newer:
            patch = diffs.patch_between(page.run, older, newer)
        else:
            patch = diffs.run_patch(page.run)
    except Refused as refusal:
        patch = ""
        problem = str(refusal)
    diff = diffs.PagedDiff(patch)
    diff_page = Paginator(diff.entries, diffs.PAGE_LINES).get_page(request.GET.get("page"))
    is_whole_run = newer is None and not is_since_queued
    comments = list(page.run.comments.all()) if is_whole_run else []
    files, other_comments = diffs.build_file_views(diff_page, comments)
    return page.render(
        "files",
        attempt=newer,
        older=older,
        is_since_queued=is_since_queued,
        is_whole_run=is_whole_run,
        finished=finished,
        diff=diff,
        diff_page=diff_page,
        files=files,
        other_comments=other_comments,
        was_cut=was_cut(patch),
        takes_comments=is_whole_run and not page.run.disposition,
        problem=problem,
    )


@require_safe
def usage_tab(request: HttpRequest, run_id: int) -> HttpResponse:
    page = RunPage(request, run_id)
    total = sum((attempt.usage for attempt in page.attempts), Usage())
    return page.render(
        "usage",
        total=total,
        harness=harness_of(page.run),
        daily=settings_of(page.run).budget,
        margins=margins(page.run, page.attempts),
    )


def _gate_result(run_id: int, gate_id: int) -> GateResult:
    results = GateResult.objects.select_related("attempt__stage").defer("attempt__prompt", "attempt__diff")
    return get_object_or_404(results, pk=gate_id, attempt__run_id=run_id)


def _download_headers(name: str) -> dict[str, str]:
    return {
        "Content-Type": "text/plain; charset=utf-8",
        "Content-Disposition": f'attachment; filename="{name}"',
    }
