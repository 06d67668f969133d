"""These pages sign people in and out."""

import time
from http import HTTPStatus

from django.conf import settings
from django.contrib.auth import login, logout
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from dashboards.form_pages import posted
from dashboards.people.forms import SignInForm
from dashboards.people.rules import accounts, links, passwords

_LINK_OPENED_AT = "link_opened_at"
_LINK_TRUSTED_SECONDS = 30 * 60


@login_not_required
@never_cache
def sign_in(request: HttpRequest) -> HttpResponse:
    form = SignInForm(posted(request))
    if request.user.is_authenticated and not form.is_bound:
        return redirect(_next_page(request))
    status = HTTPStatus.UNPROCESSABLE_ENTITY if form.is_bound else HTTPStatus.OK
    if form.is_valid():
        try:
            if person := passwords.check_password(**form.cleaned_data, address=client_address(request)):
                _start_session(request, person, "password")
                return redirect(_next_page(request))
            form.add_error(None, "That name and password don't match.")
        except passwords.Throttled as refusal:
            form.add_error(None, str(refusal))
            status = HTTPStatus.TOO_MANY_REQUESTS
    return render(request, "people/sign_in.html", {"form": form}, status=status)


@login_not_required
@never_cache
@require_http_methods(["GET", "POST"])
def open_link(request: HttpRequest, secret: str) -> HttpResponse:
    is_invitation = links.INVITED in request.GET
    if is_invitation and request.method == "GET":
        return render(request, "people/invitation.html")
    person = links.use_link(secret)
    if person is None:
        context = {"hours": links.LIFETIME_HOURS}
        return render(request, "people/dead_link.html", context, status=HTTPStatus.FORBIDDEN)
    _start_session(request, person, "link")
    request.session[_LINK_OPENED_AT] = time.time()
    return redirect("people:account" if is_invitation else _next_page(request))


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    logout(request)
    return redirect(settings.LOGIN_URL)


def signed_in_by_link(request: HttpRequest) -> bool:
    """Only a recent link counts, since a browser left open for days proves nothing."""
    return time.time() - request.session.get(_LINK_OPENED_AT, 0) < _LINK_TRUSTED_SECONDS


def client_address(request: HttpRequest) -> str:
    return request.META.get("REMOTE_ADDR") or "an unknown address"


def _start_session(request: HttpRequest, person: User, means: str) -> None:
    request.session.clear_expired()
    login(request, person)
    accounts.record_sign_in(person=person, means=means, address=client_address(request))


def _next_page(request: HttpRequest) -> str:
    page = request.GET.get("next", "")
    return page if page.startswith("/") and url_has_allowed_host_and_scheme(page, None) else "/"
