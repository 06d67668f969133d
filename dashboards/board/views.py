from datetime import timedelta

from django.db.models import Exists, OuterRef, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from dashboards.access import Role, actor_of, requires
from dashboards.board.columns import COLUMNS, load_columns
from dashboards.board.filters import STATES, BoardFilters
from dashboards.board.spending import todays_spending
from dashboards.numbers import whole_number
from dashboards.runs.merging import load_queues
from supervision.demo.start import add_demo_project, start_demo
from supervision.models import Project, Run
from supervision.report.spending import spending_since
from supervision.runs.agent_work import agent_attempts
from supervision.runs.presence import live_workers

_MAX_PAGE = 10_000
_RECENT_ATTEMPTS = 1000


@require_safe
def board(request: HttpRequest) -> HttpResponse:
    filters = BoardFilters.from_query(request.GET)
    only_column = next((column for column in COLUMNS if column.key == request.GET.get("column")), None)
    if only_column:
        columns = [only_column]
        page = min(whole_number(request.GET.get("page")) or 1, _MAX_PAGE)
    else:
        columns = list(COLUMNS)
        page = 1
    recent_agents = agent_attempts().order_by("-pk").values_list("agent", flat=True)[:_RECENT_ATTEMPTS]
    projects = list(Project.objects.all())
    workers = live_workers()
    runs = filters.runs()
    context = {
        "filters": filters,
        "columns": load_columns(columns, runs, page),
        # With `run__in`, the database would first search every run.
        "queues": [] if only_column else load_queues(Q(Exists(runs.filter(pk=OuterRef("run"))))),
        "states": STATES,
        "only_column": only_column,
        "page": page,
        "has_runs": Run.objects.exists(),
        "projects": projects,
        "spending": todays_spending(projects, filters.project or None),
        "agents": sorted({*recent_agents, filters.agent} - {""}),
        "day": spending_since(timezone.now() - timedelta(days=1), filters.project or None),
        "workers": workers,
        "has_reporting_worker": any(worker.is_reporting for worker in workers),
    }
    return render(request, "board/board.html", context)


@require_POST
@requires(Role.OPERATOR)
def run_the_demo(request: HttpRequest) -> HttpResponse:
    project = add_demo_project(actor=actor_of(request))
    start_demo(project, actor=actor_of(request))
    return redirect(f"{reverse('report:page')}?project={project.pk}")
