"""Every page that shows a form and takes it back uses these helpers."""

from http import HTTPStatus
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django_htmx.http import trigger_client_event

from dashboards.htmx import is_htmx, toast
from dashboards.refusals import back


def posted(request: HttpRequest) -> QueryDict | None:
    """Returns a form's data, or None while the page is only being read."""
    return request.POST if request.method == "POST" else None


def form_page(request: HttpRequest, template: str, context: dict[str, Any]) -> HttpResponse:
    """A form that was sent and is shown again was refused."""
    status = HTTPStatus.UNPROCESSABLE_ENTITY if request.method == "POST" else HTTPStatus.OK
    return render(request, template, context, status=status)


def confirm_action(request: HttpRequest, message: str, level: int, *, otherwise: str) -> HttpResponse:
    """Says what a button did. With htmx the page is brought up to date in place, so its drafts are kept.

    Without, it goes back to the page that the request came from, or to `otherwise`.
    """
    if is_htmx(request):
        return trigger_client_event(toast(request, message, messages.DEFAULT_TAGS[level]), "acted")
    messages.add_message(request, level, message)
    return back(request, otherwise)
