"""The People page lets admins manage accounts, sign-in links and tokens."""

from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from dashboards.access import Role, actor_of, requires, role_of
from dashboards.models import ApiToken
from dashboards.people.forms import PersonForm
from dashboards.people.rules import accounts, links, tokens
from dashboards.refusals import refusals_on


@requires(Role.ADMIN)
@require_safe
def people(request: HttpRequest) -> HttpResponse:
    return _page(request)


@requires(Role.ADMIN)
@never_cache
@require_POST
def add_person(request: HttpRequest) -> HttpResponse:
    form = PersonForm(request.POST)
    if form.is_valid():
        with refusals_on(form, "name"):
            return _page_with_link(request, accounts.add_person(**form.cleaned_data, actor=actor_of(request)))
    return _page(request, HTTPStatus.UNPROCESSABLE_ENTITY, form=form)


@requires(Role.ADMIN)
@never_cache
@require_POST
def make_link(request: HttpRequest, person_id: int) -> HttpResponse:
    return _page_with_link(request, _person(person_id))


@requires(Role.ADMIN)
@require_POST
def revoke_link(request: HttpRequest, person_id: int) -> HttpResponse:
    person = _person(person_id)
    links.revoke_link(person=person, actor=actor_of(request))
    return _back_to_people(request, f"{person.username}'s sign-in link is revoked.")


@requires(Role.ADMIN)
@require_POST
def set_role(request: HttpRequest, person_id: int) -> HttpResponse:
    person = _person(person_id)
    role = accounts.role_named(request.POST.get("role", ""))
    accounts.set_role(person=person, role=role, actor=actor_of(request))
    messages.success(request, f"{person.username}'s role is now {role.label}.")
    return redirect("/" if person == request.user and role < Role.ADMIN else "people:list")


@requires(Role.ADMIN)
@require_POST
def remove_person(request: HttpRequest, person_id: int) -> HttpResponse:
    person = _person(person_id)
    accounts.remove_person(person=person, actor=actor_of(request))
    return _back_to_people(request, f"{person.username} is removed.")


@requires(Role.ADMIN)
@require_POST
def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
    tokens.revoke_token(token_id=token_id, actor=actor_of(request))
    return _back_to_people(request, "The token is revoked.")


def _back_to_people(request: HttpRequest, message: str) -> HttpResponse:
    messages.success(request, message)
    return redirect("people:list")


def _person(person_id: int) -> User:
    return get_object_or_404(accounts.active_people(), pk=person_id)


def _page_with_link(request: HttpRequest, person: User) -> HttpResponse:
    path = links.make_invitation(person=person, actor=actor_of(request))
    link = settings.ZQK_PUBLIC_URL + path if settings.ZQK_PUBLIC_URL else request.build_absolute_uri(path)
    return _page(request, link=link, link_for=person, hours=links.LIFETIME_HOURS)


def _page(request: HttpRequest, status: int = HTTPStatus.OK, **shown: Any) -> HttpResponse:
    context = {
        "people": [(person, role_of(person)) for person in accounts.active_people()],
        "with_link": set(links.unused_links().values_list("user", flat=True)),
        "roles": list(Role),
        "tokens": ApiToken.objects.select_related("user"),
        "form": PersonForm(),
    }
    return render(request, "people/people.html", context | shown, status=status)
