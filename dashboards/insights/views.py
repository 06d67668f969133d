from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from dashboards.insights.figures import OUTCOMES, Figures
from dashboards.insights.tallies import update_tallies
from dashboards.numbers import whole_number
from supervision.agents.registry import load_registry
from supervision.engine.errors import Refused
from supervision.engine.profiles import BUILT_IN_PROFILES
from supervision.models import Project

_PERIODS = (7, 30, 90)  # in days
_DEFAULT_PERIOD = 30


@require_safe
def insights(request: HttpRequest) -> HttpResponse:
    days = whole_number(request.GET.get("days"))
    days = days if days in _PERIODS else _DEFAULT_PERIOD
    project_id = whole_number(request.GET.get("project"))
    is_caught_up = update_tallies()
    context = {
        "figures": Figures(days, project_id, _free_agents()),
        "is_caught_up": is_caught_up,
        "days": days,
        "periods": _PERIODS,
        "project_id": project_id,
        "projects": list(Project.objects.all()),
        "outcomes": OUTCOMES,
    }
    return render(request, "insights/insights.html", context)


def _free_agents() -> set[str]:
    try:
        profiles = load_registry().profiles
    except Refused:  # the Agents page says what is wrong with the file
        profiles = BUILT_IN_PROFILES
    return {agent for agent, profile in profiles.items() if profile.is_free}
