from typing import NoReturn

from django.http import Http404, HttpRequest
from django.urls import URLPattern, re_path
from django.views.decorators.http import require_safe

from dashboards.api import agents, audit, changes, comments, lists, me, projects, run_actions, runs, settings
from dashboards.api.guard import guarded
from dashboards.api.root import api
from dashboards.goals import api as goals
from dashboards.report import api as report

ROUTERS = [
    projects.router,
    changes.router,
    lists.router,
    settings.router,
    runs.router,
    run_actions.router,
    comments.router,
    report.router,
    goals.router,
    agents.router,
    audit.router,
    me.router,
]
for router in ROUTERS:
    api.add_router("", router)


def no_such_route(request: HttpRequest) -> NoReturn:
    raise Http404


app_name = "api"
urlpatterns = [*api.urls[0], re_path("", no_such_route)]
for pattern in urlpatterns:
    assert isinstance(pattern, URLPattern)
    is_page = pattern.name == "openapi-view"  # so a visitor is sent to sign in, as from any other
    pattern.callback = require_safe(pattern.callback) if is_page else guarded(pattern.callback)
