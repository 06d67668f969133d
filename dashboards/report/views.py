from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from dashboards.access import Role, actor_of, requires
from dashboards.form_pages import confirm_action
from dashboards.numbers import whole_number
from dashboards.report.chart import rows_of
from dashboards.runs.status import statuses_of
from supervision.engine.text import counted
from supervision.models import Project
from supervision.report.axis import axis_labels
from supervision.report.load import DEFAULT_SINCE, load_report, parse_since
from supervision.report.merge_proven import merge_proven
from supervision.runs.presence import live_workers

_TICKS = 4
_PERIODS = {"12h": "Last 12 hours", "24h": "Last 24 hours", "3d": "Last 3 days", "7d": "Last 7 days"}


@require_safe
def report(request: HttpRequest) -> HttpResponse:
    since = request.GET.get("since") or DEFAULT_SINCE
    project_id = whole_number(request.GET.get("project"))
    loaded = load_report(parse_since(since), project_id, whole_number(request.GET.get("page")) or 1)
    statuses = {each.run.pk: each for each in statuses_of([entry.run for entry in loaded.entries])}
    workers = live_workers()
    context = {
        "report": loaded,
        "sections": [
            (loaded.totals[section], section, [(entry, statuses[entry.run.pk]) for entry in entries])
            for section, entries in loaded.sections
        ],
        "rows": rows_of(loaded),
        "ticks": axis_labels(loaded, _TICKS),
        "since": since,
        "periods": ({since: f"Last {since}"} if since not in _PERIODS else {}) | _PERIODS,
        "project_id": project_id,
        "projects": Project.objects.all(),
        "workers": workers,
        "has_reporting_worker": any(worker.is_reporting for worker in workers),
    }
    return render(request, "report/report.html", context)


@require_POST
@requires(Role.OPERATOR)
def merge_all_proven(request: HttpRequest) -> HttpResponse:
    """Only the runs that the page showed are queued, and only if they are still proven."""
    shown = {pk for pk in map(whole_number, request.POST.getlist("run")) if pk}
    queued = merge_proven(actor=actor_of(request), only=shown)
    message = "\n".join([f"Queued {counted(len(queued.runs), 'run')} to merge.", *queued.refused.values()])
    level = messages.SUCCESS if queued.runs and not queued.refused else messages.WARNING
    return confirm_action(request, message, level, otherwise=reverse("report:page"))
