"""Every API request passes these checks before its route, so that a new route can't leave any out."""

from collections.abc import Callable
from functools import partial
from http import HTTPStatus
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from dashboards.access import Role
from dashboards.api import idempotency, limits
from dashboards.api.auth import identify
from dashboards.api.errors import ApiError, error_response

Route = Callable[..., HttpResponse]

_READ_METHODS = ("GET", "HEAD", "OPTIONS")


def guarded(route: Route) -> Route:
    # The site's own checks answer with pages. `identify` makes both, and answers with JSON.
    @login_not_required
    @csrf_exempt
    @never_cache
    def view(request: HttpRequest, **arguments: Any) -> HttpResponse:
        try:
            return _check_and_call(request, partial(_call_route, route, request, arguments))
        except Exception as error:
            return error_response(request, error)

    return view


def _check_and_call(request: HttpRequest, call_route: Callable[[], HttpResponse]) -> HttpResponse:
    limits.check_size(request)  # first, since the CSRF check would use the body up
    caller = identify(request)
    vars(request).update(user=caller.user, auth=caller)
    limits.count_request(str(caller.user.pk))
    if request.method not in _READ_METHODS:
        caller.require(Role.OPERATOR)
    limits.check_content(request)
    if request.method == "POST" and idempotency.HEADER in request.headers:
        return idempotency.at_most_once(request, caller.user, call_route)
    return call_route()


def _call_route(route: Route, request: HttpRequest, arguments: dict[str, Any]) -> HttpResponse:
    try:
        response = route(request, **arguments)
    except Exception as error:
        return error_response(request, error)
    if response.status_code != HTTPStatus.METHOD_NOT_ALLOWED:
        return response
    allowed = {"Allow": response["Allow"]}
    message = f"That address takes {response['Allow']}, not {request.method}."
    status = HTTPStatus.METHOD_NOT_ALLOWED
    return error_response(request, ApiError(status, "method-not-allowed", message, headers=allowed))
