from collections.abc import AsyncIterator, Iterator
from itertools import islice

from asgiref.sync import sync_to_async
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from dashboards.audit.filters import AuditFilters, distinct_values
from dashboards.audit.listing import load_page
from dashboards.numbers import whole_number
from supervision.engine.text import printable
from supervision.runs import audit_trail

_CONTENT_TYPES = {"jsonl": "application/x-ndjson", "csv": "text/csv; charset=utf-8"}
_LINES_AT_ONCE = 500
_MAX_COMPLETIONS = 12


@require_safe
def audit(request: HttpRequest) -> HttpResponse:
    filters = AuditFilters.from_query(request.GET)
    before, after = (whole_number(request.GET.get(name)) for name in ("before", "after"))
    page = load_page(filters.entries(), before=before, after=after)
    context = {
        "filters": filters,
        "page": page,
        "head": audit_trail.chain_head(),
        "altered": [row.entry.seq for row in page.rows if not row.is_intact],
        "projects": _choices("project_path", filters.project_path),
        "actors": _choices("actor", filters.actor),
        "kinds": _choices("kind", filters.kind),
        "completions": _completions(filters.change) if filters.change and not page.rows else [],
    }
    return render(request, "audit/audit.html", context)


@require_safe
def verify(request: HttpRequest) -> HttpResponse:
    """Reads every entry, so it is done only when a person asks."""
    return render(request, "audit/verified.html", {"result": audit_trail.verify(), "now": timezone.now()})


@require_safe
def export(request: HttpRequest, suffix: str) -> StreamingHttpResponse:
    if suffix not in _CONTENT_TYPES:
        raise Http404
    lines = audit_trail.FORMATS[suffix](audit_trail.in_order(AuditFilters.from_query(request.GET).entries()))
    headers = {"Content-Disposition": f'attachment; filename="zqk-audit.{suffix}"'}
    return StreamingHttpResponse(
        _stream_in_chunks(lines), content_type=_CONTENT_TYPES[suffix], headers=headers
    )


def _choices(field: str, chosen: str) -> list[str]:
    return sorted({*map(printable, distinct_values(field)), chosen} - {""})


def _completions(typed: str) -> list[str]:
    """This filter takes a whole name, so those that start with what was typed are offered."""
    return [
        name
        for name in distinct_values("change", after=typed, limit=_MAX_COMPLETIONS)
        if name.startswith(typed)
    ]


async def _stream_in_chunks(lines: Iterator[str]) -> AsyncIterator[str]:
    """Django would gather a plain iterator into memory before sending it."""
    next_chunk = sync_to_async(lambda: "".join(islice(lines, _LINES_AT_ONCE)))
    while chunk := await next_chunk():
        yield chunk
