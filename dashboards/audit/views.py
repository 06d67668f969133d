from collections.abc import AsyncIterator, Iterator
from itertools import islice

from asgiref.sync import sync_to_async
from django.http import Http404, HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.views.decorators.http import require_safe

from dashboards.audit.filters import Filters, values_of
from dashboards.audit.listing import page_of
from dashboards.numbers import whole_number
from supervision.engine.text import printable
from supervision.runs import audit_trail

_CONTENT_TYPES = {"jsonl": "application/x-ndjson", "csv": "text/csv; charset=utf-8"}
_LINES_AT_ONCE = 500
_MOST_COMPLETIONS = 12


@require_safe
def audit(request: HttpRequest) -> HttpResponse:
    filters = Filters.read(request.GET)
    before, after = (whole_number(request.GET.get(name)) for name in ("before", "after"))
    page = page_of(filters.entries(), before=before, after=after)
    context = {
        "filters": filters,
        "page": page,
        "head": audit_trail.chain_head(),
        "altered": [line.entry.seq for line in page.lines if not line.is_intact],
        "projects": _choices("project_path", filters.project_path),
        "actors": _choices("actor", filters.actor),
        "kinds": _choices("kind", filters.kind),
        "completions": _completions(filters.change) if filters.change and not page.lines else [],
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
    lines = audit_trail.FORMATS[suffix](audit_trail.in_order(Filters.read(request.GET).entries()))
    headers = {"Content-Disposition": f'attachment; filename="zqk-audit.{suffix}"'}
    return StreamingHttpResponse(_in_pieces(lines), content_type=_CONTENT_TYPES[suffix], headers=headers)


def _choices(field: str, chosen: str) -> list[str]:
    return sorted({*map(printable, values_of(field)), chosen} - {""})


def _completions(typed: str) -> list[str]:
    """Filtering by a part of a name would read every entry, so whole names are offered instead."""
    return [
        name for name in values_of("change", after=typed, most=_MOST_COMPLETIONS) if name.startswith(typed)
    ]


async def _in_pieces(lines: Iterator[str]) -> AsyncIterator[str]:
    """Django would gather a plain iterator into memory before sending it."""
    next_piece = sync_to_async(lambda: "".join(islice(lines, _LINES_AT_ONCE)))
    while piece := await next_piece():
        yield piece
