from typing import NoReturn

from django.http import Http404, HttpRequest
from django.urls import URLPattern, re_path

from dashboards.api import agents, audit, changes, comments, me, projects, run_actions, runs, settings
from dashboards.api.guard import guarded
from dashboards.api.root import api

ROUTERS = [
    projects.router,
    changes.router,
    settings.router,
    runs.router,
    run_actions.router,
    comments.router,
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
    # The docs are a page like any other: a visitor is sent to sign in.
    if isinstance(pattern, URLPattern) and pattern.name != "openapi-view":
        pattern.callback = guarded(pattern.callback)
