"""The Account page manages a person's own password and API tokens. Every role may use it."""

from http import HTTPStatus
from typing import Any, cast

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from dashboards.access import Role, actor_of, role_of
from dashboards.people.forms import PasswordForm, TokenForm
from dashboards.people.rules import passwords, tokens
from dashboards.people.sign_in_views import client_address, signed_in_by_link
from dashboards.refusals import refusals_on


@require_safe
def account(request: HttpRequest) -> HttpResponse:
    return _page(request)


@require_POST
def set_password(request: HttpRequest) -> HttpResponse:
    person = _person(request)
    form = PasswordForm(request.POST, asks_current=_asks_current(request))
    if form.is_valid() and "current" in form.fields:
        with refusals_on(form, "current"):
            current = form.cleaned_data["current"]
            address = client_address(request)
            if not passwords.check_password(name=person.username, password=current, address=address):
                form.add_error("current", "That is not your password. If you forgot it, use a sign-in link.")
    if form.is_valid():
        with refusals_on(form, "new"):
            passwords.set_password(person=person, password=form.cleaned_data["new"], actor=actor_of(request))
            update_session_auth_hash(request, person)
            messages.success(request, "Your password is set. Your other sessions are signed out.")
            return redirect("people:account")
    return _page(request, HTTPStatus.UNPROCESSABLE_ENTITY, password_form=form)


@never_cache
@require_POST
def make_token(request: HttpRequest) -> HttpResponse:
    form = TokenForm(request.POST, highest=_role(request))
    if form.is_valid():
        with refusals_on(form):
            secret = tokens.make_token(person=_person(request), actor=actor_of(request), **form.cleaned_data)
            return _page(request, secret=secret)
    return _page(request, HTTPStatus.UNPROCESSABLE_ENTITY, token_form=form)


@require_POST
def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
    tokens.revoke_token(token_id=token_id, actor=actor_of(request), owner=_person(request))
    messages.success(request, "The token is revoked.")
    return redirect("people:account")


def _page(request: HttpRequest, status: int = HTTPStatus.OK, **shown: Any) -> HttpResponse:
    context = {
        "password_form": PasswordForm(asks_current=_asks_current(request)),
        "token_form": TokenForm(highest=_role(request)),
        "tokens": _person(request).api_tokens.all(),
    }
    return render(request, "people/account.html", context | shown, status=status)


def _person(request: HttpRequest) -> User:
    return cast(User, request.user)


def _role(request: HttpRequest) -> Role:
    return role_of(request.user) or Role.VIEWER


def _asks_current(request: HttpRequest) -> bool:
    """A sign-in link is how a forgotten password is replaced."""
    return _person(request).has_usable_password() and not signed_in_by_link(request)
