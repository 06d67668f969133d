"""A refusal is shown with its reason, and without losing what the person typed."""

from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseRedirect
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin
from django.utils.http import url_has_allowed_host_and_scheme
from django_htmx.http import HttpResponseClientRedirect, HttpResponseClientRefresh

from dashboards.htmx import is_htmx, toast
from supervision.engine.errors import Refused

_NEVER_SHOWN = ("csrf", "password", "token", "secret")


@contextmanager
def refusals_on(form: BaseForm, field: str | None = None) -> Iterator[None]:
    """A refusal becomes the form's error, so that the view goes on to show the form as it was filled in."""
    try:
        yield
    except Refused as refusal:
        form.add_error(field, str(refusal))


def back(request: HttpRequest, otherwise: str = "/") -> HttpResponseRedirect:
    """Redirects to the page that the request came from."""
    page = request.headers.get("Referer", "")
    is_ours = url_has_allowed_host_and_scheme(page, {request.get_host()}, request.is_secure())
    return HttpResponseRedirect(page if is_ours else otherwise)


class RefusalMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, Refused):
            return _refusal_response(request, str(error), HTTPStatus.UNPROCESSABLE_ENTITY)
        if isinstance(error, PermissionDenied):
            return _refusal_response(
                request, str(error) or "Your role doesn't allow that.", HTTPStatus.FORBIDDEN
            )
        return None

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        """htmx would follow a redirect unseen, and put a whole page inside a part of this one."""
        if not (is_htmx(request) and isinstance(response, HttpResponseRedirect)):
            return response
        if response.url.startswith(str(settings.LOGIN_URL)):
            return HttpResponseClientRefresh()
        answer = HttpResponseClientRedirect(response.url)
        answer.cookies = response.cookies  # messages for the next page travel in one
        return answer


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    message = "That form is out of date, or came from another site. Reload its page, and send it again."
    return _refusal_response(request, message, HTTPStatus.FORBIDDEN)


def _refusal_response(request: HttpRequest, message: str, status: int) -> HttpResponse:
    """With htmx the page stays as it is. Without, what was sent is shown, to be copied."""
    if is_htmx(request):
        return toast(request, message, "error", status)
    sent = {
        name: value
        for name, value in request.POST.items()
        if value and not any(word in name.lower() for word in _NEVER_SHOWN)
    }
    context = {"message": message, "sent": sent.items(), "back": back(request).url}
    return render(request, "refused.html", context, status=status)
