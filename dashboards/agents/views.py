from http import HTTPStatus

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import trigger_client_event

from dashboards.access import Role, actor_of, requires
from dashboards.agents.status import agent_statuses
from supervision.agents.registry import load_registry, registry_path
from supervision.engine.errors import Refused
from supervision.runs import health
from supervision.runs.presence import live_workers


@require_safe
def agents(request: HttpRequest) -> HttpResponse:
    try:
        statuses = agent_statuses(load_registry())
        problem = ""
    except Refused as refusal:
        statuses = []
        problem = str(refusal)
    context = {
        "present": [each for each in statuses if not each.is_absent],
        "absent": [each for each in statuses if each.is_absent],
        "to_probe": [each.agent.id for each in statuses if each.needs_probe],
        "problem": problem,
        "file": registry_path(),
        "has_other_hosts": any(worker.host != settings.ZQK_HOST_ID for worker in live_workers()),
    }
    return render(request, "agents/agents.html", context)


@require_POST
@requires(Role.OPERATOR)
def probe(request: HttpRequest, agent: str) -> HttpResponse:
    """An operator's page asks for a probe by itself. Unlike a person's check, it lifts no outage."""
    health.check_agent(agent)
    return trigger_client_event(HttpResponse(status=HTTPStatus.NO_CONTENT), "acted")


@require_POST
@requires(Role.OPERATOR)
def check_again(request: HttpRequest, agent: str) -> HttpResponse:
    found = health.check_again(agent=agent, actor=actor_of(request)).probe or {}
    if found["problem"]:
        messages.warning(request, f"{agent} can't start. {found['problem']}")
    else:
        messages.success(request, f"{agent} can start, and the next run that wants it will try it.")
    return redirect("agents:list")
