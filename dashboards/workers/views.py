from django.conf import settings
from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from dashboards.workers.fleet import Fleet


@require_safe
def workers(request: HttpRequest) -> HttpResponse:
    context = {
        "fleet": Fleet(),
        "this_host": settings.ZQK_HOST_ID,
        "database": connection.display_name,
        "has_redis": bool(settings.ZQK_REDIS_URL),
        "lease_seconds": settings.ZQK_LEASE_SECONDS,
    }
    return render(request, "workers/workers.html", context)
